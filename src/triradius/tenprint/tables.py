"""Fingers from a table: a row a print, as `classify` writes, or a row a person, as `tenprint` does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from triradius.fingers import FINGERS, LEFT, hand_of, parse_finger
from triradius.patterns import LOOP, PATTERNS, WHORL
from triradius.tables.labels import Labels, labels_of, position_of
from triradius.tables.reader import Row
from triradius.tables.spellings import ABSENCES, parse_label
from triradius.tenprint.finger import ANY_ARCH, Finger, predicted
from triradius.tenprint.layout import BY_FINGER
from triradius.tenprint.ncic import parse_ncic

_CLASSES = (*PATTERNS, LOOP)
_MOST_RIDGES = 99
#: From the left and the right of a right hand's print.
_SIDES = ("radial_count", "ulnar_count")
#: As examiners write a finger: U26, R 12, W-O.
_WITH_MEASURE = re.compile(r"([A-Za-z]{1,2})[ -]?([0-9]{1,2})|([Ww])[ -]?([IMOimo])")
#: The columns of a row a finger, by the field whose ten columns hold them in a row a person.
_OWN_COLUMNS = {
    "candidates": "candidates",
    "subtypes": "subtype",
    "tracings": "tracing",
    "ridge_counts": "ridge_count",
    "radial_counts": "radial_count",
    "ulnar_counts": "ulnar_count",
}


class FingerRow(NamedTuple):
    row: Row
    #: None if the row gives no class.
    finger: Finger | None
    #: What the row says besides its label, as a finger whose only candidate, if any, is the second label.
    rest: Finger


def finger_rows(rows: Sequence[Row]) -> list[FingerRow]:
    """A whole table's rows, as one for each print or finger."""
    if rows and all("finger" in row.cells and not row.cells.keys() & {"label", "file"} for row in rows):
        raise rows[0].error("no row gives a class or a file. Add a column headed 'label' or 'file'.")
    rows = [_spelt_out(each) for row in rows for each in _row_a_finger(row)]
    return [_read(row, labels) for row, labels in zip(rows, labels_of(rows, of_fingers=True), strict=True)]


def _read(row: Row, labels: Labels) -> FingerRow:
    label, second, subtype, tracing, sex = labels
    if label is None and sex and row.cells.get("status") == "classified":
        raise row.error("this is a sex, not a pattern. Classify the prints with a pattern model.")
    count, count_range = _ridge_count(row)
    sides = [int(_number(row, name, _MOST_RIDGES)) if name in row.cells else None for name in _SIDES]
    if sides != [None, None] and hand_of(position_of(row)) == LEFT:
        sides.reverse()
    if count is None and None not in sides:
        count = max(side or 0 for side in sides)
    rest = Finger(
        (second,) if second and second in _CLASSES else (),
        None,
        count,
        count_range,
        sides[0],
        sides[1],
        subtype,
        tracing,
    )
    if label is None or label in ABSENCES.values():
        return FingerRow(row, Finger((label,)) if label else None, rest)
    classes = _classes(row, label, rest.candidates)
    return FingerRow(
        row, replace(rest, candidates=classes.candidates, probabilities=classes.probabilities), rest
    )


def _classes(row: Row, label: str, second: Sequence[str]) -> Finger:
    candidates = tuple(row.cells.get("candidates", "").split())
    # A label that has been corrected overrules the candidates beside it.
    if not candidates or parse_label(candidates[0]) != label or not set(candidates) <= {*_CLASSES, ANY_ARCH}:
        return Finger(tuple(dict.fromkeys([label, *second])))
    if "whorl_chance" in row.cells:
        chance = _number(row, "whorl_chance", 1)
        return Finger(candidates, {name: chance if name == WHORL else 1 - chance for name in candidates})
    return predicted(
        candidates, {name: _number(row, f"p_{name}", 1) for name in _CLASSES if f"p_{name}" in row.cells}
    )


def _ridge_count(row: Row) -> tuple[int | None, tuple[int, int] | None]:
    """An exact count, or else the least and the most of one such as `6-9`."""
    if "ridge_count" not in row.cells:
        return None, None
    span = re.fullmatch(r"([0-9]{1,2}) *(?:-|–|to|\.\.) *([0-9]{1,2})", row.cells["ridge_count"])
    if span and 0 < int(span[1]) <= int(span[2]):
        return None, (int(span[1]), int(span[2]))
    count = _number(row, "ridge_count", _MOST_RIDGES)
    if not count.is_integer():
        raise row.error(f"ridge_count must be a whole number, not {row.cells['ridge_count']!r}.")
    return int(count), None


def _spelt_out(row: Row) -> Row:
    if not (short := _WITH_MEASURE.fullmatch(row.cells.get("label", ""))):
        return row
    cells = (
        {"label": short[1], "ridge_count": short[2]} if short[1] else {"label": short[3], "tracing": short[4]}
    )
    return replace(row, cells=cells | {name: cell for name, cell in row.cells.items() if name != "label"})


def _row_a_finger(row: Row) -> Iterator[Row]:
    """A row with a column for each finger, or with an NCIC code, as ten rows; any other row as it is."""
    if row.cells.keys() & {"file", "finger", "label"}:
        yield row
        return
    labels = {_finger_headed(heading): cell for heading, cell in row.cells.items()}
    if labels.keys() & set(FINGERS) or "classified" in row.cells:
        ten = _columns_a_finger(row, labels)
    elif "ncic" in row.cells:
        ten = _coded(row)
    else:
        raise row.error("no finger is given. Use the columns person, finger, and label or file.")
    # The person's other columns, such as their sex, go with the first finger.
    shared = {"person": row.cells.get("person") or row.cells.get("ncic")}
    others = {name: cell for name, cell in row.cells.items() if name not in {"hand", *_OWN_COLUMNS.values()}}
    for finger, cells in zip(FINGERS, ten, strict=True):
        cells = (others if finger == 1 else {}) | shared | cells | {"finger": str(finger)}
        yield Row(row.table, row.line, {name: cell for name, cell in cells.items() if cell and cell != "-"})


def _columns_a_finger(row: Row, labels: dict[int | None, str]) -> Iterator[dict[str, str | None]]:
    chances = dict(enumerate(row.cells.get("whorl_chances", "").split(), 1))
    for finger in FINGERS:
        cells = {own: row.cells.get(BY_FINGER[field][finger - 1]) for field, own in _OWN_COLUMNS.items()}
        yield cells | {"label": labels.get(finger), "whorl_chance": chances.get(finger)}


def _coded(row: Row) -> Iterator[dict[str, str | None]]:
    fingers = parse_ncic(row.cells["ncic"])
    if fingers is None:
        raise row.error(
            f"{row.cells['ncic']!r} is not an NCIC code, which has two characters for each of ten fingers. "
            "If a spreadsheet has rounded it, store it as text."
        )
    for finger in fingers.values():
        count = str(finger.ridge_count or "")
        yield {
            "label": finger.label,
            "ridge_count": count,
            "subtype": finger.subtype,
            "tracing": finger.tracing,
        }


_finger_headed = cache(parse_finger)


def _number(row: Row, column: str, most: int) -> float:
    text = row.cells[column].replace(",", ".")
    if not re.fullmatch(r"[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?", text) or float(text) > most:
        raise row.error(f"{column} must be a number from 0 to {most}, not {row.cells[column]!r}.")
    return float(text)
