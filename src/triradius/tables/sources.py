"""A table's bytes, as text or as a workbook's sheets."""

import io
import os
import select
import warnings
from collections.abc import Iterator
from pathlib import Path

from triradius.errors import DataError

#: What Excel saves, in the order of trust: text that is valid UTF-8 is almost never anything else.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
#: Seconds to wait for a program to open the other end of a named pipe.
_PIPE_PATIENCE = 2
_LARGEST = 1 << 30

#: The number and the trimmed cells of each row that is not blank.
Lines = Iterator[tuple[int, list[str]]]


def read_bytes(path: Path) -> bytes:
    """The whole of a file or a pipe. A pipe that nothing writes to is an error, not a wait without end."""
    try:
        is_pipe = os.name == "posix" and path.is_fifo()
        extra_flags = os.O_NONBLOCK if is_pipe else 0
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | extra_flags)) as file:
            if is_pipe:
                select.select([file], [], [], _PIPE_PATIENCE)
                os.set_blocking(file.fileno(), True)
            data = (
                b""
                if (size := os.fstat(file.fileno()).st_size) > _LARGEST
                else file.read(size or _LARGEST + 1)
            )
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    if max(size, len(data)) > _LARGEST:
        raise DataError(f"{path} is larger than 1 GB. Split the table.")
    if is_pipe and not data:
        raise DataError(f"{path} is a pipe that nothing wrote to. Start its writer first, or give a file.")
    return data


def text_of(path: Path, data: bytes) -> io.TextIOWrapper:
    """The lines of UTF-8, UTF-16 or Windows-1252 text, with their endings."""
    if data.isascii():  # Most tables are, and importing the library takes a tenth of a short run.
        return io.TextIOWrapper(io.BytesIO(data), "ascii", newline="")
    from charset_normalizer import from_bytes

    # The library's own ranking takes short UTF-8 names, such as Иван, for Windows-1252.
    fits = from_bytes(
        data, steps=1, threshold=float("inf"), cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    encoding = next((name for name in _ENCODINGS for fit in fits if name in fit.could_be_from_charset), None)
    if encoding is None:
        raise DataError(f"{path} is not a table in text. Save it as 'CSV UTF-8' or as an .xlsx workbook.")
    return io.TextIOWrapper(io.BytesIO(data), encoding.replace("utf_8", "utf_8_sig"), newline="")


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def sheets_of(path: Path, data: bytes) -> dict[str, list[tuple[int, list[str]]]]:
    """The rows of each visible sheet of an .xlsx workbook, with formulas as their last results."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and drop-down lists.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # Some programs state the wrong size, which would cut rows off.
            return {sheet.title: list(_filled(sheet.iter_rows(values_only=True))) for sheet in visible}
    except Exception as error:  # A damaged archive raises whatever its parsers do.
        raise DataError(f"{path} is not an .xlsx workbook, or is damaged. Save it again.") from error


def _filled(rows: Iterator[tuple[object, ...]]) -> Lines:
    for line, values in enumerate(rows, 1):
        if any(cells := ["" if value is None else str(value).strip() for value in values]):
            yield line, cells
