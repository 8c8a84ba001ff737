"""The one reader and writer of label tables."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from triradius.datasets.cells import protect, restore
from triradius.datasets.spellings import squash
from triradius.errors import DataError
from triradius.files import replacing

TABLE_NAME = "labels.csv"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")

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
_HEADER_WITHIN = 30
#: What R, pandas, databases and spreadsheets write for no value.
_NO_VALUE = frozenset({"", "-", "?", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "\\N"})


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

    A column that the project does not know keeps its own heading, in lower case.
    """
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            text = file.read()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    separator, place = _find_header(path, text)
    lines = islice(_lines(path, text, separator), place, None)
    header_line, headings = next(lines)
    columns = _columns(headings, Row(path, header_line, {}))
    rows = []
    for line, cells in lines:
        row = Row(
            path,
            line,
            {
                name: restore(cell)
                for name, cell in zip(columns, cells, strict=False)
                if cell not in _NO_VALUE
            },
        )
        if any(cells[len(columns) :]):
            raise row.error(
                f"there are more cells than headings. Put quotes around any that holds {separator!r}."
            )
        row.cells.pop("", None)
        if row.cells and cells != headings:  # Tables that were joined repeat their header.
            rows.append(row)
    return rows


def write_table(path: Path, rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> None:
    """Replace `path` with a table of `columns`, as `table_text` gives it."""
    with replacing(path) as scratch:
        scratch.write_text(table_text(rows, columns), encoding="utf-8", newline="")


def table_text(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> str:
    """CSV that is safe in a spreadsheet and that `read_table` reads back. None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        values = (row.get(column) for column in columns)
        writer.writerow(protect(os.fspath(v)) if isinstance(v, str | os.PathLike) else v for v in values)
    return text.getvalue()


def _lines(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and trimmed cells of each row that is not blank."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise DataError(f"{path}, line {reader.line_num}: this is not a CSV table ({error}).") from error


def _find_header(path: Path, text: str) -> tuple[str, int]:
    """The separator and the row that give the most known headings."""
    known = {heading for headings in _HEADINGS.values() for heading in headings}
    best, found = 0, None
    for separator in _SEPARATORS:
        for place, (_, cells) in enumerate(islice(_lines(path, text[:65536], separator), _HEADER_WITHIN)):
            if (score := len(known.intersection(map(squash, cells)))) > best:
                best, found = score, (separator, place)
    if found is None:
        raise DataError(
            f"{path} has no header. Its first row should name the columns, such as file,label,person."
        )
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
