"""Reading back the rows of a result file whose run may have been cut off at any byte."""

import csv
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from triradius.errors import DataError
from triradius.tables.cells import restore
from triradius.tables.text import decode
from triradius.tables.writer import Format

#: The fields that results of format 1 lack.
_ADDED = ("part", "box", "impression", "ppi_guessed", "mirrored")
#: The CSV columns that are not text, besides each class's probability.
_NUMBERS = ("index", "part", "finger", "impression", "confidence", "ppi")


class StoredRow(NamedTuple):
    source: str
    #: The print's index and part.
    position: tuple[int, int]
    #: Every field that the file has. What CSV holds as text stays text, so it is written again the same.
    fields: dict[str, Any]
    #: The offset in the file just after this row.
    end: int


def stored_files(path: Path, format: Format, columns: Sequence[str]) -> Iterator[list[StoredRow]]:
    """The whole rows of a result, for one of its sources at a time."""
    rows: list[StoredRow] = []
    for row in whole_rows(path, format, columns):
        if rows and (row.source != rows[-1].source or row.position <= rows[-1].position):
            yield rows
            rows = []
        rows.append(row)
    if rows:
        yield rows


def whole_rows(path: Path, format: Format, columns: Sequence[str]) -> Iterator[StoredRow]:
    """Each whole row. A torn one at the end is left out; damage anywhere else raises `DataError`."""
    with path.open("rb") as file:
        lines = _Lines(file)
        try:
            for row in _csv_rows(lines, columns) if format is Format.csv else map(json.loads, lines):
                if not {"status", "model"} <= row.keys():
                    raise ValueError("not our row")
                source = decode(row["source"])
                yield StoredRow(source, (int(row["index"]), row.get("part") or 0), row, lines.end)
        except (csv.Error, ValueError, KeyError, TypeError, AttributeError) as error:
            # Only a quoted line break lets a torn row span whole lines, and its error comes at the very end.
            if not lines.exhausted:
                raise DataError(
                    f"{path} cannot be resumed: line {lines.count} is not as Triradius wrote it. "
                    "Restore the file, or start again with --overwrite."
                ) from error


def is_outdated(row: StoredRow) -> bool:
    """Whether a row is of format 1."""
    return _ADDED[0] not in row.fields


def upgraded(row: StoredRow, columns: Sequence[str], mirrored: bool) -> dict[str, Any]:
    """A row's fields in today's format. Format 1 never cut an image, and did not record a guess of scale."""
    return dict.fromkeys(columns) | {"mirrored": mirrored} | row.fields


class _Lines:
    """The lines of a file that were written to their end, and how far they reach."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.count = self.end = 0
        self.exhausted = False

    def __iter__(self) -> Iterator[str]:
        for line in self._file:
            if line.endswith(b"\n"):
                self.count += 1
                self.end += len(line)
                yield line.decode()
        self.exhausted = True


def _csv_rows(lines: _Lines, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    records = csv.reader(lines, strict=True)
    header = next(records, list(columns))
    if header not in (list(columns), [name for name in columns if name not in _ADDED]):
        raise ValueError("not our header")
    readers = [json.loads if name in _NUMBERS or name.startswith("p_") else restore for name in header]
    for record in records:
        cells = zip(header, readers, record, strict=True)
        yield {name: read(cell) if cell else None for name, read, cell in cells}
