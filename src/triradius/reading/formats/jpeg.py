"""JPEG."""

from collections.abc import Iterator
from functools import partial

from PIL.JpegImagePlugin import JpegImageFile

from triradius.reading.faults import Fault
from triradius.reading.pillow import open_with, picture
from triradius.reading.records import Record

_END_OF_IMAGE = b"\xff\xd9"


def records(data: bytes) -> Iterator[Record]:
    image = open_with(JpegImageFile, data)
    # Pillow stops at the first scan, past any thumbnail and its own end marker.
    if image.fp is None or data.rfind(_END_OF_IMAGE, image.fp.tell()) < 0:
        raise Fault("cut_off")
    image.draft("L", None)  # Of a colour image, decode only the brightness.
    yield Record(partial(picture, image))
