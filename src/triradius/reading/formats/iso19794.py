"""ISO/IEC 19794-4 finger image records, in the editions of 2005 and 2011, and their forerunner INCITS 381."""

import struct
from collections.abc import Iterator

from triradius.reading.embedded import Embedded
from triradius.reading.faults import Fault
from triradius.reading.records import Record, broken
from triradius.reading.resolution import tagged_in_units

#: Compression codes: 0 is raw, 1 raw and bit-packed, and the rest are formats known by their content.
_RAW_PACKED = 1

#: 2005. The file: fingers, units, image resolution across and down, depth, compression.
_FILE_2005 = struct.Struct(">18xBB4xHHBB2x")
#: INCITS 381 has the same signature, and four more bytes before those fields.
_FILE_INCITS = struct.Struct(">22xBB4xHHBB2x")
#: Each image: length, position, impression type, width, height.
_IMAGE_2005 = struct.Struct(">IB3xBHHx")

#: 2011. The file: images, and whether they carry certification blocks.
_FILE_2011 = struct.Struct(">12xHBx")
#: Each image: length, and the number of quality blocks. After those and the certification blocks come:
_START_2011 = struct.Struct(">I14xB")
#: position, units, resolution across and down, depth, compression, impression type, width, height, bytes.
_IMAGE_2011 = struct.Struct(">BxB4xHHBBBHHI")
_QUALITY_BLOCK, _CERTIFICATION_BLOCK = 5, 3
#: Extended data follows the image in blocks of a type and a length that counts these four bytes.
_EXTENSION = struct.Struct(">HH")
_ANNOTATIONS, _ABSENCES = 2, {1: "XX", 2: "UP"}


def records(data: bytes) -> Iterator[Record]:
    return (record for record, _ in _images(data))


def absences(data: bytes) -> Iterator[tuple[int, str]]:
    """Each position that is annotated as amputated or unable to print, with ANSI/NIST's code for that."""
    for _, extensions in _images(data):
        while len(extensions) >= _EXTENSION.size:
            kind, length = _EXTENSION.unpack_from(extensions)
            if kind == _ANNOTATIONS:
                pairs = extensions[_EXTENSION.size + 1 : length]
                codes = zip(pairs[::2], pairs[1::2], strict=False)
                yield from ((position, _ABSENCES[code]) for position, code in codes if code in _ABSENCES)
            extensions = extensions[max(length, _EXTENSION.size) :]


def _images(data: bytes) -> Iterator[tuple[Record, memoryview]]:
    """Each image, with its extended data."""
    edition = {b"010\0": _images_2005, b"020\0": _images_2011}.get(data[4:8])
    if edition is None and len(data) >= 8:
        raise Fault(
            "not_an_image", "Only the 2005 and 2011 editions of ISO/IEC 19794-4 are read. Export one."
        )
    try:
        yield from (edition or _images_2011)(memoryview(data))
    except (struct.error, IndexError) as error:
        raise Fault("cut_off") from error


def _images_2005(data: memoryview) -> Iterator[tuple[Record, memoryview]]:
    # Where INCITS has its units, ISO has part of a resolution; where it has its depth, a length's top byte.
    header = _FILE_INCITS if data[23] in (1, 2) and data[32] else _FILE_2005
    fingers, units, across, down, depth, compression = header.unpack_from(data)
    resolution = tagged_in_units(across, down, units)
    rest, stated_end = data[header.size :], int.from_bytes(data[8:14])
    # A finger may have several views, so the count of fingers is only the least to expect.
    while fingers > 0 or (rest and len(data) - len(rest) < stated_end):
        length, finger, impression, width, height = _IMAGE_2005.unpack_from(rest)
        if not _IMAGE_2005.size < length <= len(rest):
            yield broken("cut_off" if stated_end > len(data) else "damaged", finger), rest[:0]
            return
        pixels = rest[_IMAGE_2005.size : length]
        image = Embedded(
            pixels, width, height, depth, compression > _RAW_PACKED, resolution, compression == _RAW_PACKED
        )
        yield Record(image.decode, finger, impression), rest[:0]
        rest, fingers = rest[length:], fingers - 1


def _images_2011(data: memoryview) -> Iterator[tuple[Record, memoryview]]:
    count, certified = _FILE_2011.unpack_from(data)
    rest = data[_FILE_2011.size :]
    for _ in range(count):
        length, qualities = _START_2011.unpack_from(rest)
        at = _START_2011.size + qualities * _QUALITY_BLOCK
        if certified:
            at += 1 + rest[at] * _CERTIFICATION_BLOCK
        finger, units, across, down, depth, compression, impression, width, height, size = (
            _IMAGE_2011.unpack_from(rest, at)
        )
        start = at + _IMAGE_2011.size
        end = start + size
        # Two lengths cover the image, so one that is wrong need not lose the images after it.
        if not start < length <= len(rest) or (length < end <= len(rest)):
            length = end
        if length > len(rest) or size == 0:
            yield broken("cut_off" if size else "damaged", finger), rest[:0]
            return
        image = Embedded(
            rest[start : min(end, length)],
            width,
            height,
            depth,
            compression > _RAW_PACKED,
            tagged_in_units(across, down, units),
            compression == _RAW_PACKED,
        )
        yield Record(image.decode, finger, impression), rest[end:length]
        rest = rest[length:]
