"""The ridge flow, followed through creases, smudges and card lines.

`ridge_field` reports what the pixels say, for a network to weigh. Here each cell keeps the strength of
every direction, and then favours the one that its neighbours share: a crease across the ridges loses.
Directions are complex numbers, exp(2iθ). Stored models with `blocks` features depend on this result.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from triradius.ridges.foreground import find_foreground, find_ridged
from triradius.ridges.orientation import CELL, RidgeField, cell_size
from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI, resample

_COUNT = 16
_DIRECTIONS = np.exp(2j * np.pi * np.arange(_COUNT) / _COUNT).astype(np.complex64)
_CELL = CELL * WORKING_PPI // STANDARD_PPI
#: The filters' centre, and their widths across and along the ridges, in cycles a working pixel.
_FREQUENCY, _ACROSS, _ALONG = 0.205, 0.055, 0.033
#: For each round of agreement: how far neighbours reach, in cells, and how much they count.
_BROAD_ROUNDS = ((4.5, 3.0), (4.5, 3.0), (3.0, 3.0))
_FINE_ROUNDS = ((2.0, 2.5), (1.3, 2.0), (1.0, 1.7))


@dataclass(frozen=True, slots=True, eq=False)
class RidgeFlow:
    """A print's ridges on a grid of cells, each array being (rows, columns).

    A direction's length is the share of the cell's contrast that lies in ridges running that way.
    """

    #: Directions that agree over about ten ridges: proof against damage, but blind to a tiny loop.
    broad: np.ndarray
    #: Directions that follow tight bends too.
    fine: np.ndarray
    #: Whether each cell shows ridges, and whether it belongs to the print, smudged or not.
    ridged: np.ndarray
    foreground: np.ndarray
    #: The grid, with the directions as they were before any agreement.
    field: RidgeField


def ridge_flow(pixels: np.ndarray, ppi: float) -> RidgeFlow:
    """The flow of an 8-bit grey image. Ink may be dark or light."""
    wave, contrast = even_contrast(resample(pixels, ppi, WORKING_PPI), 5)
    power = _power(wave)
    power /= power.sum(0) + 0.15
    first = _combine(power)
    broad = _agree(power, first, _BROAD_ROUNDS)
    ridged = find_ridged(np.abs(smooth(broad, 1)), cv2.resize(contrast, broad.shape[::-1]))
    return RidgeFlow(
        broad,
        _agree(power, broad, _FINE_ROUNDS),
        ridged,
        find_foreground(ridged),
        RidgeField(np.stack([first.real, first.imag]), cell_size(ppi)),
    )


def even_contrast(pixels: np.ndarray, spacing: int) -> tuple[np.ndarray, np.ndarray]:
    """The image as a wave about zero, as strong in faint ridges as in bold ones, and its former contrast.

    `spacing` is about that of the ridges, and odd.
    """
    image = pixels.astype(np.float32)
    band = image - cv2.blur(image, (spacing, spacing))
    contrast = cv2.blur(np.abs(band), (spacing + 2, spacing + 2))
    return band / (contrast + 1.5), contrast


def unit(directions: np.ndarray) -> np.ndarray:
    """Directions brought towards length 1, so that faint ridges count nearly as much as clear ones."""
    return directions / (np.abs(directions) + 0.15)


def smooth(directions: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur of complex numbers, with zeros beyond the edge."""
    pairs = np.ascontiguousarray(directions, np.complex64)[..., None].view(np.float32)
    return cv2.GaussianBlur(pairs, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT).view(np.complex64)[..., 0]


def _agree(power: np.ndarray, directions: np.ndarray, rounds: tuple[tuple[float, float], ...]) -> np.ndarray:
    for reach, weight in rounds:
        around = smooth(unit(directions), reach)
        agreement = (
            _DIRECTIONS.real[:, None, None] * around.real + _DIRECTIONS.imag[:, None, None] * around.imag
        )
        directions = _combine(power * np.exp(weight * (agreement - np.abs(around))))
    return directions


def _combine(power: np.ndarray) -> np.ndarray:
    return np.einsum("k,kij->ij", _DIRECTIONS.real, power) + 1j * np.einsum(
        "k,kij->ij", _DIRECTIONS.imag, power
    )


def _power(wave: np.ndarray) -> np.ndarray:
    """(directions, rows, columns): the squared response of Gabor filters in each cell.

    A filter passes only a small patch of the spectrum. The inverse transform of that patch alone is its
    response on the grid of cells, at a sixteenth of the cost.
    """
    height, width = (32 * ((side + 35) // 32) for side in wave.shape)
    patches, gains = _filters(height, width)
    responses = np.fft.ifft2(np.fft.fft2(wave, (height, width)).ravel()[patches] * gains)
    rows, columns = (max(1, side // _CELL) for side in wave.shape)
    return np.abs(responses[:, :rows, :columns]) ** 2


@lru_cache(maxsize=12)
def _filters(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Each filter's patch, as indices into the flattened spectrum, and its gain there."""
    normal = 1j * np.exp(1j * np.pi * np.arange(_COUNT) / _COUNT)[:, None, None]
    rows, columns = (
        np.rint(side * (_FREQUENCY * part + np.fft.fftfreq(side // _CELL).reshape(shape) / _CELL)).astype(int)
        for side, part, shape in ((height, normal.imag, (-1, 1)), (width, normal.real, (1, -1)))
    )
    frequency = (columns / width).astype(np.complex64) + (1j * rows / height).astype(np.complex64)
    offset = frequency / normal.astype(np.complex64) - _FREQUENCY
    gains = np.exp(-((offset.real / _ACROSS) ** 2 + (offset.imag / _ALONG) ** 2) / 2) / _CELL**2
    to_cell_centres = np.exp(1j * np.pi * (_CELL - 1) * (frequency.real + frequency.imag))
    return rows % height * width + columns % width, gains * to_cell_centres
