"""Reading back the rows of a result file whose run may have been cut off at any byte."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from triradius.errors import DataError
from triradius.tables.cells import restore
from triradius.tables.writer import Format

#: How `text.encode` spells a byte that is not UTF-8.
_BYTE = re.compile(r"\\u(dc[89a-f][0-9a-f])")


class StoredRow(NamedTuple):
    source: str
    position: int
    status: str
    model: str
    #: The offset in the file just after this row.
    end: int


def whole_rows(path: Path, format: Format, columns: Sequence[str]) -> Iterator[StoredRow]:
    """Each whole row. A torn one at the end is left out; damage anywhere else raises `DataError`."""
    with path.open("rb") as file:
        lines = _Lines(file)
        try:
            for row in _csv_rows(lines, columns) if format is Format.csv else map(json.loads, lines):
                source = _BYTE.sub(lambda match: chr(int(match[1], 16)), row["source"])
                yield StoredRow(source, int(row["index"]), row["status"], row["model"], lines.end)
        except (csv.Error, ValueError, KeyError, TypeError) as error:
            # Only a quoted line break lets a torn row span whole lines, and its error comes at the very end.
            if not lines.exhausted:
                raise DataError(
                    f"{path} cannot be resumed: line {lines.count} is not as Triradius wrote it. "
                    "Restore the file, or start again with --overwrite."
                ) from error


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
    if next(records, list(columns)) != list(columns):
        raise ValueError("not our header")
    for record in records:
        row = dict(zip(columns, record, strict=True))
        yield row | {"source": restore(row["source"])}
