"""The orientation field of the whole image, for a network that finds the pattern by itself."""

import numpy as np

from triradius.decision.refusals import RefusalLimits
from triradius.decision.screening import screen
from triradius.model.features import Features
from triradius.reading.prints import Print
from triradius.ridges.orientation import cell_size, ridge_field
from triradius.ridges.resampling import WORKING_PPI, halvings, resample
from triradius.ridges.scale import Scale

#: Fields are padded, below and to the right, to at least this many cells and to a multiple of `_STRIDE`.
LEAST_CELLS = 64
_STRIDE = 8


def extract(image: Print, reduced: bool = False, limits: RefusalLimits | None = None) -> Features:
    """(2, rows, columns), at the size that the image gives. If `reduced`, only its halvings are read."""
    scale = screen(image, limits or RefusalLimits(), reduced)
    return at_scale(image, scale, reduced)


def at_scale(image: Print, scale: Scale, reduced: bool = True) -> Features:
    ppi = scale.ridge_ppi
    working = working_image(image, ppi) if reduced else resample(image.pixels, ppi, WORKING_PPI)
    return Features(
        padded(ridge_field(working, WORKING_PPI).vectors), scale.ppi, cell_size(ppi), scale, working
    )


def working_image(image: Print, ppi: float) -> np.ndarray:
    """A print of `ppi` at the working resolution, without decoding more of it than that needs."""
    times = halvings(ppi)
    return resample(image.halved(times), ppi / 2**times, WORKING_PPI)


def padded(vectors: np.ndarray) -> np.ndarray:
    """A field at a size that the network takes."""
    _, rows, columns = vectors.shape
    shape = 2, *(max(LEAST_CELLS, -(-length // _STRIDE) * _STRIDE) for length in (rows, columns))
    if shape == vectors.shape:
        return vectors
    field = np.zeros(shape, np.float32)
    field[:, :rows, :columns] = vectors
    return field
