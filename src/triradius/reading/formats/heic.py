"""HEIC, as phones save their photographs. The primary image is read, the way up that the file says."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from triradius.reading.faults import Fault, check_size
from triradius.reading.pixels import to_raster
from triradius.reading.records import Picture, Record


def records(data: bytes) -> Iterator[Record]:
    yield Record(partial(_decode, data))


def _decode(data: bytes) -> Picture:
    if _is_cut_off(data):
        raise Fault("cut_off")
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
