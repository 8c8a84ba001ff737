"""From a path, bytes, an array or a Pillow image to the records in it, none of them yet decoded."""

import io
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice

import numpy as np

from triradius.errors import UsageError
from triradius.reading import formats, headerless
from triradius.reading.faults import MAX_BYTES, Fault, as_fault
from triradius.reading.pixels import to_raster
from triradius.reading.prints import Source
from triradius.reading.records import Picture, Record, broken

#: A file past either of these is costly to open again for each of its images.
_MANY_IMAGES, _MANY_BYTES = 32, 1 << 22
_READ_UNSEEN, _SIGNATURE_BYTES = 1 << 24, 256
_FOLDER = (
    "This is a folder, which could not be read as a print. Check that you may list it, or name its files."
)


class _Rest(Record):
    """Stands for all the records that a fault in the file as a whole has lost."""


def records_in(source: Source, raw: tuple[int, int] | None) -> Iterator[Record]:
    """At least one record."""
    found = False
    try:
        for record in _open(source, raw):
            found = True
            yield record
    except UsageError:
        raise
    except Exception as error:
        fault = as_fault(error)
        yield _Rest(broken(fault.reason, message=fault.message).decode)
    else:
        if not found:
            yield broken("no_prints")


def records_at(
    source: Source, raw: tuple[int, int] | None, indices: Collection[int]
) -> Iterator[tuple[int, Record]]:
    """A record for each index, in ascending order."""
    last, records = max([0, *indices]), None
    if last and isinstance(source, str | os.PathLike):
        with suppress(OSError, ValueError):
            status = os.stat(source)  # noqa: PTH116
            if last >= _MANY_IMAGES or status.st_size > _MANY_BYTES:
                version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
                records = _remembered(os.fsdecode(source), version)
    records = records or tuple(islice(records_in(source, raw), last + 1))
    for index in sorted(set(indices)):
        if 0 <= index < len(records):
            yield index, records[index]
        elif isinstance(records[-1], _Rest):
            yield index, records[-1]
        else:
            yield (
                index,
                broken("missing", message=f"The file has no print at index {index}. Indexes start at 0."),
            )


@lru_cache(maxsize=1)
def _remembered(path: str, version: object) -> tuple[Record, ...]:
    """The last long file is kept, so that asking for its pages one by one reads it only once."""
    return tuple(records_in(path, None))


def _open(source: Source, raw: tuple[int, int] | None) -> Iterator[Record]:
    if isinstance(source, np.ndarray):
        return iter([Record(lambda: Picture(to_raster(source)))])
    if isinstance(source, str | os.PathLike):
        return formats.records(file_bytes(source, raw), raw)
    if isinstance(source, bytes | bytearray | memoryview):
        if len(source) > MAX_BYTES:
            raise Fault("too_large")
        return formats.records(bytes(source), raw)
    from triradius.reading import pillow

    if isinstance(source, pillow.Image.Image):
        return iter([Record(lambda: pillow.picture(source, shared=True))])
    raise UsageError(f"Pass a path, bytes, an array or a Pillow image, not {type(source).__name__}.")


def file_bytes(path: str | os.PathLike[str], raw: tuple[int, int] | None = None) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            size = os.fstat(file.fileno()).st_size
            if 0 < size <= _READ_UNSEEN:
                return file.readall()
            # A large file, or a pipe of unknown length, must first show that it is an image.
            stream = io.BufferedReader(file)
            start = stream.read(_SIGNATURE_BYTES)
            if formats.format_of(start) is None and not (raw and headerless.fits(size, raw)):
                return start
            if size > MAX_BYTES:
                raise Fault("too_large")
            if size:
                file.seek(0)
                return file.readall()
            return start + stream.read()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise Fault("missing") from error
    except OSError as error:
        if os.path.isdir(path):  # noqa: PTH112
            raise Fault("unreadable", _FOLDER) from error
        raise Fault("unreadable") from error
