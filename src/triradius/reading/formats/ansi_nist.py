"""ANSI/NIST-ITL transactions in the traditional encoding: the images in records of Types 3 to 6, 13 and 14.

Only numbers are taken from a transaction, so no name or other text in it can reach the output.
"""

import re
import struct
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from triradius.reading.embedded import Embedded
from triradius.reading.faults import Fault, check_size
from triradius.reading.pixels import to_raster
from triradius.reading.prints import Box
from triradius.reading.records import Picture, Record, broken
from triradius.reading.resolution import tagged, tagged_in_units

_RECORD_END = b"\x1c"
_BINARY_TYPES = range(3, 9)
_PRINT_TYPES = (4, 13, 14)
#: Types that left the standard in 2011: grey at half the resolution, and one bit a pixel at half and at full.
_OLD_TYPES = _HALF_GREY, _HALF_BITS, _FULL_BITS = 3, 5, 6
#: What a transaction without finger images may hold in their place.
_OTHER_TYPES = {7: "user-defined images (Type-7)", 9: "minutiae (Type-9)", 15: "palm prints (Type-15)"}
_MAX_RECORDS = 1000
_MM_PER_INCH = 25.4

_TAGGED_START = re.compile(rb"([0-9]{1,2})\.0{0,8}1:([0-9]{1,12})\x1d")
#: Length, image number, impression type, six possible positions, resolution flag, width, height, compression.
_TYPE_4 = struct.Struct(">IBB6sBHHB")
_TYPE_4_START = re.compile(rb"(?s).{4}[\0-\x63][\0-\x2a][\0-\x0f\xff]{6}[\0\1]")
_ANY_START = re.compile(
    rb"(?s)(?<![0-9])[0-9]{1,2}\.0{1,2}1:[0-9]{1,12}\x1d[0-9]{1,2}\.0{1,2}2:"
    rb"|.{4}[\0-\x63][\0-\x2a][\0-\x0f]\xff{5}[\0\1](?:[\1-\x20].|\0[^\0]){2}[\0-\6]"
)
_FIELD = re.compile(rb"(?:^|\x1d)[0-9]{1,2}\.([0-9]{1,9}):([^\x1c\x1d]*)")
#: Some writers put a short dummy image field before the real one.
_IMAGE_FIELD = re.compile(rb"\x1d[0-9]{1,2}\.0*999:(?:[ -~]{0,64}\x1d[0-9]{1,2}\.0*999:)?")
_SEGMENT = re.compile(rb"(?:^|\x1e)([0-9]{1,2})" + rb"\x1f([0-9]{1,5})\b" * 4)
_ABSENCE = re.compile(rb"(?:^|\x1e)([0-9]{1,2})\x1f(XX|UP|SR)")
#: The field that holds amputation codes, by record type. Type 2's is defined by the FBI's EBTS.
_AMPUTATION_FIELDS = {2: 84, 14: 18}


class _Span(NamedTuple):
    """One record's type and bytes, and the reason that they are incomplete, if they are."""

    kind: int
    data: memoryview
    fault: str | None = None


def records(data: bytes) -> Iterator[Record]:
    header = _header(data)
    # Field 1.012 is the resolution as transmitted, and 1.011 as scanned, in pixels a millimetre.
    per_mm = _number(header, 12) or _number(header, 11)
    others, found = [], False
    for span in _spans(data, header):
        if span.kind not in _PRINT_TYPES:
            others.append(span)
        elif record := _binary_record(span, per_mm) if span.kind == 4 else _tagged_record(span):
            found = True
            yield record
    # The old types come last, so that an index stored for any other image stays true.
    for span in others:
        if span.kind in _OLD_TYPES:
            found = True
            yield _binary_record(span, _number(header, 11))
    held = [name for kind, name in _OTHER_TYPES.items() if any(span.kind == kind for span in others)]
    if held and not found:
        raise Fault(
            "no_prints",
            f"The transaction holds {' and '.join(held)}, but no finger image. "
            "Export it again with Type-4 or Type-14 records.",
        )


def absences(data: bytes) -> Iterator[tuple[int, str]]:
    """Each position that carries a code for a finger that was not printed whole, with the code."""
    for span in _spans(data, _header(data)):
        if span.kind in _AMPUTATION_FIELDS:
            codes = _fields(span.data)[0].get(_AMPUTATION_FIELDS[span.kind], b"")
            yield from ((int(position), code.decode()) for position, code in _ABSENCE.findall(codes))


def _header(data: bytes) -> dict[int, bytes]:
    end = data.find(_RECORD_END)
    if end < 0:
        raise Fault("cut_off")
    return _fields(memoryview(data)[:end])[0]


