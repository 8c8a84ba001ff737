"""The orientation field of the whole image, for a network that finds the pattern by itself."""

from triradius.decision.screening import screen
from triradius.model.features import Features
from triradius.reading.prints import Print
from triradius.ridges.orientation import ridge_field


def extract(image: Print) -> Features:
    """(2, rows, columns), at the size that the image gives."""
    ppi = screen(image).ppi
    return Features(ridge_field(image.pixels, ppi).vectors, ppi)
