"""The resolution of an image, from its tag and its ridges."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Scale:
    """The resolution to work with, and the evidence for it."""

    ppi: float
    #: Image pixels from one ridge to the next; None where no ridges were found.
    spacing: float | None


def find_scale(pixels: np.ndarray, ppi: float | None = None, given: bool = False) -> Scale:
    """Decide an image's resolution. `ppi` is its tag, or the caller's word if `given`."""
    return Scale(ppi or 500, None)
