"""The checks that an image must pass before any network sees it."""

from triradius.decision.refusals import Refusal
from triradius.reading.prints import Print
from triradius.ridges.scale import Scale, find_scale


def screen(image: Print) -> Scale:
    """The scale of a print; raises `Refusal` where the pixels or the record show that there is none."""
    if image.finger in (13, 14, 15):
        raise Refusal("several_fingers")
    if min(image.pixels.shape) < 48:
        raise Refusal("too_small")
    if image.pixels.min() == image.pixels.max():
        raise Refusal("blank")
    return find_scale(image.pixels, image.ppi, image.ppi_given)
