"""TIFF: one record a page."""

import ctypes
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from PIL import Image
from PIL import TiffImagePlugin as tags
from PIL.TiffImagePlugin import TiffImageFile

from triradius.reading.faults import Fault, check_pages, check_size
from triradius.reading.pillow import Stream, picture, reading_header, without_warnings
from triradius.reading.records import Picture, Record

_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_ORIENTATION, _SHORT = 274, 3
_EXTENTS = ((tags.STRIPOFFSETS, tags.STRIPBYTECOUNTS), (tags.TILEOFFSETS, tags.TILEBYTECOUNTS))

# Pillow turns off libtiff's warnings, but leaves it printing each error that it then raises. On Windows the
# function is out of reach, and a damaged page costs a line on stderr.
with suppress(OSError, AttributeError):
    ctypes.CDLL(Image.core.__file__).TIFFSetErrorHandler(None)


def records(data: bytes) -> Iterator[Record]:
    """Pillow reaches a page only by parsing all before it, so we follow the chain of pages ourselves."""
    order, big = "<" if data.startswith(b"II") else ">", b"+" in data[:4]
    link = struct.Struct(order + ("Q" if big else "I"))
    count = struct.Struct(order + ("Q" if big else "H"))
    #: A page's entry: its tag, its type, how many values it has, and the value.
    entry = struct.Struct(order + ("HH8x8s" if big else "HH4x4s"))
    at, seen = link.size, {0}
    try:
        while (page := link.unpack_from(data, at)[0]) not in seen:
            check_pages(len(seen))
            seen.add(page)
            at = page + count.size + count.unpack_from(data, page)[0] * entry.size
            tag, kind, value = entry.unpack_from(data, page + count.size)
            flags = struct.unpack_from(order + ("H" if kind == _SHORT else "I"), value)[0]
            if at > len(data):
                raise Fault("cut_off")
            if len(seen) == 2 or tag != _SUBFILE_TYPE or not flags & _THUMBNAIL_OR_MASK:
                yield Record(partial(_decode, data, data[: link.size] + link.pack(page)))
    except (struct.error, OverflowError) as error:
        raise Fault("cut_off") from error


class _Page(Stream):
    """A file whose header is replaced by one that names another page as the first."""

    def __init__(self, data: bytes, header: bytes) -> None:
        super().__init__(data)
        self._header = header

    def read(self, size: int | None = -1, /) -> bytes:
        start = self.tell()
        chunk = super().read(size)
        replaced = self._header[start : start + len(chunk)]
        return replaced + chunk[len(replaced) :] if replaced else chunk


def _decode(data: bytes, file_header: bytes) -> Picture:
    stream = _Page(data, file_header)
    with reading_header(stream):
        image = TiffImageFile(stream)
    check_size(*image.size)
    header = image.tag_v2
    if tags.TILEWIDTH in header:
        check_size(header[tags.TILEWIDTH], header[tags.TILELENGTH])
    for offsets, counts in _EXTENTS:
        if any(sum(span) > len(data) for span in zip(header.get(offsets, ()), header.get(counts, ()))):  # noqa: B905
            raise Fault("cut_off")
    sideways = header.get(_ORIENTATION) in (5, 6, 7, 8)
    with without_warnings():
        raster, resolution = picture(image)
    return Picture(raster, resolution[::-1] if resolution and sideways else resolution)
