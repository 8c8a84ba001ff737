"""The orientation field: which way the ridges run, and how surely."""

from dataclasses import dataclass

import cv2
import numpy as np

from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI, halve, resample

#: The side of a field's cell, in pixels at 500 ppi.
CELL = 8
#: The same at the working resolution.
CELL_PIXELS = CELL * WORKING_PPI // STANDARD_PPI
#: Contrast, in grey levels, and gradient energy below which a direction fades to nothing.
_FAINTEST = 0.7
_WEAKEST = 0.15
#: Contrast is held in quarters of a grey level, and a Scharr filter gives 32 times the gradient.
_GAIN = 4 / 32
#: The weight of a gradient's square at each contrast.
_WEIGHTS = np.square(_GAIN / (np.arange(256, dtype=np.uint8) + np.float32(_FAINTEST * 4)))


@dataclass(frozen=True, slots=True, eq=False)
class RidgeField:
    """Ridge orientation on a grid of square cells."""

    #: (2, rows, columns): (cos 2θ, sin 2θ), with a length from 0 (no direction) to 1 (clean ridges).
    vectors: np.ndarray
    #: Image pixels to a cell.
    step: float

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Points (x, y) in cells, as points in the image."""
        return (np.asarray(points) + 0.5) * self.step - 0.5

    def to_cells(self, points: np.ndarray) -> np.ndarray:
        """Points (x, y) in the image, as points in cells."""
        return (np.asarray(points) + 0.5) / self.step - 0.5


def cell_size(ppi: float) -> float:
    """The side of a field's cell, in the pixels of an image at `ppi`."""
    return CELL * ppi / STANDARD_PPI


def ridge_field(pixels: np.ndarray, ppi: float) -> RidgeField:
    """The orientation field of an 8-bit grey image. Ink may be dark or light, and strong or faint."""
    image = resample(pixels, ppi, WORKING_PPI)
    band = cv2.subtract(image, cv2.blur(image, (5, 5)), dtype=cv2.CV_32F)
    # Evening the contrast lets faint ridges count as much as the creases and card lines that cross them.
    contrast = cv2.blur(halve(cv2.convertScaleAbs(band, alpha=4)), (3, 3))
    weight = cv2.LUT(contrast, _WEIGHTS)
    gx, gy = cv2.Scharr(band, -1, 1, 0), cv2.Scharr(band, -1, 0, 1)
    # Arrays are used again as soon as they are free: this keeps the work within the processor's cache.
    products = np.multiply(gx, gy, band), np.square(gx, gx), np.square(gy, gy)
    xy, xx, yy = (halve(halve(product) * weight) for product in products)
    return RidgeField(np.array([yy - xx, -2 * xy]) / (xx + yy + _WEAKEST), cell_size(ppi))
