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


def _describe(prediction: Prediction) -> str:
    known = {
        "print": prediction.index or None,
        "part": prediction.part,
        "person": prediction.person,
        "finger": prediction.finger,
    }
    facts = [f"{name} {value}" for name, value in known.items() if value is not None]
    details = ", ".join([*facts, "mirrored"] if prediction.mirrored else facts)
    text = (
        f"{prediction.source} ({details})" if prediction.source and details else prediction.source or details
    )
    return f"{text}: {prediction.message}" if prediction.message else text
