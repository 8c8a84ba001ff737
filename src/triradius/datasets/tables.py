"""The one reader and writer of label tables."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from triradius.datasets.cells import NO_VALUE, protect, restore
from triradius.datasets.spellings import squash
from triradius.errors import DataError
from triradius.files import replacing

TABLE_NAME = "labels.csv"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".jsonl", ".ndjson")

#: Each column's headings, the best first, without case, spaces and punctuation.
_HEADINGS = {
    "file": ("file", "filename", "filepath", "path", "imagefile", "imagepath", "image", "source"),
    "index": ("index",),
    "label": ("label", "class", "pattern", "patternclass"),
    "second_label": ("secondlabel", "secondclass", "label2", "secondarylabel", "secondaryclass"),
    "person": ("person", "personid", "subject", "subjectid"),
    "finger": ("finger", "fingerposition", "fingernumber", "fgp", "position"),
    "finger_id": ("fingerid",),
    "sex": ("sex", "gender"),
    "fold": ("fold",),
}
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


def read_table(path: Path) -> list[Row]:
    """The rows under a table's header, whatever its separator, title rows and blank rows.

    A column that the project does not know keeps its own heading, in lower case. The JSON Lines that
    `classify` writes are read as the same rows as its CSV.
    """
    return list(iter_table(path))


def iter_table(path: Path) -> Iterator[Row]:
    """The rows of `read_table`, one at a time."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            head = file.readlines(_HEAD)
            if head and head[0].startswith("{"):
                yield from _json_rows(path, chain(head, file))
            else:
                yield from _csv_rows(path, chain(head, file), *_find_header(path, head))
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error


def write_table(path: Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    """Replace `path` with a table of `columns`, as `table_text` gives it."""
    with replacing(path) as scratch:
        scratch.write_text(table_text(rows, columns), encoding="utf-8", newline="")


def table_text(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> str:
    """CSV that is safe in a spreadsheet and that `read_table` reads back. None is an empty cell."""
    text = io.StringIO()
    for values in chain([columns], ([row.get(column) for column in columns] for row in rows)):
        cells = [protect(os.fspath(v)) if isinstance(v, str | os.PathLike) else v for v in values]
        # The writer would leave a carriage return unquoted, since it is no part of the line ending.
        has_return = any("\r" in str(cell) for cell in cells)
        csv.writer(
            text, lineterminator="\n", quoting=csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL
        ).writerow(cells)
    return text.getvalue()


def _csv_rows(path: Path, text: Iterable[str], separator: str, place: int) -> Iterator[Row]:
    lines = islice(_lines(path, text, separator), place, None)
    header_line, headings = next(lines)
    columns = _columns(headings, Row(path, header_line, {}))
    for line, cells in lines:
        named = zip(columns, cells, strict=False)
        row = Row(path, line, {name: restore(cell) for name, cell in named if name and cell not in NO_VALUE})
        if any(cells[len(columns) :]):
            raise row.error(f"there are more cells than headings. Quote any cell that holds {separator!r}.")
        # Tables that were joined repeat their header.
        if row.cells and cells != headings and not (len(headings) > 1 and _is_footer(cells)):
            yield row


def _is_footer(cells: list[str]) -> bool:
    """A row of totals, or a lone remark that holds neither a file's name nor another separator."""
    if squash(cells[0]) in ("total", "totals", "grandtotal"):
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
        named = zip(_columns(list(values), Row(path, line, {})), values.values(), strict=True)
        yield Row(path, line, {name: str(value) for name, value in named if value not in (None, "")})


def _lines(path: Path, text: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is not blank."""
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


def _find_header(path: Path, head: list[str]) -> tuple[str, int]:
    """The separator and the row that give the most known headings."""
    known = {heading for headings in _HEADINGS.values() for heading in headings}
    best, found = 0, None
    for separator in _SEPARATORS:
        with suppress(DataError):  # Quotes make sense only with the right separator.
            for place, (_, cells) in enumerate(islice(_lines(path, head, separator), _HEADER_WITHIN)):
                if (score := len(known.intersection(map(squash, cells)))) > best:
                    best, found = score, (separator, place)
    if found is None:
        raise DataError(f"{path} has no header. Its first row should name the columns, such as file,label.")
    return found


def _columns(headings: list[str], header: Row) -> list[str]:
    squashed = [squash(heading) for heading in headings]
    columns = [heading.lower() for heading in headings]
    for name, spellings in _HEADINGS.items():
        if spelling := next((spelling for spelling in spellings if spelling in squashed), None):
            if squashed.count(spelling) > 1:
                raise header.error(f"two columns are headed {spelling!r}. Rename or remove one.")
            columns[squashed.index(spelling)] = name
    return columns
