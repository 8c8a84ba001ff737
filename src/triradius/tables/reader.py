"""The one reader of tables: CSV as people save it, workbooks, and JSON Lines."""

import csv
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from triradius.errors import DataError
from triradius.fingers import FINGERS, parse_finger
from triradius.reading.files import TABLE_NAMES
from triradius.tables.cells import NO_VALUE, restore
from triradius.tables.sources import Lines, is_workbook, read_bytes, sheets_of, text_of
from triradius.tables.spellings import squash
from triradius.tables.text import decode, folded

TABLE_NAME = TABLE_NAMES[0]
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xls", ".ods")

#: Each column's headings, the best first, without case, spaces and punctuation.
_HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "imagefile", "imagepath", "image", "source"),
    "index": ("index",),
    "part": ("part",),
    "mirrored": ("mirrored",),
    "label": ("label", "class", "pattern", "patternclass"),
    "second_label": ("secondlabel", "secondclass", "label2", "secondarylabel", "secondaryclass"),
    "subtype": ("subtype", "whorlsubtype", "whorltype"),
    "tracing": ("tracing", "whorltracing", "trace"),
    "ridge_count": ("ridgecount", "ridgecounts"),
    "ncic": ("ncic", "ncicfpc", "nciccode", "fpc"),
    "person": ("person", "personid", "subject", "subjectid"),
    "hand": ("hand",),
    "finger": ("finger", "fingerposition", "fingernumber", "fgp", "position"),
    "finger_id": ("fingerid",),
    "impression": ("impression", "impressiontype"),
    "sex": ("sex", "gender"),
    "fold": ("fold",),
}
_COLUMN_OF = {heading: name for name, headings in _HEADINGS.items() for heading in headings}
_SEPARATORS = ",;\t|"
#: The header is sought among this many rows, and characters.
_HEADER_WITHIN, _HEAD = 30, 1 << 16
#: A last line, which ends up inside a cell if a quote was left open.
_END = "\uffff"


@dataclass(frozen=True, slots=True)
class Row:
    """The cells of one row that hold a value, by the project's names for their columns."""

    table: Path
    line: int
    cells: dict[str, str]

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.table}, line {self.line}: {problem}")


def find_table(folder: Path) -> Path | None:
    """A folder's labels.csv or labels.xlsx, in any letter case."""
    if os.path.isfile(folder / TABLE_NAME):  # noqa: PTH113
        return folder / TABLE_NAME
    with suppress(OSError), os.scandir(folder) as entries:
        names = [entry.name for entry in entries if entry.name.lower() in TABLE_NAMES and entry.is_file()]
        return folder / min(names, key=lambda name: (name.lower(), name)) if names else None
    return None


def column_named(heading: str) -> str:
    """The key in `Row.cells` of the column with this heading."""
    return _COLUMN_OF.get(squash(heading), heading.strip().lower())


def read_table(path: Path, data: bytes | None = None) -> list[Row]:
    """The rows under a table's header, whatever its separator, title rows and blank rows.

    A column that the project does not know keeps its own heading, in lower case. The JSON Lines that
    `classify` writes are read as the same rows as its CSV. Given `data`, the path only names the table.
    """
    return list(iter_table(path, data))


def file_key(path: str) -> str:
    """A file's own name, in a form that every spelling of its path shares."""
    return folded(decode(restore(path)).replace("\\", "/").rpartition("/")[2])


def iter_table(path: Path, data: bytes | None = None, names: Collection[str] | None = None) -> Iterator[Row]:
    """The rows of `read_table`, one at a time. It may skip files whose `file_key` is not in `names`."""
    data = read_bytes(path) if data is None else data
    if is_workbook(data) or path.suffix.lower() == ".xls":
        yield from _rows(path, *_find_sheet(path, data), None, names)
        return
    with text_of(path, data) as file:
        head = file.readlines(_HEAD)
        if head and head[0].startswith("{"):
            yield from _json_rows(path, chain(head, file))
        else:
            separator, place = _find_separator(path, head)
            yield from _rows(path, _csv_lines(path, chain(head, file), separator), place, separator, names)


def _rows(
    path: Path, lines: Lines, header_place: int, separator: str | None, names: Collection[str] | None
) -> Iterator[Row]:
    lines = islice(lines, header_place, None)
    header_line, headings = next(lines)
    columns = _columns(tuple(headings), Row(path, header_line, {}))
    if names is not None and "file" in columns:
        at = columns.index("file")
        lines = (
            each for each in lines if not (file := "".join(each[1][at : at + 1])) or file_key(file) in names
        )
    for line, cells in lines:
        named = zip(columns, cells, strict=False)
        row = Row(path, line, {name: restore(cell) for name, cell in named if name and cell not in NO_VALUE})
        if separator and any(cells[len(columns) :]):
            raise row.error(f"there are more cells than headings. Quote any cell that holds {separator!r}.")
        if "file" in row.cells:
            row.cells["file"] = decode(row.cells["file"])
        # Tables that were joined repeat their header.
        if row.cells and cells != headings and not (len(headings) > 1 and _is_footer(cells)):
            yield row


