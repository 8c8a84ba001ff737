"""HEIC, as phones save their photographs. The primary image is read, the way up that the file says."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from triradius.reading.faults import Fault, check_size
from triradius.reading.pixels import to_raster
from triradius.reading.records import Picture, Record

#: The entry for an item of the file, up to its type and names.
_ITEM = re.compile(rb"(?s)\0\0(..)infe(?:\x02.{7}|\x03.{9})")


def records(data: bytes) -> Iterator[Record]:
    yield Record(partial(_decode, data))


def _decode(data: bytes) -> Picture:
    if _is_cut_off(data):
        raise Fault("cut_off")
    if not _items_are_text(data):
        raise Fault("damaged")
    try:
        import pi_heif
    except ImportError as error:  # It has no wheels for some systems, and is left out there.
        raise Fault(
            "unreadable",
            "Reading HEIC needs the package pi-heif. Install it, or save the photograph as JPEG.",
        ) from error
    image = pi_heif.open_heif(data)
    check_size(*image.size)
    # A copy, since the library's memory goes with its image.
    return Picture(to_raster(np.array(image)))


def _is_cut_off(data: bytes) -> bool:
    """Whether the file ends before its pixels do. It is a run of boxes that each start with their length."""
    start = 0
    while start + 8 <= len(data):
        length = int.from_bytes(data[start : start + 4])
        if length == 1:
            length = int.from_bytes(data[start + 8 : start + 16])
        if length < 8 or data[start + 4 : start + 8] == b"mdat":
            return start + length > len(data)
        start += length
    return start != len(data)


def _items_are_text(data: bytes) -> bool:
    """Whether every item's type and names are UTF-8. The library crashes on one that is not."""
    names = (data[item.end() : item.start() + int.from_bytes(item[1])] for item in _ITEM.finditer(data))
    return all("\ufffd" not in name.decode(errors="replace") for name in names)
