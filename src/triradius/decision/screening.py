"""The checks that an image must pass before any network sees it."""

import cv2
import numpy as np

from triradius.decision.refusals import Refusal
from triradius.reading.prints import Print
from triradius.ridges.scale import Scale, find_scale

#: The positions of slaps, and of both thumbs together.
_SEVERAL_FINGERS = (13, 14, 15)
#: The shortest side that can show a pattern.
_LEAST_PIXELS = 40
_LEAST_INCHES = 0.2
#: The largest page to search for a print: A3 and its margins.
_MOST_SQUARE_INCHES = 250
#: An image whose every patch is within this many grey levels of its neighbours is blank.
_BLANK_CONTRAST = 6


def screen(image: Print) -> Scale:
    """The scale of a print; raises `Refusal` where the pixels or the record show that there is none."""
    pixels = image.pixels
    if image.finger in _SEVERAL_FINGERS:
        raise Refusal("several_fingers")
    if min(pixels.shape) < _LEAST_PIXELS:
        raise Refusal("too_small")
    scale = find_scale(pixels, image.ppi, image.ppi_given)
    if scale.spacing is None and _is_blank(pixels):
        raise Refusal("blank")
    if min(pixels.shape) < _LEAST_INCHES * scale.ppi:
        raise Refusal("too_small", scale.ppi)
    if pixels.size > _MOST_SQUARE_INCHES * scale.ppi**2:
        raise Refusal("not_a_fingerprint", scale.ppi)
    return scale


def _is_blank(pixels: np.ndarray) -> bool:
    """Whether there is nothing but paper, evenly lit or not, and a sensor's noise."""
    smooth = cv2.blur(pixels, (3, 3))
    detail = cv2.absdiff(smooth, cv2.blur(smooth, (15, 15)))
    return bool(cv2.blur(detail, (9, 9)).max() < _BLANK_CONTRAST / 2) and float(pixels.std()) < 20
