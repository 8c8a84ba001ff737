"""JPEG 2000, boxed (.jp2) or as a bare codestream (.j2k)."""

import struct
from collections.abc import Iterator
from functools import partial

from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from triradius.reading.faults import Fault, check_size
from triradius.reading.pillow import open_with, picture
from triradius.reading.records import Record

_START_OF_CODESTREAM = b"\xff\x4f\xff\x51"
_END_OF_CODESTREAM = b"\xff\xd9"
_SIZES = struct.Struct(">8x6I")
#: OpenJPEG sets aside some kilobytes for each tile before it reads any.
_MAX_TILES = 10_000


def records(data: bytes) -> Iterator[Record]:
    start = data.find(_START_OF_CODESTREAM)
    if start < 0 or data.rfind(_END_OF_CODESTREAM, start + _SIZES.size) < 0:
        raise Fault("cut_off")
    # The decoder goes by the codestream's size, whatever the boxes around it say.
    right, bottom, left, top, tile_width, tile_height = _SIZES.unpack_from(data, start)
    check_size(right - left, bottom - top)
    if right * bottom > _MAX_TILES * tile_width * tile_height:
        raise Fault("damaged")
    yield Record(partial(picture, open_with(Jpeg2KImageFile, data)))
