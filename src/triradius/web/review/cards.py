"""One person's card: what `tenprint` makes of their rows in the export, and each finger's prints."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from triradius.fingers import FINGERS, single_finger
from triradius.tables.reader import Row
from triradius.tenprint.choosing import Choice, make_card
from triradius.tenprint.examining import Examined
from triradius.tenprint.impressions import Impressions, Pending
from triradius.web.review.decisions import UNUSABLE
from triradius.web.review.export import Listed

_WHY = {
    "conflict": "Does not count: its prints differ in class. Decide the right one.",
    "missing": "Missing: filed as the opposite finger.",
    "scarred": "Scarred: filed as the opposite finger.",
    "unprinted": "Not printed: filed as the opposite finger.",
}


def describe_card(
    person: str,
    prints: Sequence[Listed],
    rows: Sequence[dict[str, Any]],
    examine: Callable[[Pending], list[Examined]],
) -> dict[str, Any]:
    """The person's `tenprint` row; and under `fingers`, each one's prints and why it does not count."""
    gathered = Impressions()
    cells = [{name: str(value) for name, value in row.items() if value is not None} for row in rows]
    for file in gathered.add_table([Row(Path("review"), line, row) for line, row in enumerate(cells, 1)]):
        gathered.add_examined(file, examine(file))
    card = make_card(person, gathered.found)
    fingers = [
        _finger(
            card.fingers[position], [each for each in prints if single_finger(each.owner.finger) == position]
        )
        for position in FINGERS
    ]
    message = card.tenprint.message
    for entry, _, path in prints:
        message = message and message.replace(str(path), entry.name)
    return card.tenprint.to_dict() | {"message": message, "fingers": fingers}


def _finger(choice: Choice, prints: list[Listed]) -> dict[str, Any]:
    order = {(each.source, each.index, each.part): rank for rank, each in enumerate(choice.impressions)}
    prints.sort(key=lambda p: order.get((str(p.path), p.entry.row["index"], p.entry.row["part"]), len(order)))
    why = choice.why and (_WHY.get(choice.why) or _why_unused(prints))
    return {"ids": [each.entry.id for each in prints], "why": why}


def _why_unused(prints: list[Listed]) -> str | None:
    if not prints:
        return None
    entry = prints[0].entry
    if entry.verdict == UNUSABLE:
        return "Does not count: marked unusable."
    if entry.verdict or entry.row["label"]:
        return "Does not count: its file has changed or gone."
    if entry.row["status"] == "error":
        return "Does not count: its file cannot be read."
    return "Does not count: the model refused it. Open it to give it a class."
