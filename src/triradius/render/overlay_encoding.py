"""A picture as the bytes of a file.

Compressing a PNG in full colour takes longer than finding the marks. But a picture holds only greys and
four colours that fade into them, and with a palette it is smaller even without compression.
"""

import io
from functools import cache

import cv2
import numpy as np
from PIL import Image

from triradius.render.overlay import BLUE, GREEN, VERMILION, YELLOW

SUFFIXES = (".png", ".jpg", ".jpeg")
_GREYS = 64
#: A picture of up to this many pixels, as that of one print is, is not worth the time to compress.
_STORED = 500_000


def encode(picture: np.ndarray, suffix: str = ".png") -> bytes:
    """An RGB picture as a file with one of `SUFFIXES`."""
    if suffix.lower() != ".png":
        return cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
    file = io.BytesIO()
    with_palette(picture).save(file, "PNG", compress_level=int(picture.size > 3 * _STORED))
    return file.getvalue()


def with_palette(picture: np.ndarray) -> Image.Image:
    """An RGB picture in the nearest colours of the palette."""
    palette, nearest = _palette()
    red, green, blue = cv2.split(picture)
    coloured = np.flatnonzero(red != blue)
    levels = [plane.ravel()[coloured].astype(np.uint16) >> 4 for plane in (red, green, blue)]
    indices = red // 4
    indices.ravel()[coloured] = nearest[levels[0] << 8 | levels[1] << 4 | levels[2]]
    image = Image.fromarray(indices)
    image.putpalette(palette.tobytes())
    return image


@cache
def _palette() -> tuple[np.ndarray, np.ndarray]:
    """The colours, and the index of the nearest for each red, green and blue of four bits."""
    greys = np.linspace(0, 255, _GREYS).repeat(3).reshape(-1, 3)
    colours = np.array([BLUE, GREEN, VERMILION, YELLOW])[:, :3]
    shares, behind = np.arange(1, 7)[:, None, None, None] / 7, np.linspace(40, 255, 7)[:, None, None]
    palette = np.vstack([greys, colours, (shares * colours + (1 - shares) * behind).reshape(-1, 3)])
    cube = np.indices((16, 16, 16)).reshape(3, -1).T * 16 + 7.5
    nearest = ((palette**2).sum(1) - 2 * cube @ palette.T).argmin(1)
    return np.rint(palette).astype(np.uint8), nearest.astype(np.uint8)
