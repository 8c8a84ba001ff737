"""A sensor's dump: bare pixels, row by row from the top, of a size that the caller gives."""

import numbers
import re
from collections.abc import Iterator

import numpy as np

from triradius.errors import UsageError
from triradius.reading.faults import MAX_PIXELS, Fault
from triradius.reading.pixels import to_raster
from triradius.reading.records import Picture, Record

#: Two rows of a print differ by less than this share of what two unrelated lines of it do.
_SMOOTHER = 0.7


def parse_raw(text: str) -> tuple[int, int]:
    """The width and height that `300x400` spells."""
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*[x×*,]\s*([0-9]{1,9})\s*", text.lower())
    if not match:
        raise UsageError(f"Give the size of raw files as WIDTHxHEIGHT, such as 300x400, not {text!r}.")
    size = int(match[1]), int(match[2])
    check_raw(size)
    return size


def check_raw(size: tuple[int, int] | None) -> None:
    """Refuse a size that no image has."""
    if size is not None and not (
        isinstance(size, tuple | list)
        and len(size) == 2
        and all(isinstance(side, numbers.Integral) and side > 0 for side in size)
        and int(size[0]) * int(size[1]) <= MAX_PIXELS
    ):
        raise UsageError(
            f"The size of raw files must be a width and a height, of up to {MAX_PIXELS // 10**6} million "
            f"pixels in all, not {size!r}."
        )


def fits(length: int, size: tuple[int, int]) -> bool:
    """Whether so many bytes are one or two for each pixel."""
    return length in (size[0] * size[1], 2 * size[0] * size[1])


def records(data: bytes, size: tuple[int, int]) -> Iterator[Record]:
    width, height = size
    if not fits(len(data), size):
        raise Fault(
            "not_an_image",
            f"The file is in no known format, and is not the {width * height:,} bytes of {width}x{height} "
            "8-bit pixels, or twice that for 16-bit ones. Check the size given with --raw.",
        )
    if len(data) == width * height:
        pixels = np.frombuffer(data, np.uint8)
    else:
        # In the wrong byte order, the low byte's noise makes neighbours leap.
        orders = (np.frombuffer(data, order) for order in ("<u2", ">u2"))
        pixels = min(orders, key=lambda values: _leap(values, 1))
    # Taken the wrong way round, the rows would be sheared into other ridges without any error.
    if min(size) > 1 and _leap(pixels, height) < _SMOOTHER * _leap(pixels, width):
        raise Fault(
            "not_an_image",
            f"The file's pixels fit {height}x{width}, not {width}x{height}. Give --raw the width first.",
        )
    yield Record(lambda: Picture(to_raster(pixels.reshape(height, width))))


def _leap(pixels: np.ndarray, distance: int) -> float:
    """The mean difference between pixels that lie so far apart in the file."""
    return float(
        np.abs(np.subtract(pixels[distance:], pixels[:-distance], dtype=np.float32)).sum()
        / max(1, len(pixels) - distance)
    )
