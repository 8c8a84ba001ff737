"""The orientation field: which way the ridges run, and how surely."""

from dataclasses import dataclass

import cv2
import numpy as np

from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI, resample

#: The side of a field's cell, in pixels at 500 ppi.
CELL = 8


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


def ridge_field(pixels: np.ndarray, ppi: float) -> RidgeField:
    """The orientation field of an 8-bit grey image. Ink may be dark or light."""
    image = resample(pixels, ppi, WORKING_PPI).astype(np.float32)
    band = image - cv2.blur(image, (5, 5))
    band /= cv2.blur(np.abs(band), (7, 7)) + 1.5
    gx, gy = cv2.Scharr(band, -1, 1, 0, scale=1 / 32), cv2.Scharr(band, -1, 0, 1, scale=1 / 32)
    size = max(1, image.shape[1] // 4), max(1, image.shape[0] // 4)
    xx, yy, xy = (cv2.resize(p, size, interpolation=cv2.INTER_AREA) for p in (gx * gx, gy * gy, gx * gy))
    return RidgeField(np.stack([yy - xx, -2 * xy]) / (xx + yy + 0.05), CELL * ppi / STANDARD_PPI)
