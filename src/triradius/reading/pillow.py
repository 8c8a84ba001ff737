"""What the formats that Pillow decodes have in common."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from PIL import Image, ImageFile

from triradius.reading.faults import Fault, check_size
from triradius.reading.pixels import to_grey
from triradius.reading.rasters import Decoded
from triradius.reading.records import Picture, Record
from triradius.reading.resolution import Resolution, tagged

_warnings_lock = threading.RLock()
_ORIENTATION = 0x0112
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Stream(io.BytesIO):
    """A file's bytes, which notice a reader that runs off their end.

    Pillow reports that in many ways, and not at all once a caller has set `LOAD_TRUNCATED_IMAGES`.
    """

    came_short = False
    ran_out = False

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        self.came_short = len(chunk) < (size or 0)
        self.ran_out = self.came_short and not chunk
        return chunk


@contextmanager
def without_warnings() -> Iterator[None]:
    """Pillow warns of odd tags, and may quote them. The filter is process-wide, hence the lock."""
    with _warnings_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")
        yield


@contextmanager
def reading_header(stream: Stream) -> Iterator[None]:
    """Turn whatever Pillow raises on a bad header into a `Fault`."""
    try:
        with without_warnings():
            yield
    except Image.DecompressionBombError as error:
        raise Fault("too_large") from error
    except Exception as error:
        raise Fault("cut_off" if stream.came_short else "damaged") from error


def open_with(plugin: type[ImageFile.ImageFile], data: bytes) -> ImageFile.ImageFile:
    """Read a header with one plugin, which spares importing and trying the others."""
    stream = Stream(data)
    with reading_header(stream):
        return plugin(stream)


def one_record(plugin: type[ImageFile.ImageFile], data: bytes) -> Iterator[Record]:
    yield Record(partial(picture, open_with(plugin, data)))


def picture(image: Image.Image, shared: bool = False) -> Picture:
    """Decode an image of any mode, the way up that a viewer shows it.

    A `shared` image is the caller's, who may have changed it by the time that its colours are asked for.
    """
    image, resolution = upright(image)
    if image.mode in ("1", "F") or image.mode.startswith("I"):
        return Picture(Decoded(to_grey(np.asarray(image))), resolution)
    colour = None
    if _stores_colour(image):
        colour = partial(_rgb, image.copy() if shared else image)
    if image.has_transparency_data:
        image = image.convert("RGBA")
    elif image.mode != "L":
        image = image.getchannel("L") if image.mode == "LAB" else image.convert("L")
    return Picture(Decoded(to_grey(np.asarray(image)), colour), resolution)


def upright(image: Image.Image) -> tuple[Image.Image, Resolution | None]:
    """An image loaded and turned as its EXIF says, with its resolution tag."""
    check_size(*image.size)
    _load(image)
    resolution = tagged(*image.info["dpi"]) if isinstance(image.info.get("dpi"), tuple) else None
    turn = _orientation(image)
    if turn in _UPRIGHT:
        image = image.transpose(_UPRIGHT[turn])
        resolution = resolution[::-1] if resolution and turn >= 5 else resolution
    return image, resolution


def _stores_colour(image: Image.Image) -> bool:
    if image.mode in ("P", "PA"):
        palette = image.getpalette() or []
        return not palette[::3] == palette[1::3] == palette[2::3]
    return image.mode in ("RGB", "RGBA", "RGBX", "CMYK", "YCbCr")


def _rgb(image: Image.Image) -> np.ndarray:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _load(image: Image.Image) -> None:
    stream = getattr(image, "fp", None)
    streamed = any(tile[0] in ("raw", "gif") for tile in getattr(image, "tile", ()))
    try:
        image.load()
    except Exception as error:
        raise Fault("cut_off" if getattr(stream, "ran_out", False) else "damaged") from error
    if streamed and getattr(stream, "ran_out", False):
        raise Fault("cut_off")


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied; Pillow turns a TIFF page itself."""
    if "exif" not in image.info and "xmp" not in image.info:
        return 1
    try:
        with without_warnings():
            return int(image.getexif().get(_ORIENTATION, 1))
    except Exception:  # Viewers show an image with damaged EXIF as it is stored.
        return 1
