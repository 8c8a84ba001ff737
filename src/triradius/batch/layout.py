"""How predictions are laid out as rows in each format."""

from collections.abc import Sequence
from typing import Any

from triradius.decision.prediction import FIELDS, Prediction
from triradius.tables.writer import Format

#: The least widths of the table's columns. What varies most in length comes last.
WIDTHS = {"status": 10, "label": 11, "candidates": 22}
_TABLE = ("status", "label", "confidence", "candidates", "source")


def prediction_columns(format: Format, classes: Sequence[str]) -> list[str]:
    """In CSV, each class has a probability column, such as `p_whorl`."""
    if format is Format.table:
        return list(_TABLE)
    columns = list(FIELDS)
    if format is Format.csv:
        at = columns.index("probabilities")
        columns[at : at + 1] = [f"p_{name}" for name in classes]
    return columns


def prediction_row(format: Format, prediction: Prediction) -> dict[str, Any]:
    row = prediction.to_dict()
    if format is Format.csv:
        row |= {f"p_{name}": p for name, p in (prediction.probabilities or {}).items()}
    elif format is Format.table:
        row["candidates"] = row["candidates"] or None
        row["source"] = _describe(prediction)
    return row


def name_of_print(
    source: str | None,
    index: int | None,
    part: int | None,
    person: str | None = None,
    finger: int | None = None,
    mirrored: bool = False,
) -> str:
    """Such as "card.an2 (print 2, person ann, finger 3)", for people to read."""
    known = {"print": index or None, "part": part, "person": person, "finger": finger}
    facts = [f"{name} {value}" for name, value in known.items() if value is not None]
    details = ", ".join([*facts, "mirrored"] if mirrored else facts)
    return f"{source} ({details})" if source and details else source or details


def _describe(row: Prediction) -> str:
    name = name_of_print(row.source, row.index, row.part, row.person, row.finger, row.mirrored)
    return f"{name}: {row.message}" if row.message else name
