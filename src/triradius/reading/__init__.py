"""Files and bytes to `Print`: the only place that knows about files' quirks."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import cv2
import numpy as np

from triradius.errors import UsageError
from triradius.reading import formats, headerless
from triradius.reading.faults import MAX_BYTES, Fault, check_size
from triradius.reading.headerless import check_raw, parse_raw
from triradius.reading.pixels import to_raster
from triradius.reading.prints import Print, Source, Unreadable
from triradius.reading.rasters import Decoded, Raster
from triradius.reading.records import Picture, Record, broken
from triradius.reading.resolution import Resolution, check_ppi

__all__ = ["amputated_fingers", "check_ppi", "check_raw", "parse_raw", "read_print", "read_prints"]

_READ_UNSEEN, _SIGNATURE_BYTES = 1 << 24, 64
_FOLDER = (
    "This is a folder, which could not be read as a print. Check that you may list it, or name its files."
)

# Freeing one large block teaches glibc to keep freed memory. Otherwise it hands each print's buffers back to
# the kernel and faults them in again for the next, which costs half as much again as decoding a PNG.
np.empty(1 << 24, np.uint8)


def read_prints(
    source: Source,
    *,
    ppi: float | None = None,
    mirrored: bool | None = None,
    raw: tuple[int, int] | None = None,
    wanted: Callable[[int, int | None], bool] | None = None,
) -> Iterator[Print | Unreadable]:
    """Every print in a source, in order; at least one item, and no exception for a bad file.

    `mirrored` is None where the caller does not say. `raw` is the width and height of headerless files.
    `wanted` is asked with each print's index and finger position; those that it declines are never decoded.
    """
    check_ppi(ppi)
    check_raw(raw)
    name = os.fsdecode(source) if isinstance(source, str | os.PathLike) else None
    for index, record in enumerate(_records(source, raw)):
        if wanted is None or wanted(index, record.finger):
            yield _read(record, name, index, ppi, mirrored)


def read_print(
    source: Source,
    index: int = 0,
    *,
    ppi: float | None = None,
    mirrored: bool | None = None,
    raw: tuple[int, int] | None = None,
) -> Print | Unreadable:
    """The print at `index` in a source."""
    check_ppi(ppi)
    check_raw(raw)
    name = os.fsdecode(source) if isinstance(source, str | os.PathLike) else None
    for place, record in enumerate(_records(source, raw)):
        if place == index or isinstance(record, _Rest):
            return _read(record, name, index, ppi, mirrored)
    return Unreadable("missing", f"The file has no print at index {index}. Indexes start at 0.", name, index)


def amputated_fingers(path: str | os.PathLike[str]) -> frozenset[int]:
    """The finger positions that an ANSI/NIST or ISO record marks as amputated; none for any other file."""
    found: set[int] = set()
    with suppress(Fault):
        data = _file_bytes(path)
        if (name := formats.format_of(data)) in formats.TRANSACTIONS:
            found.update(formats.reader(name).amputated(data))
    return frozenset(found)


class _Rest(Record):
    """Stands for all the records that a fault in the file as a whole has lost."""


def _records(source: Source, raw: tuple[int, int] | None) -> Iterator[Record]:
    """At least one record."""
    found = False
    try:
        for record in _open(source, raw):
            found = True
            yield record
    except UsageError:
        raise
    except Exception as error:
        fault = _as_fault(error)
        yield _Rest(broken(fault.reason, message=fault.message).decode)
    else:
        if not found:
            yield broken("no_prints")


def _open(source: Source, raw: tuple[int, int] | None) -> Iterator[Record]:
    if isinstance(source, np.ndarray):
        return iter([Record(lambda: Picture(to_raster(source)))])
    if isinstance(source, str | os.PathLike):
        return formats.records(_file_bytes(source, raw), raw)
    if isinstance(source, bytes | bytearray | memoryview):
        if len(source) > MAX_BYTES:
            raise Fault("too_large")
        return formats.records(bytes(source), raw)
    from triradius.reading import pillow

    if isinstance(source, pillow.Image.Image):
        return iter([Record(lambda: pillow.picture(source, shared=True))])
    raise UsageError(f"Pass a path, bytes, an array or a Pillow image, not {type(source).__name__}.")


def _file_bytes(path: str | os.PathLike[str], raw: tuple[int, int] | None = None) -> bytes:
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
            return start + stream.read()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise Fault("missing") from error
    except OSError as error:
        if os.path.isdir(path):  # noqa: PTH112
            raise Fault("unreadable", _FOLDER) from error
        raise Fault("unreadable") from error


def _read(
    record: Record, name: str | None, index: int, ppi: float | None, mirrored: bool | None
) -> Print | Unreadable:
    try:
        raster, resolution = record.decode()
        image = Print(
            raster,
            name,
            index,
            ppi=float(ppi) if ppi else max(resolution) if resolution else None,
            ppi_given=ppi is not None,
            mirrored_given=mirrored is not None,
            finger=record.finger,
            impression=record.impression,
            record_boxes=record.boxes,
        )
        if resolution and ppi is None and min(resolution) < 0.98 * max(resolution):
            image = image.with_raster(_with_square_pixels(raster, resolution))
    except Exception as error:
        fault = _as_fault(error)
        return Unreadable(fault.reason, fault.message, name, index, finger=record.finger)
    return image.flipped() if mirrored else image


def _with_square_pixels(raster: Raster, resolution: Resolution) -> Raster:
    width, height = (
        round(side * max(resolution) / own) for side, own in zip(raster.shape[::-1], resolution, strict=True)
    )
    check_size(width, height)
    stretched = partial(cv2.resize, dsize=(width, height), interpolation=cv2.INTER_CUBIC)
    colour = raster.colour()
    return Decoded(stretched(raster.halved(0)), None if colour is None else partial(stretched, colour))


def _as_fault(error: Exception) -> Fault:
    """Decoders raise anything, down to a bare `Exception`, and their messages may quote the file."""
    if isinstance(error, Fault):
        return error
    return Fault("too_large" if isinstance(error, MemoryError) else "damaged")
