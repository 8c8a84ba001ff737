"""The label table that a review yields. The Cards view reads the same rows, so the two cannot disagree."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from triradius.datasets.owners import REPEAT, Owner
from triradius.fingers import on_right_hand, single_finger
from triradius.patterns import PATTERNS
from triradius.web.review.decisions import UNUSABLE
from triradius.web.review.store import Entry

#: `reviewed` holds a person's classes alone: a model trained or scored on its own answers learns nothing.
Rows = Literal["reviewed", "all"]

COLUMNS = (
    *("file", "index", "part", "label", "second_label", "ridge_count", "subtype", "tracing", "mirrored"),
    *(
        "person",
        "finger",
        "impression",
        "finger_id",
        "sex",
        "fold",
        "cores",
        "deltas",
        "radial_count",
        "ulnar_count",
    ),
    *("name", "decided_by", "decided_at", "model", "model_label", "model_confidence"),
)


class Listed(NamedTuple):
    """A print to list. Its owner has the name that `tenprint` gives the person."""

    entry: Entry
    owner: Owner
    path: Path


def belongs(entry: Entry, rows: Rows) -> bool:
    if rows == "reviewed":
        return entry.verdict in PATTERNS
    return (entry.verdict or entry.row["label"] or UNUSABLE) != UNUSABLE


def print_rows(
    prints: Sequence[Listed], acceptable: Sequence[str], mirrored: bool | None
) -> list[dict[str, Any]]:
    """`acceptable` are the model's classes that name a single pattern; `mirrored` is the server's option."""
    repeated = {_finger_of(owner) for _, owner, _ in prints if owner.finger_id == REPEAT}
    rows = []
    for entry, owner, path in sorted(prints, key=lambda each: (each.entry.name, each.entry.id)):
        row = {"file": path, "name": entry.name} | {name: entry.row[name] for name in ("index", "part")}
        row |= (
            _whose(owner, _finger_of(owner) in repeated) | _label(entry, acceptable) | _details(entry, owner)
        )
        # A print without a label may be in doubt for its very mirroring, which must then be left open.
        if "label" in row or mirrored is not None or owner.mirrored is not None:
            row["mirrored"] = str(entry.row["mirrored"]).lower()
        rows.append(row)
    return rows


def absence_rows(
    absences: Iterable[tuple[Owner, str]], decided_by: str | None = None
) -> list[dict[str, Any]]:
    """A row without a file for each finger that is missing, scarred or unprinted."""
    return [
        {"person": owner.person, "finger": owner.finger, "label": label, "decided_by": decided_by}
        for owner, label in absences
        if owner.finger
    ]


def _finger_of(owner: Owner) -> tuple[str | None, int | None]:
    return owner.person, single_finger(owner.finger)


def _whose(owner: Owner, is_repeated: bool) -> dict[str, Any]:
    """Impressions that their names number get an id of their finger, which says that they are no rivals."""
    carried = {name: owner.row.cells.get(name) for name in ("sex", "fold")} if owner.row else {}
    finger_id = "{} finger {}".format(*_finger_of(owner)) if is_repeated else owner.finger_id
    return {
        "person": owner.person,
        "finger": owner.finger,
        "impression": owner.impression,
        "finger_id": finger_id,
    } | carried


def _label(entry: Entry, acceptable: Sequence[str]) -> dict[str, Any]:
    decision = entry.decision
    shown = decision.shown if decision.verdict and decision.shown else entry.row
    answer = {"model": shown["model"], "model_label": shown["label"], "model_confidence": shown["confidence"]}
    if decision.verdict:
        return answer | {"label": decision.verdict, "decided_by": "examiner", "decided_at": decision.made_at}
    if shown["status"] == "classified" and shown["label"] in acceptable:
        return answer | {"label": shown["label"], "decided_by": "model"}
    return answer


def _details(entry: Entry, owner: Owner) -> dict[str, Any]:
    details = entry.decision.details
    points = {
        kind: json.dumps([[round(x, 1), round(y, 1)] for x, y in places])
        for kind, places in details.get("points", {}).items()
    }
    measures = entry.decision.measures()
    if finger := single_finger(owner.finger):
        sides = measures.get("left_count"), measures.get("right_count")
        measures["radial_count"], measures["ulnar_count"] = sides if on_right_hand(finger) else sides[::-1]
    return measures | points | {"second_label": details.get("second_label")}
