"""Fingers from a table: a row a print, as `classify` writes, or a row a person, as `tenprint` does."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from triradius.datasets.entries import Entry, entries_of
from triradius.fingers import FINGERS, parse_finger, parse_impression
from triradius.patterns import LOOP, PATTERNS, WHORL
from triradius.tables.reader import Row, read_table
from triradius.tables.spellings import MISSING, parse_label
from triradius.tenprint.fingerprints import ANY_ARCH, MISSING_FINGER, Finger, predicted
from triradius.tenprint.layout import BY_FINGER

_CLASSES = (*PATTERNS, LOOP)


def read_finger_rows(table: Path) -> list[Entry]:
    """One entry a print or finger."""
    return entries_of([each for row in read_table(table) for each in _row_a_finger(row)])


def finger_of(entry: Entry) -> Finger | None:
    """The finger that a row describes; None if it gives no class."""
    cells = entry.row.cells
    if entry.label is None:
        if entry.sex and cells.get("status") == "classified":
            raise entry.row.error("this is a sex, not a pattern. Classify the prints with a pattern model.")
        return None
    if entry.label == MISSING:
        return MISSING_FINGER
    ridges = int(_number(entry.row, "ridge_count", 99)) if "ridge_count" in cells else None
    candidates = tuple(cells.get("candidates", "").split())
    # A label that has been corrected overrules the candidates beside it.
    if (
        not candidates
        or parse_label(candidates[0]) != entry.label
        or not set(candidates) <= {*_CLASSES, ANY_ARCH}
    ):
        second = [entry.second_label] if entry.second_label in _CLASSES else []
        return Finger(tuple(dict.fromkeys([entry.label, *second])), None, ridges)
    if "whorl_chance" in cells:
        chance = _number(entry.row, "whorl_chance", 1)
        return Finger(
            candidates, {name: chance if name == WHORL else 1 - chance for name in candidates}, ridges
        )
    probabilities = {name: _number(entry.row, f"p_{name}", 1) for name in _CLASSES if f"p_{name}" in cells}
    return predicted(candidates, probabilities, ridges)


def impression_of(entry: Entry) -> int | None:
    text = entry.row.cells.get("impression")
    kind = parse_impression(text or "")
    if text and kind is None:
        raise entry.row.error(f"{text!r} is not an impression. Use rolled or plain.")
    return kind


def _row_a_finger(row: Row) -> Iterator[Row]:
    """A row with a column for each finger, as ten rows; any other row as it is."""
    if row.cells.keys() & {"file", "finger", "label"}:
        yield row
        return
    labels = {_finger_headed(heading): cell for heading, cell in row.cells.items()}
    if not labels.keys() & set(FINGERS) and "classified" not in row.cells:
        raise row.error("no finger is given. Use the columns person, finger, and label or file.")
    chances = dict(enumerate(row.cells.get("whorl_chances", "").split(), 1))
    for finger in FINGERS:
        cells = {
            "person": row.cells.get("person"),
            "finger": str(finger),
            "label": labels.get(finger),
            "candidates": row.cells.get(BY_FINGER["candidates"][finger - 1]),
            "ridge_count": row.cells.get(BY_FINGER["ridge_counts"][finger - 1]),
            "whorl_chance": chances.get(finger),
        }
        yield Row(row.table, row.line, {name: cell for name, cell in cells.items() if cell and cell != "-"})


_finger_headed = cache(parse_finger)


def _number(row: Row, column: str, most: int) -> float:
    text = row.cells[column].replace(",", ".")
    if not re.fullmatch(r"[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?", text) or float(text) > most:
        raise row.error(f"{column} must be a number from 0 to {most}, not {row.cells[column]!r}.")
    return float(text)
