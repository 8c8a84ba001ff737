"""The label table that a review yields."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from triradius.tables.writer import table_bytes
from triradius.web.review.owners import Owner
from triradius.web.review.store import UNUSABLE, Entry

#: `reviewed` holds a person's labels alone: a model trained or scored on its own answers learns nothing.
Rows = Literal["reviewed", "all"]

_LABELS = ("file", "index", "label", "person", "finger", "impression", "finger_id", "sex", "fold")
_PROVENANCE = ("name", "decided_by", "decided_at", "model", "model_label", "model_confidence")


def belongs(entry: Entry, rows: Rows) -> bool:
    if entry.verdict:
        return entry.verdict != UNUSABLE
    return rows == "all" and entry.row["label"] is not None


def label_table(prints: Sequence[tuple[Entry, Owner, Path]], acceptable: Sequence[str]) -> bytes:
    """CSV with absolute paths. `acceptable` are the model's classes that name a single pattern."""
    cards = defaultdict(set)
    for _, owner, _ in prints:
        cards[owner.person].add(owner.card)
    rows = [
        {"file": path, "index": entry.row["index"], "name": entry.name}
        | _whose(owner, has_namesake=len(cards[owner.person] - {None}) > 1)
        | _label(entry, acceptable)
        for entry, owner, path in sorted(prints, key=lambda each: (each[0].name, each[0].id))
    ]
    return table_bytes(rows, _LABELS + _PROVENANCE)


def _whose(owner: Owner, has_namesake: bool) -> dict[str, Any]:
    person = owner.card if has_namesake and owner.card else owner.person
    carried = {name: getattr(owner.listed, name, None) for name in ("finger_id", "sex", "fold")}
    return {"person": person, "finger": owner.finger, "impression": owner.impression, **carried}


def _label(entry: Entry, acceptable: Sequence[str]) -> dict[str, Any]:
    decision = entry.decision
    shown = decision.shown if decision else entry.row
    answer = {"model": shown["model"], "model_label": shown["label"], "model_confidence": shown["confidence"]}
    if decision:
        return answer | {"label": decision.verdict, "decided_by": "examiner", "decided_at": decision.made_at}
    if shown["status"] == "classified" and shown["label"] in acceptable:
        return answer | {"label": shown["label"], "decided_by": "model"}
    return answer
