"""The one writer of rows: a table for people, and CSV and JSON Lines for programs."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

from triradius.errors import UsageError
from triradius.files import replacing
from triradius.tables.cells import protect
from triradius.tables.text import encode, printable

#: Plain JSON data, by column.
Row = Mapping[str, Any]


class Format(StrEnum):
    table = "table"
    csv = "csv"
    jsonl = "jsonl"


STDOUT_NAMES = ("-", "/dev/stdout")
_SUFFIXES = {".csv": Format.csv, ".jsonl": Format.jsonl, ".ndjson": Format.jsonl, ".txt": Format.table}


def choose_format(format: Format | None, output: Path | None) -> Format:
    """The format asked for, else the one that the output's suffix names, else a table."""
    if format is not None:
        return format
    if output is None or is_stream(output):
        return Format.table
    if output.suffix.lower() not in _SUFFIXES:
        raise UsageError(
            f"The name {output} does not say which format to write: "
            "end it in .csv, .jsonl or .txt, or give --format."
        )
    return _SUFFIXES[output.suffix.lower()]


def is_stream(output: Path) -> bool:
    """Whether `output` is stdout, a pipe or a device, which can be written but never replaced."""
    if output.as_posix() in STDOUT_NAMES:
        return True
    return output.exists() and not output.is_file() and not output.is_dir()


class Formatter:
    """Turns batches of rows into text. JSON Lines holds each row whole; the others hold `columns`."""

    def __init__(
        self, format: Format, columns: Sequence[str], widths: Mapping[str, int] | None = None
    ) -> None:
        self._format = format
        self._columns = columns
        self._widths = [max(len(name), (widths or {}).get(name, 0)) for name in columns]

    def text(self, rows: Iterable[Row], *, header: bool = False) -> str:
        if self._format is Format.jsonl:
            return "".join(json.dumps(row) + "\n" for row in rows)
        cell: Callable[[Any], Any] = _csv_cell if self._format is Format.csv else _table_cell
        lines = [self._columns] if header else []
        lines += [[cell(row.get(name)) for name in self._columns] for row in rows]
        return _csv(lines) if self._format is Format.csv else self._table(lines)

    def _table(self, lines: list[Sequence[str]]) -> str:
        """Rows are written as they come, so a column can widen but never narrows."""
        for line in lines:
            self._widths = list(map(max, self._widths, map(len, line)))
        return "".join("  ".join(map(str.ljust, line, self._widths)).rstrip() + "\n" for line in lines)


def table_bytes(rows: Iterable[Row], columns: Sequence[str]) -> bytes:
    """A whole CSV file, which is safe in a spreadsheet and which `read_table` reads back."""
    return encode(Formatter(Format.csv, columns).text(rows, header=True))


def write_table(path: Path, rows: Iterable[Row], columns: Sequence[str]) -> None:
    """Replace `path` with a CSV file of `columns`."""
    with replacing(path) as scratch:
        scratch.write_bytes(table_bytes(rows, columns))


def _csv(lines: list[Sequence[Any]]) -> str:
    # The writer quotes a cell that holds either half of its line ending, and a name may hold each.
    buffer, ended = io.StringIO(), []
    writer = csv.writer(buffer, lineterminator="\r\n")
    for line in lines:
        writer.writerow(line)
        ended.append(buffer.getvalue()[:-2] + "\n")
        buffer.seek(0)
        buffer.truncate()
    return "".join(ended)


def _csv_cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    return protect(_words(value))


def _table_cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else printable(_words(value))


def _words(value: Any) -> str:
    if isinstance(value, list | tuple):
        return " ".join("-" if item is None else str(item) for item in value)
    return json.dumps(value) if isinstance(value, dict) else str(value)
