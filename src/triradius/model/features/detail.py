"""The single ridges around a pattern's centre, for a second opinion where the field leaves doubt."""

from cmath import rect

import cv2
import numpy as np

from triradius.ridges.enhancement import ridge_wave
from triradius.ridges.orientation import CELL_PIXELS

#: The network sees a square of `SIDE` points, `PITCH` working pixels apart: about 20 ridges across.
SIDE, PITCH = 72, 1.3
#: The square's middle lies this many cells below the centre, towards a small loop's delta.
BELOW = 7


def extract(working: np.ndarray, x: float, y: float, angle: float) -> np.ndarray:
    """(1, SIDE, SIDE), for a print at the working resolution and its pose in cells."""
    patch, inside = upright_patch(working, x, y, angle, round(SIDE * PITCH))
    wave = ridge_wave(patch) * inside
    return cv2.resize(wave, (SIDE, SIDE), interpolation=cv2.INTER_LINEAR)[None]


def upright_patch(
    working: np.ndarray, x: float, y: float, angle: float, side: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels around a pose, and 1 for each of them that lies within the image."""
    right = rect(1, angle)
    middle = (complex(x + 0.5, y + 0.5) + 1j * right * BELOW) * CELL_PIXELS - (0.5 + 0.5j)
    corner = middle - right * (1 + 1j) * (side - 1) / 2
    backwards = np.array([[right.real, -right.imag, corner.real], [right.imag, right.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(working, backwards, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return patch, cv2.warpAffine(np.ones_like(working), backwards, (side, side), flags=flags)
