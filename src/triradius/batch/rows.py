"""Where a verb's rows go: stdout, or a file that appears only when it is whole."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from triradius.errors import UsageError
from triradius.files import replacing
from triradius.tables.text import encode, printable
from triradius.tables.writer import STDOUT_NAMES, Format, Formatter, Row, choose_format, is_stream

#: Writes a batch of rows at once. A table is best aligned when it comes as one batch.
WriteRows = Callable[[Iterable[Row]], None]


@contextmanager
def open_rows(
    columns: Sequence[str],
    format: Format | None = None,
    output: Path | None = None,
    overwrite: bool = False,
    widths: Mapping[str, int] | None = None,
) -> Iterator[WriteRows]:
    """Check the output, and give a function that writes rows to it. Enter this before any long work.

    `widths` are the least widths of a table's columns, for rows that come a few at a time.
    """
    format = choose_format(format, output)
    formatter = Formatter(format, columns, widths)
    started = False
    with _open(output, format, overwrite) as send:

        def write(rows: Iterable[Row]) -> None:
            nonlocal started
            send(formatter.text(rows, header=not started))
            started = True

        yield write
        if not started and format is Format.csv:
            write([])


def holds_anything(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def check_replaceable(output: Path, overwrite: bool) -> None:
    """Refuse to replace a file that holds anything, unless asked to."""
    if not overwrite and holds_anything(output):
        raise UsageError(f"{output} exists. Give --overwrite to replace it, or another name.")


@contextmanager
def _open(output: Path | None, format: Format, overwrite: bool) -> Iterator[Callable[[str], object]]:
    if output is None or output.as_posix() in STDOUT_NAMES:
        yield _print if format is Format.table or sys.stdout.isatty() else partial(_pipe, sys.stdout.buffer)
    elif is_stream(output):
        with output.open("wb") as stream:
            yield partial(_pipe, stream)
    else:
        check_replaceable(output, overwrite)
        with replacing(output) as scratch, scratch.open("wb") as file:
            yield lambda text: file.write(encode(text))


def _print(text: str) -> None:
    """For people, in their terminal's encoding. No name in a CSV cell may act on that terminal."""
    print("\n".join(map(printable, text.split("\n"))), end="", flush=True)


def _pipe(stream: BinaryIO, text: str) -> None:
    """For programs: the same bytes as a file would hold, whatever the locale."""
    stream.write(encode(text))
    stream.flush()
