"""For the `sex` recipe: measures of a print's skin, followed by a window on its ridges, in one vector."""

import cv2
import numpy as np

from triradius.model.features import Features
from triradius.papers.sex.fingertip import Accepts, fingertip
from triradius.papers.sex.skin import find_outline, measure_skin
from triradius.reading.prints import Print

#: The side of the window, in reduced pixels.
WINDOW = 96
#: The ridge spacing, in pixels, that the measures are made for.
_SPACING = 3.2


def extract(image: Print, reduction: int = 1, accepts: Accepts | None = None) -> Features:
    """(measures + WINDOW², ), of the image made `reduction` times smaller."""
    return Features(describe(fingertip(image, accepts).pixels, reduction), None)


def reduction_for(spacing: float) -> int:
    """The reduction for a sensor whose typical ridge spacing is this."""
    return max(1, round(spacing / _SPACING))


def describe(pixels: np.ndarray, reduction: int) -> np.ndarray:
    if reduction > 1:
        pixels = cv2.resize(pixels, None, fx=1 / reduction, fy=1 / reduction, interpolation=cv2.INTER_AREA)
    ink = 1 - pixels.astype(np.float32) / 255
    outline = find_outline(ink)
    window = _window(ink, outline)
    return np.concatenate([measure_skin(pixels, outline), window.ravel()], dtype=np.float32)


def _window(ink: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """The ink around the middle of the print. Dirt on the sensor tells of the session, so it is wiped."""
    moments = cv2.moments(outline, True)
    middle = moments["m01"] / moments["m00"], moments["m10"] / moments["m00"]
    ink = ink * cv2.dilate(outline, np.ones((5, 5), np.uint8))
    short = [max(0, WINDOW - side) for side in ink.shape]
    ink = np.pad(ink, [(gap // 2, gap - gap // 2) for gap in short])
    top, left = (
        min(max(round(at) - WINDOW // 2, 0), side - WINDOW)
        for at, side in zip(middle, ink.shape, strict=True)
    )
    return ink[top : top + WINDOW, left : left + WINDOW]
