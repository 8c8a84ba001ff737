"""The meaning of a label table's cells."""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from triradius.fingers import on_right_hand, parse_finger, single_finger
from triradius.patterns import LEFT_LOOP, RIGHT_LOOP, SEXES
from triradius.tables.reader import Row, read_table
from triradius.tables.spellings import (
    RADIAL,
    ULNAR,
    UNKNOWN,
    parse_label,
    parse_sex,
    squash,
)


@dataclass(frozen=True, slots=True)
class Entry:
    """One row in the project's spelling. `label` may also be `spellings.MISSING`."""

    row: Row
    path: Path | None
    index: int | None
    label: str | None
    second_label: str | None
    sex: str | None
    person: str | None
    finger: int | None
    finger_id: str | None
    fold: int | None


def read_entries(table: Path) -> list[Entry]:
    """Every row of a label table; raises `DataError` with the line of a cell that makes no sense."""
    return entries_of(read_table(table))


def entries_of(rows: list[Row]) -> list[Entry]:
    r_is_radial = _r_is_radial(rows)
    locate = locator()
    entries = []
    for row in rows:
        finger = _finger(row)
        sex = _sex(row)
        labelled_sex = parse_sex(row.cells.get("label", "")) in SEXES
        entries.append(
            Entry(
                row,
                locate(row),
                _whole_number(row, "index"),
                None if labelled_sex else _label(row, "label", finger, r_is_radial),
                _label(row, "second_label", finger, r_is_radial),
                sex or (parse_sex(row.cells["label"]) if labelled_sex else None),
                row.cells.get("person"),
                finger,
                row.cells.get("finger_id"),
                _whole_number(row, "fold"),
            )
        )
    return entries


def locator() -> Callable[[Row], Path | None]:
    """A function from a row to the file that it names, which lists no folder twice."""
    return partial(_locate, listing=cache(_listing))


def _r_is_radial(rows: list[Row]) -> bool:
    """In a table that has ulnar loops, R is Henry's radial loop, not SD4's right loop."""
    spelt = {row.cells["label"]: row for row in rows if "label" in row.cells}
    labels = set(map(parse_label, spelt))
    doubtful = next((row for text, row in spelt.items() if squash(text) in ("r", "rl")), None)
    if doubtful and {ULNAR, LEFT_LOOP} <= labels:
        raise doubtful.error(
            f"{doubtful.cells['label']!r} could be a right or a radial loop, since the table has both "
            "left and ulnar loops. Write right_loop or radial."
        )
    return ULNAR in labels


def _label(row: Row, column: str, position: int | None, r_is_radial: bool) -> str | None:
    text = row.cells.get(column)
    if text is None:
        return None
    label = RADIAL if r_is_radial and squash(text) in ("r", "rl") else parse_label(text)
    if label is None:
        raise row.error(f"{text!r} is not a class. Use arch, tented_arch, left_loop, right_loop or whorl.")
    if label in (ULNAR, RADIAL):
        finger = single_finger(position)
        if finger is None:
            raise row.error(
                f"{text!r} depends on the hand. Give the finger, or write left_loop or right_loop."
            )
        return RIGHT_LOOP if on_right_hand(finger) == (label == ULNAR) else LEFT_LOOP
    return None if label == UNKNOWN else label


def _finger(row: Row) -> int | None:
    text = row.cells.get("finger")
    if text is None or squash(text) == UNKNOWN:
        return None
    finger = parse_finger(text)
    if finger is None:
        raise row.error(f"{text!r} is not a finger. Use 1 to 10, or a hand and a name such as 'left index'.")
    return finger


def _sex(row: Row) -> str | None:
    text = row.cells.get("sex", UNKNOWN)
    sex = parse_sex(text)
    if sex is None:
        raise row.error(f"{text!r} is not a sex. Use female or male, or leave the cell empty.")
    return None if sex == UNKNOWN else sex


def _whole_number(row: Row, column: str) -> int | None:
    text = row.cells.get(column)
    if text is None:
        return None
    number = re.fullmatch(r"\+?([0-9]{1,9})(?:[.,]0{1,2})?", text)
    if number is None:
        raise row.error(f"the {column} must be a whole number, not {text!r}.")
    return int(number[1])


def _locate(row: Row, listing: Callable[[Path], dict[str, list[str]]]) -> Path | None:
    """The file that a row names, beside its table. A table from Windows may differ in slashes and case."""
    text = row.cells.get("file")
    if text is None:
        return None
    path = row.table.parent / text
    if os.path.lexists(path):
        return path
    # The result files of `classify` name a file as it was given, from the folder where the command ran.
    if "status" in row.cells and os.path.lexists(text):
        return Path(text)
    found = row.table.parent
    for part in Path(text.replace("\\", "/")).parts:
        matches = [part] if os.path.lexists(found / part) else listing(found).get(_folded(part), [])
        if len(matches) != 1:
            return path
        found /= matches[0]
    return found


def _listing(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder) if os.access(folder, os.R_OK) and folder.is_dir() else ():  # noqa: PTH208
        names.setdefault(_folded(name), []).append(name)
    return names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
