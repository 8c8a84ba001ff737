"""PNG. Plain 8-bit grey, which is what scanners write, has a short path; Pillow reads the rest."""

import struct
from collections.abc import Iterator
from functools import partial

import cv2
import deflate
import numpy as np

from triradius.reading.faults import Fault, check_size
from triradius.reading.rasters import Decoded
from triradius.reading.records import Picture, Record
from triradius.reading.resolution import CM_PER_INCH, tagged

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHUNK_START = struct.Struct(">I4s")
#: IHDR after the size: eight bits, grey, and the default compression and filters without interlacing.
_PLAIN_GREY = bytes((8, 0, 0, 0, 0))
_LAST_FILTER = 4


def records(data: bytes) -> Iterator[Record]:
    yield Record(partial(_decode, data))


def _decode(data: bytes) -> Picture:
    chunks, compressed = _chunks(data)
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    check_size(width, height)
    if chunks[b"IHDR"][8:] != _PLAIN_GREY or b"tRNS" in chunks or b"eXIf" in chunks:
        from PIL.PngImagePlugin import PngImageFile

        from triradius.reading.pillow import open_with, picture

        return picture(open_with(PngImageFile, data))
    resolution = None
    if chunks.get(b"pHYs", b"")[8:] == b"\1":  # Pixels a metre, rather than only an aspect ratio.
        across, down = struct.unpack_from(">II", chunks[b"pHYs"])
        resolution = tagged(across, down, CM_PER_INCH / 100)
    # libdeflate inflates a print in under half the time of zlib, which Pillow and OpenCV use.
    inflated = deflate.zlib_decompress(compressed, height * (1 + width))
    rows = np.frombuffer(inflated, np.uint8).reshape(height, 1 + width)
    last_filter = rows[:, 0].max()
    if last_filter > _LAST_FILTER:
        raise Fault("damaged")
    return Picture(
        Decoded(_unfilter(chunks[b"IHDR"], inflated) if last_filter else rows[:, 1:].copy()), resolution
    )


def _chunks(data: bytes) -> tuple[dict[bytes, memoryview], bytes]:
    """The chunks by type, and the image's compressed data. Pillow would not check the latter's checksums."""
    view, start = memoryview(data), len(_SIGNATURE)
    chunks: dict[bytes, memoryview] = {}
    compressed: list[memoryview] = []
    if not _SIGNATURE.startswith(data[:start]):
        raise Fault("damaged")
    while start + _CHUNK_START.size <= len(data):
        length, kind = _CHUNK_START.unpack_from(data, start)
        end = start + _CHUNK_START.size + length
        if kind == b"IEND":
            return chunks, b"".join(compressed)
        if end + 4 > len(data):
            break
        if kind.isupper() and deflate.crc32(view[start + 4 : end]) != int.from_bytes(view[end : end + 4]):
            raise Fault("damaged")
        if kind == b"IDAT":
            compressed.append(view[end - length : end])
        elif kind.isalpha():
            chunks.setdefault(kind, view[end - length : end])
        else:
            raise Fault("damaged")
        start = end + 4
    raise Fault("damaged" if data.endswith(_chunk(b"IEND", b"")) else "cut_off")


def _unfilter(header: memoryview, rows: bytearray) -> np.ndarray:
    """Have libpng undo the row filters, by handing it the rows as an uncompressed PNG."""
    parts = (b"IHDR", header), (b"IDAT", deflate.zlib_compress(rows, 0)), (b"IEND", b"")
    stored = b"".join([_SIGNATURE, *(_chunk(*part) for part in parts)])
    pixels = cv2.imdecode(np.frombuffer(stored, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise Fault("damaged")
    return pixels


def _chunk(kind: bytes, body: bytes | memoryview) -> bytes:
    checksum = deflate.crc32(body, deflate.crc32(kind))
    return b"".join((_CHUNK_START.pack(len(body), kind), body, checksum.to_bytes(4)))