def _spans(data: bytes, header: dict[int, bytes]) -> Iterator[_Span]:
    """Walk the records by their lengths; where a length is wrong, look for the start of the next record."""
    # Field 1.003 lists the records in order, which is the only way to know a binary record's type.
    listed = [int(kind) for kind in re.findall(rb"\x1e([0-9]{1,2})\x1f", header.get(3, b""))]
    start = data.find(_RECORD_END) + 1
    for place in range(_MAX_RECORDS):
        tag = _TAGGED_START.match(data, start)
        if not tag and place >= len(listed):
            return
        kind = int(tag[1]) if tag else listed[place]
        if start >= len(data):
            if any(kind in _PRINT_TYPES + _OLD_TYPES for kind in listed[place:]):
                yield _Span(_PRINT_TYPES[0], memoryview(b""), "cut_off")
            return
        end, fault = start, None
        if tag:
            end += int(tag[2])
            whole = data[end - 1 : end] == _RECORD_END
        elif kind in _BINARY_TYPES:
            end += int.from_bytes(data[start : start + 4])
            unmarked_next = place + 1 >= len(listed) or listed[place + 1] in (3, 5, 6, 7, 8)
            whole = unmarked_next or any(form.match(data, end) for form in (_TAGGED_START, _TYPE_4_START))
        else:
            whole, fault = False, "damaged"
        if not (whole and start < end <= len(data)):
            following = _ANY_START.search(data, tag.end() if tag else start + 1)
            if not following and end > len(data) and kind in _PRINT_TYPES + _OLD_TYPES:
                yield _Span(kind, memoryview(data)[start:], "cut_off")
                return
            end = following.start() if following else len(data)
        yield _Span(kind, memoryview(data)[start:end], fault)
        start = end


def _binary_record(span: _Span, native_per_mm: float) -> Record:
    if len(span.data) < _TYPE_4.size:
        return broken("cut_off")
    _, _, impression, positions, is_native, width, height, compression = _TYPE_4.unpack_from(span.data)
    finger = _position([position for position in positions if position != 255])
    ppi = (native_per_mm * _MM_PER_INCH if is_native else 500) / (
        2 if span.kind in (_HALF_GREY, _HALF_BITS) else 1
    )
    image = Embedded(span.data[_TYPE_4.size :], width, height, 8, compression != 0, tagged(ppi, ppi))
    decode = (
        partial(_decode_bits, image, span.kind) if span.kind in (_HALF_BITS, _FULL_BITS) else image.decode
    )
    return Record(broken(span.fault).decode if span.fault else decode, finger, impression)


def _decode_bits(image: Embedded, kind: int) -> Picture:
    """Each row starts a byte. Writers differ on whether 1 is ink, so the commoner value is taken as paper."""
    if image.compressed:
        raise Fault("not_an_image", f"Compressed Type-{kind} records are not read. Export Type-4 or Type-14.")
    check_size(image.width, image.height)
    if len(image.data) != image.height * -(-image.width // 8):
        raise Fault("damaged")
    rows = np.frombuffer(image.data, np.uint8).reshape(image.height, -1)
    bits = np.unpackbits(rows, axis=1, count=image.width)
    return Picture(to_raster(bits == (bits.mean() > 0.5)), image.resolution)


def _tagged_record(span: _Span) -> Record | None:
    fields, data = _fields(span.data)
    finger = _position([int(n) for n in re.findall(rb"(?:^|\x1e)([0-9]{1,3})\b", fields.get(13, b""))])
    if span.fault:
        return broken(span.fault, finger)
    if not data:
        # The standard lets the record of an amputated or bandaged finger go without an image.
        return None if _AMPUTATION_FIELDS[14] in fields else broken("no_prints", finger)
    width, height, units, depth = (int(_number(fields, tag)) for tag in (6, 7, 8, 12))
    resolution = tagged_in_units(_number(fields, 9), _number(fields, 10), units)
    compressed = fields.get(11, b"NONE").strip().upper() not in (b"NONE", b"0")
    image = Embedded(data, width, height, depth or 8, compressed, resolution)
    boxes = _boxes(fields.get(21, b"")) if span.kind == 14 else ()
    return Record(image.decode, finger, int(_number(fields, 3)) if 3 in fields else None, boxes)


def _boxes(field: bytes) -> tuple[tuple[int, Box], ...]:
    """Field 14.021 gives each finger of a slap as its position, left, right, top and bottom."""
    found = (map(int, numbers) for numbers in _SEGMENT.findall(field))
    return tuple((finger, (left, top, right, bottom)) for finger, left, right, top, bottom in found)


def _fields(record: memoryview) -> tuple[dict[int, bytes], memoryview]:
    """A tagged record's text fields by number, and its image."""
    if record[-1:] == _RECORD_END:
        record = record[:-1]
    image = _IMAGE_FIELD.search(record)
    text, data = (record[: image.start()], record[image.end() :]) if image else (record, record[:0])
    return {int(field[1]): field[2] for field in _FIELD.finditer(text)}, data


def _number(fields: dict[int, bytes], tag: int) -> float:
    """A numeric field; 0 if it is absent or holds something else."""
    match = re.fullmatch(rb"\s*[0-9]{1,9}(\.[0-9]*)?\s*", fields.get(tag, b""))
    return float(match[0]) if match else 0


def _position(possible: list[int]) -> int | None:
    """A record that lists several possible fingers does not know which it shows."""
    return possible[0] if len(set(possible)) == 1 else 0 if possible else None
