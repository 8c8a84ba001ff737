"""Windows bitmaps."""

from collections.abc import Iterator

from PIL.BmpImagePlugin import BmpImageFile

from triradius.reading.pillow import one_record
from triradius.reading.records import Record


def records(data: bytes) -> Iterator[Record]:
    return one_record(BmpImageFile, data)
