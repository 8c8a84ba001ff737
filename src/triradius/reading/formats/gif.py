"""GIF, of which the first frame is read."""

from collections.abc import Iterator

from PIL.GifImagePlugin import GifImageFile

from triradius.reading.pillow import one_record
from triradius.reading.records import Record


def records(data: bytes) -> Iterator[Record]:
    return one_record(GifImageFile, data)
