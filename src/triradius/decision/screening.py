"""The checks that an image must pass before any network sees it."""

import cv2
import numpy as np

from triradius.decision.refusals import Reason, Refusal, RefusalLimits
from triradius.fingers import shows_several
from triradius.reading.prints import Print
from triradius.ridges.scale import Scale, find_scale

_USUAL = RefusalLimits()


def screen(image: Print, limits: RefusalLimits = _USUAL, reduced: bool = False) -> Scale:
    """The scale of a print; raises `Refusal` where the pixels or the record show that there is none.

    If `reduced`, the ridges are measured on the image's own halvings, which a WSQ file decodes far sooner.
    """
    rows, columns = image.shape
    if shows_several(image.finger):
        raise Refusal(Reason.several_fingers)
    if min(rows, columns) < limits.least_pixels:
        raise Refusal(Reason.too_small)
    scale = find_scale(image if reduced else image.pixels, image.ppi, image.ppi_given)
    if scale.spacing is None and _is_blank(image.pixels, limits):
        raise Refusal(Reason.blank)
    if min(rows, columns) < limits.least_inches * scale.ppi:
        raise Refusal(Reason.too_small, scale.ppi)
    if rows * columns > limits.most_square_inches * scale.ppi**2:
        raise Refusal(Reason.not_a_fingerprint, scale.ppi)
    return scale


def _is_blank(pixels: np.ndarray, limits: RefusalLimits) -> bool:
    """Whether there is nothing but paper, evenly lit or not, and a sensor's noise."""
    smooth = cv2.blur(pixels, (3, 3))
    detail = cv2.blur(cv2.absdiff(smooth, cv2.blur(smooth, (15, 15))), (9, 9))
    return bool(detail.max() < limits.blank_contrast / 2) and float(pixels.std()) < limits.blank_spread
