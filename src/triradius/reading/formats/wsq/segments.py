"""The layout of a WSQ file: segments that each start with a marker and a length."""

import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from triradius.reading.faults import Fault, check_size
from triradius.reading.formats.wsq.wavelets import MIN_SIDE, Filters
from triradius.reading.resolution import Resolution, tagged

_END, _FRAME, _BLOCK, _FILTERS, _QUANTISER, _HUFFMAN, _RESTART, _COMMENT = range(0xA1, 0xA9)
#: In coded data, a zero follows every FF that is not a marker.
_MARKER = re.compile(rb"\xff[^\0]")
_PPI = re.compile(rb"^PPI[ \t]+([0-9]{1,5})\b", re.MULTILINE)
_MAX_BLOCKS = 64
#: A number is stored as the places to move its decimal point, and its digits.
_DECIMAL = np.dtype([("places", "u1"), ("digits", ">u2")])
_TAP = np.dtype([("negative", "u1"), ("places", "u1"), ("digits", ">u4")])
_MAX_TAPS = 32
#: A filter's taps sum to about 2 in magnitude. Far more would overflow over the levels.
_MAX_GAIN = 8


class Header(NamedTuple):
    shape: tuple[int, int]
    #: A pixel is its wavelet sum times the scale, plus the mean.
    mean: float
    scale: float
    filters: Filters
    #: Where in its bin a coefficient is put, and each subband's width of a bin and of the bin around zero.
    bin_centre: float
    bin_widths: np.ndarray
    zero_widths: np.ndarray
    resolution: Resolution | None


def parse(data: bytes) -> tuple[Header, list[tuple[bytes, bytes]]]:
    """The header, and each block's Huffman table and coded data."""
    bodies, resolution = {}, None
    tables: dict[bytes, bytes] = {}
    blocks: list[tuple[bytes, bytes]] = []
    for marker, body, coded in _segments(data):
        if marker == _HUFFMAN:
            tables.update(_huffman_tables(body))
        elif marker == _BLOCK:
            if body not in tables or len(blocks) == _MAX_BLOCKS:
                raise Fault("damaged")
            blocks.append((tables[body], coded.replace(b"\xff\0", b"\xff")))
        elif marker != _COMMENT:
            bodies[marker] = body
        elif body.startswith(b"NIST_COM") and (ppi := _PPI.search(body)):
            resolution = tagged(int(ppi[1]), int(ppi[1]))
    frame, quantiser = bodies.get(_FRAME, b""), bodies.get(_QUANTISER, b"")
    if len(frame) != 15 or len(quantiser) != 129 * _DECIMAL.itemsize or _FILTERS not in bodies or not blocks:
        raise Fault("damaged")
    height, width = struct.unpack_from(">HH", frame, 2)
    check_size(width, height)
    if min(width, height) < MIN_SIDE:
        raise Fault(
            "damaged", f"The WSQ image has a side under {MIN_SIDE} pixels. Export it again, or as PNG."
        )
    mean, scale = _numbers(np.frombuffer(frame, _DECIMAL, 2, 6)).tolist()
    bins = _numbers(np.frombuffer(quantiser, _DECIMAL))
    filters = _filters(bodies[_FILTERS])
    return Header((height, width), mean, scale, filters, bins[0], bins[1::2], bins[2::2], resolution), blocks


def _segments(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each segment's marker, its body, and the coded data that follows a block's."""
    start = 2
    while data[start : start + 2] != bytes((0xFF, _END)):
        if start + 4 > len(data):
            raise Fault("cut_off")
        escape, marker, length = struct.unpack_from(">BBH", data, start)
        if escape != 0xFF or not _FRAME <= marker <= _COMMENT or length < 2:
            raise Fault("damaged")
        end = coded = start + 2 + length
        if marker == _BLOCK:
            following = _MARKER.search(data, end)
            end = following.start() if following else len(data)
        if end >= len(data):
            raise Fault("cut_off")
        yield marker, data[start + 4 : coded], data[coded:end]
        start = end


def _huffman_tables(body: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each table's number, and its sixteen counts of codes by length with their symbols."""
    while body:
        end = 17 + sum(body[1:17])
        if end > min(len(body), 17 + 256):
            raise Fault("damaged")
        yield body[:1], body[1:end]
        body = body[end:]


def _numbers(stored: np.ndarray) -> np.ndarray:
    return (stored["digits"] / 10.0 ** stored["places"]).astype(np.float32)


@lru_cache(maxsize=8)
def _filters(body: bytes) -> Filters:
    """The file holds the right halves of the encoder's low and high filters, from which ours follow."""
    lengths = list(body[:2])
    halves = [-(-length // 2) for length in lengths]
    if len(body) != 2 + _TAP.itemsize * sum(halves) or min(lengths) < 1 or max(lengths) > _MAX_TAPS:
        raise Fault("damaged")
    stored = np.frombuffer(body, _TAP, offset=2)
    taps = np.where(stored["negative"], -1, 1) * _numbers(stored)
    if sum(lengths) % 2 or np.abs(taps).sum() > _MAX_GAIN:
        raise Fault("damaged")
    # Each of ours is the encoder's other one, with every second sign changed.
    high, low = (half * (-1) ** np.arange(len(half)) for half in np.split(taps, halves[:1]))
    if lengths[0] % 2:
        return Filters((*low[:0:-1], *low), (*high[:0:-1], *high))
    return Filters((*low[::-1], *low), (*high[::-1], *-high))
