"""Files and bytes to `Print`: the only place that knows about files' quirks."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial

import cv2
import numpy as np

from triradius.reading import formats
from triradius.reading.faults import Fault, as_fault, check_size
from triradius.reading.headerless import check_raw, parse_raw
from triradius.reading.prints import Print, Source, Unreadable
from triradius.reading.rasters import Decoded, Raster
from triradius.reading.records import Record
from triradius.reading.resolution import Resolution, check_ppi
from triradius.reading.sources import file_bytes, records_at, records_in

__all__ = [
    "absent_fingers",
    "check_ppi",
    "check_raw",
    "count_images",
    "finger_positions",
    "parse_raw",
    "read_print",
    "read_prints",
]

# Freeing one large block teaches glibc to keep freed memory. Otherwise it hands each print's buffers back to
# the kernel and faults them in again for the next, which costs half as much again as decoding a PNG.
np.empty(1 << 24, np.uint8)


def read_prints(
    source: Source,
    *,
    ppi: float | None = None,
    mirrored: bool | None = None,
    raw: tuple[int, int] | None = None,
    indices: Collection[int] | None = None,
) -> Iterator[Print | Unreadable]:
    """Every image in a source, in order; at least one item, and no exception for a bad file.

    `mirrored` is None where the caller does not say. `raw` is the width and height of headerless files.
    With `indices`, there is one item for each of them, even if the source lacks it, and no other is decoded.
    """
    check_ppi(ppi)
    check_raw(raw)
    name = os.fsdecode(source) if isinstance(source, str | os.PathLike) else None
    records = enumerate(records_in(source, raw)) if indices is None else records_at(source, raw, indices)
    for index, record in records:
        yield _read(record, name, index, ppi, mirrored)


def read_print(
    source: Source,
    index: int = 0,
    *,
    ppi: float | None = None,
    mirrored: bool | None = None,
    raw: tuple[int, int] | None = None,
) -> Print | Unreadable:
    """The image at `index` in a source."""
    return next(read_prints(source, ppi=ppi, mirrored=mirrored, raw=raw, indices=[index]))


def count_images(source: Source) -> int:
    """How many items `read_prints` gives, found without decoding any."""
    return len(finger_positions(source))


def finger_positions(source: Source) -> list[int | None]:
    """The position that each image's record gives, found without decoding any."""
    return [record.finger for record in records_in(source, None)]


def absent_fingers(source: str | os.PathLike[str] | bytes) -> dict[int, str]:
    """The codes in an ANSI/NIST or ISO record, by position: XX amputation, UP unable to print, SR scar.

    A finger with a code may still have an image. Any other file has none.
    """
    found: dict[int, str] = {}
    with suppress(Fault):
        data = source if isinstance(source, bytes) else file_bytes(source)
        if (name := formats.format_of(data)) in formats.TRANSACTIONS:
            found.update(formats.reader(name).absences(data))
    return found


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
        fault = as_fault(error)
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
