"""TIFF: one record a page."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from PIL import TiffImagePlugin as tags
from PIL.TiffImagePlugin import TiffImageFile

from triradius.reading.faults import Fault, check_size
from triradius.reading.pillow import Stream, picture, reading_header
from triradius.reading.quiet import quiet
from triradius.reading.records import Picture, Record, broken

_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101
_ORIENTATION = 274
_EXTENTS = ((tags.STRIPOFFSETS, tags.STRIPBYTECOUNTS), (tags.TILEOFFSETS, tags.TILEBYTECOUNTS))
_MOST_BAD_PAGES = 3


def records(data: bytes) -> Iterator[Record]:
    stream = Stream(data)
    with reading_header(stream):
        image = TiffImageFile(stream)
    bad_pages = 0
    for page in count():
        try:
            with reading_header(stream):
                image.seek(page)
        except Fault as fault:
            if isinstance(fault.__cause__, EOFError):
                return
            yield broken(fault.reason)
            bad_pages += 1
            if fault.reason == "cut_off" or bad_pages == _MOST_BAD_PAGES:
                return
        else:
            bad_pages = 0
            if page == 0 or not image.tag_v2.get(_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
                yield Record(partial(_decode, image, len(data)))


def _decode(image: TiffImageFile, file_size: int) -> Picture:
    """The page that `image` is at."""
    check_size(*image.size)
    header = image.tag_v2
    if tags.TILEWIDTH in header:
        check_size(header[tags.TILEWIDTH], header[tags.TILELENGTH])
    for offsets, counts in _EXTENTS:
        if any(sum(span) > file_size for span in zip(header.get(offsets, ()), header.get(counts, ()))):  # noqa: B905
            raise Fault("cut_off")
    sideways = header.get(_ORIENTATION) in (5, 6, 7, 8)
    if header.get(tags.RESOLUTION_UNIT) == 1:  # Pillow would keep an earlier page's.
        image.info.pop("dpi", None)
    with quiet():
        raster, resolution = picture(image, shared=True)
    return Picture(raster, resolution[::-1] if resolution and sideways else resolution)
