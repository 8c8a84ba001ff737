"""WebP, of which the first frame is read."""

from collections.abc import Iterator

from PIL.WebPImagePlugin import WebPImageFile

from triradius.reading.faults import Fault
from triradius.reading.pillow import one_record
from triradius.reading.records import Record


def records(data: bytes) -> Iterator[Record]:
    if int.from_bytes(data[4:8], "little") + 8 > len(data):
        raise Fault("cut_off")
    return one_record(WebPImageFile, data)