def _is_footer(cells: list[str]) -> bool:
    """A row of totals, or a lone remark that holds neither a file's name nor another separator."""
    if len(cells[0]) < 16 and squash(cells[0]) in ("total", "totals", "grandtotal"):
        return True
    return not any(cells[1:]) and not re.search(rf"[{_SEPARATORS}]|\.[A-Za-z]", cells[0])


def _json_rows(path: Path, text: Iterable[str]) -> Iterator[Row]:
    for line, json_text in enumerate(text, 1):
        if not json_text.strip():
            continue
        try:
            values = json.loads(json_text)
            values |= {f"p_{name}": p for name, p in (values.pop("probabilities", None) or {}).items()}
            values["candidates"] = " ".join(values.get("candidates") or ())
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise Row(path, line, {}).error("this is not a row of JSON Lines. Export it again.") from error
        named = zip(_columns(tuple(values), Row(path, line, {})), values.values(), strict=True)
        yield Row(path, line, {name: str(value) for name, value in named if value not in (None, "")})


def _csv_lines(path: Path, text: Iterable[str], separator: str) -> Lines:
    reader = csv.reader(chain(text, [_END]), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1] != _END and cells[-1].endswith(_END):
                raise Row(path, line, {}).error("a quotation mark is never closed. Close or remove it.")
            if cells != [_END] and any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise Row(path, line, {}).error(f"this is not CSV ({error}). Look for an unclosed quote.") from error


def _best_header(lines: Lines) -> tuple[int, int]:
    """The most known headings that one of the first rows has, and the place of the first such row."""
    best = (0, 0)
    with suppress(DataError):  # Quotes make sense only with the right separator.
        for place, (_, cells) in enumerate(islice(lines, _HEADER_WITHIN)):
            if (known := len(_COLUMN_OF.keys() & map(squash, cells))) > best[0]:
                best = (known, place)
    return best


def _find_separator(path: Path, head: list[str]) -> tuple[str, int]:
    """The separator that gives the best header, and that header's place."""
    headers = {separator: _best_header(_csv_lines(path, head, separator)) for separator in _SEPARATORS}
    separator = max(headers, key=lambda separator: headers[separator][0])
    if not headers[separator][0]:
        raise _no_header(path)
    return separator, headers[separator][1]


def _find_sheet(path: Path, data: bytes) -> tuple[Lines, int]:
    """The rows of the one sheet that holds a table, and its header's place."""
    sheets = sheets_of(path, data)
    headers = {name: _best_header(iter(lines)) for name, lines in sheets.items()}
    # A sheet of notes may well hold one word that is also a heading.
    names = [n for n in sheets if headers[n][0] > 1] or [n for n in sheets if headers[n][0]]
    if not names:
        raise _no_header(path)
    if len(names) > 1:
        raise DataError(
            f"{path} has tables on the sheets {names[0]!r} and {names[1]!r}. Join them, or hide one."
        )
    return iter(sheets[names[0]]), headers[names[0]][1]


def _no_header(path: Path) -> DataError:
    return DataError(f"{path} has no header. Its first row should name the columns, such as file,label.")


def _columns(headings: tuple[str, ...], header: Row) -> tuple[str, ...]:
    columns, repeated = _named(headings)
    if repeated:
        raise header.error(f"two columns are headed {repeated!r}. Rename or remove one.")
    return columns


@lru_cache(maxsize=16)
def _named(headings: tuple[str, ...]) -> tuple[tuple[str, ...], str | None]:
    """The name of each column, and a heading that means the same as an earlier one, if any does."""
    squashed = [squash(heading) for heading in headings]
    columns = [heading.lower() for heading in headings]
    for name, spellings in _HEADINGS.items():
        if spelling := next((spelling for spelling in spellings if spelling in squashed), None):
            if squashed.count(spelling) > 1:
                return (), spelling
            columns[squashed.index(spelling)] = name
    if not {"file", "finger", "label"}.intersection(columns):  # A column for each finger.
        meanings = [f if (f := parse_finger(column)) in FINGERS else column for column in columns]
        for place, meaning in enumerate(meanings):
            if meaning and meaning in meanings[:place]:
                return (), headings[place]
    return tuple(columns), None
