"""The orientation field of the whole image, for a network that finds the pattern by itself."""

import numpy as np

from triradius.decision.screening import screen
from triradius.model.features import Features
from triradius.reading.prints import Print
from triradius.ridges.orientation import ridge_field

#: Fields are padded, below and to the right, to at least this many cells and to a multiple of `_STRIDE`.
LEAST_CELLS = 64
_STRIDE = 8


def extract(image: Print) -> Features:
    """(2, rows, columns), at the size that the image gives."""
    scale = screen(image)
    field = ridge_field(image.pixels, scale.ridge_ppi)
    return Features(padded(field.vectors), scale.ppi, field.step)


def padded(vectors: np.ndarray) -> np.ndarray:
    """A field at a size that the network takes."""
    _, rows, columns = vectors.shape
    shape = 2, *(max(LEAST_CELLS, -(-length // _STRIDE) * _STRIDE) for length in (rows, columns))
    if shape == vectors.shape:
        return vectors
    field = np.zeros(shape, np.float32)
    field[:, :rows, :columns] = vectors
    return field
