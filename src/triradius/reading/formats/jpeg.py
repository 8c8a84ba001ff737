"""JPEG."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile

from triradius.reading.faults import Fault
from triradius.reading.pillow import open_with, picture, upright
from triradius.reading.rasters import Decoded
from triradius.reading.records import Picture, Record

_END_OF_IMAGE = b"\xff\xd9"
_LOSSLESS = re.compile(rb"\xff\xc3\0[\x0b\x11]\x08")
#: NIST's tools number a lossless file's Huffman tables from 16, where the standard does from 0.
_NBIS_TABLE = re.compile(rb"(?s)(?<=\xff\xc4..)[\x10-\x13]")


def records(data: bytes) -> Iterator[Record]:
    image = open_with(JpegImageFile, data)
    # Pillow stops at the first scan, past any thumbnail and its own end marker.
    if image.fp is None or data.rfind(_END_OF_IMAGE, image.fp.tell()) < 0:
        raise Fault("cut_off")
    if _LOSSLESS.search(data, 0, image.fp.tell()):
        data = _NBIS_TABLE.sub(lambda table: bytes([table[0][0] & 0x0F]), data)
        yield Record(lambda: picture(open_with(JpegImageFile, data)))
    else:
        yield Record(partial(_decode, image, data))


def _decode(image: ImageFile, data: bytes) -> Picture:
    if image.mode != "RGB":
        return picture(image)
    image.draft("L", None)  # The brightness alone decodes in half the time.
    grey, resolution = picture(image)
    return Picture(Decoded(grey.halved(0), partial(_colour, data)), resolution)


def _colour(data: bytes) -> np.ndarray:
    return np.asarray(upright(open_with(JpegImageFile, data))[0])
