"""WSQ, the FBI's wavelet format.

NIST's decoder trusts its input: a table number or a long comment can make it write out of bounds. So it is
handed a stream rebuilt from segments that have been checked, and never sees a comment.
"""

import re
import struct
from collections.abc import Iterator
from functools import partial

import _wsq
import numpy as np

from triradius.reading.faults import Fault, check_size
from triradius.reading.quiet import quiet
from triradius.reading.rasters import Decoded
from triradius.reading.records import Picture, Record
from triradius.reading.resolution import tagged
from triradius.reading.wsq_huffman import Table, completed_tables

_START, _END, _FRAME, _BLOCK, _FILTERS, _QUANTISER, _HUFFMAN, _RESTART, _COMMENT = range(0xA0, 0xA9)
_BODY_SIZES = {_FRAME: 15, _BLOCK: 1, _QUANTISER: 387}
_MARKER = re.compile(rb"\xff[^\0]")
_PPI = re.compile(rb"^PPI[ \t]+([0-9]{1,5})\b", re.MULTILINE)
_BLOCKS = 3
_MAX_TAPS = 32
#: Five halvings must leave the filters something to work on, and the decoder keeps sizes in signed 16 bits.
_MIN_SIDE, _MAX_SIDE = 33, 32_767


def records(data: bytes) -> Iterator[Record]:
    yield Record(partial(_decode, data))


def _decode(data: bytes) -> Picture:
    kept, seen, resolution = [bytes((0xFF, _START))], [], None
    tables: dict[int, Table] = {}
    for marker, body, segment in _segments(data):
        if marker == _HUFFMAN:
            for table in completed_tables(body):
                tables[table.number] = table
                kept.append(struct.pack(">BBH", 0xFF, _HUFFMAN, 2 + len(table.to_bytes())) + table.to_bytes())
        elif marker != _COMMENT:
            _check(marker, body)
            if marker == _BLOCK and (
                body[0] not in tables or tables[body[0]].ends_one_bit_short(segment[5:])
            ):
                raise Fault("damaged")
            kept.append(segment)
            seen.append(marker)
        elif body.startswith(b"NIST_COM") and (ppi := _PPI.search(body)):
            resolution = tagged(int(ppi[1]), int(ppi[1]))
    # The decoder keeps tables between calls, so a file without its own would get another's.
    before_blocks = set(seen[: seen.index(_BLOCK)]) if seen.count(_BLOCK) >= _BLOCKS else set()
    if not {_FRAME, _QUANTISER} <= before_blocks or _FILTERS not in seen:
        raise Fault("damaged")
    with quiet():
        pixels, width, height, _ = _wsq.decompress(b"".join([*kept, bytes((0xFF, _END))]))
    return Picture(Decoded(np.frombuffer(pixels, np.uint8).reshape(height, width)), resolution)


def _segments(data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Each segment's marker, its body, and all of its bytes with the coded data that follows a block's."""
    start = 2
    while data[start : start + 2] != bytes((0xFF, _END)):
        if start + 4 > len(data):
            raise Fault("cut_off")
        escape, marker, length = struct.unpack_from(">BBH", data, start)
        if escape != 0xFF or not _FRAME <= marker <= _COMMENT or length < 2:
            raise Fault("damaged")
        end = start + 2 + length
        body = data[start + 4 : end]
        if marker == _BLOCK:
            following = _MARKER.search(data, end)
            end = following.start() if following else len(data)
        if end >= len(data):
            raise Fault("cut_off")
        yield marker, body, data[start:end]
        start = end


def _check(marker: int, body: bytes) -> None:
    sound = len(body) == _BODY_SIZES.get(marker, len(body))
    if sound and marker == _FRAME:
        height, width = struct.unpack_from(">HH", body, 2)
        check_size(width, height)
        if min(width, height) < _MIN_SIDE or max(width, height) > _MAX_SIDE:
            limits = f"{_MIN_SIDE} to {_MAX_SIDE:,} pixels a side"
            raise Fault("damaged", f"The WSQ image's size is not {limits}. Export it again, or as PNG.")
    elif marker == _FILTERS:
        taps = body[:2]
        sound = all(0 < n <= _MAX_TAPS for n in taps) and len(body) == 2 + sum(6 * -(-n // 2) for n in taps)
    if not sound:
        raise Fault("damaged")
