"""The ridges as a wave: its direction, its frequency, and the places where it gains a ridge.

A bank of Gabor filters gives the wave's phase in each cell. The slope of the phase is the direction and the
frequency together. Around a minutia the phase winds once, so minutiae need no thinning and no threshold, and
the two false ones at the ends of a gap or a bridge wind opposite ways and cancel. Stored indexes depend on
these results: to change them, add a parameter.
"""

from functools import lru_cache

import cv2
import numpy as np

from triradius.ridges.flow import even_contrast
from triradius.ridges.orientation import CELL
from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI

#: The side of a cell, in working pixels.
WAVE_CELL = CELL * WORKING_PPI // STANDARD_PPI
#: The channels of `ridge_waves`. The first three are to be divided by `STRENGTH`, and `MINUTIAE` by `SEEN`,
#: after any averaging: that way a clear cell counts for more than a smudged one.
DIRECTION, FREQUENCY, STRENGTH, MINUTIAE, SEEN = slice(0, 2), 2, 3, slice(4, 6), 6

_COUNT = 10
#: The filters' centre, and their widths across and along the ridges, in cycles a working pixel.
_CENTRE, _ACROSS, _ALONG = 0.208, 0.055, 0.042
_ANGLES = np.pi * np.arange(_COUNT) / _COUNT
_NORMALS = np.array([-np.sin(_ANGLES), np.cos(_ANGLES)], np.float32)
_DOUBLED = np.array([np.cos(2 * _ANGLES), np.sin(2 * _ANGLES)], np.float32)
#: For each round of agreement on the direction: how far neighbours reach, in cells, and how much they count.
_ROUNDS = ((3.0, 3.0), (1.3, 4.0))
#: A cell begins to be seen at this clarity, and at this share of the print's contrast; fully at twice each.
_CLEAR, _FAINT = 0.17, 0.12


def ridge_waves(working: np.ndarray) -> np.ndarray:
    """(rows, columns, 7) for an 8-bit image at the working resolution. Ink may be dark or light.

    `DIRECTION` is (cos 2θ, sin 2θ); `FREQUENCY` is the log of its ratio to a typical finger's; `MINUTIAE` is
    the density of minutiae, as a vector across the ridges whose sign says which way they open; and `SEEN`
    runs from 0 (paper or a smudge) to 1.
    """
    wave, contrast = even_contrast(working, 5)
    rows, columns = (max(1, side // WAVE_CELL) for side in wave.shape)
    size, phase, carriers = _responses(wave, rows + 1, columns + 1)

    # The responses are at the corners of the cells. Steps of the phase along the cells' edges, in turns:
    across, down = phase[:, :, 1:] - phase[:, :, :-1], phase[:, 1:] - phase[:, :-1]
    across -= np.rint(across)
    down -= np.rint(down)
    winding = across[:, :-1] - across[:, 1:] + down[:, :, 1:] - down[:, :, :-1]
    fx = (across[:, :-1] + across[:, 1:]) / (2 * WAVE_CELL) + carriers[0]
    fy = (down[:, :, :-1] + down[:, :, 1:]) / (2 * WAVE_CELL) + carriers[1]

    power = np.square(size)
    power = power[:, 1:] + power[:, :-1]
    power = power[:, :, 1:] + power[:, :, :-1]
    power /= power.sum(0) + 0.6
    favour, clarity = _agree(power)
    weight, sharp = power * favour, np.square(favour)
    xx, yy, xy = (np.einsum("kij,kij,kij->ij", weight, *pair) for pair in ((fx, fx), (fy, fy), (fx, fy)))
    strength = weight.sum(0)
    squared = (xx + yy + 1e-9) / (strength + 1e-9 / _CENTRE**2)
    minutiae = _mixed(_NORMALS, sharp * winding) / sharp.sum(0)

    contrast = cv2.resize(contrast, (columns, rows))
    usual = np.average(contrast, weights=contrast * (clarity > _CLEAR) + 1e-6) + 1e-6
    seen = (clarity / _CLEAR - 1).clip(0, 1) * (contrast / np.float32(_FAINT * usual) - 1).clip(0, 1)
    frequency = strength * np.log(squared / _CENTRE**2) / 2
    channels = (yy - xx) / squared, -2 * xy / squared, frequency, strength, *minutiae
    return cv2.merge([*(channel * seen for channel in channels), seen])


def blurred(cells: np.ndarray, sigma: float) -> np.ndarray:
    """A Gaussian blur of each channel, with zeros beyond the edge."""
    side = 2 * round(2.5 * sigma) + 1
    return cv2.GaussianBlur(cells, (side, side), sigma, borderType=cv2.BORDER_CONSTANT)


def _mixed(weights: np.ndarray, planes: np.ndarray) -> np.ndarray:
    return (weights @ planes.reshape(len(planes), -1)).reshape(-1, *planes.shape[1:])


def _agree(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How well each filter suits the direction that a cell's neighbours share, and how clear that is."""
    favour = np.ones_like(power)
    for reach, weight in _ROUNDS:
        directions = _mixed(_DOUBLED, power * favour)
        directions /= cv2.magnitude(*directions) + 0.15
        around = np.array([blurred(part, reach) for part in directions])
        favour = np.exp(weight * (_mixed(_DOUBLED.T, around) - cv2.magnitude(*around)))
    return favour, blurred(cv2.magnitude(*_mixed(_DOUBLED, power * favour)), 1.5)


def _responses(wave: np.ndarray, rows: int, columns: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each filter's amplitude and phase at the corners of the cells, and the frequency taken out of it.

    As in `flow.py`, only the patch of the spectrum that a filter passes is transformed back.
    """
    height, width = (_padded(side) for side in wave.shape)
    padded = np.zeros((height, width), np.float32)
    padded[: len(wave), : wave.shape[1]] = wave
    spectrum = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64).ravel()
    patches, gains, carriers = _filters(height, width)
    passed = (spectrum.take(patches) * gains)[..., None].view(np.float32)
    responses = np.array([cv2.idft(patch)[:rows, :columns] for patch in passed])
    real, imaginary = cv2.split(responses.reshape(-1, columns, 2))
    size, phase = cv2.cartToPolar(real, imaginary)
    return size.reshape(_COUNT, rows, -1), phase.reshape(_COUNT, rows, -1) / np.float32(2 * np.pi), carriers


def _padded(side: int) -> int:
    """A length with room for the last cell's far corner, at which transforms are quick."""
    return 2 * WAVE_CELL * cv2.getOptimalDFTSize(side // (2 * WAVE_CELL) + 1)


@lru_cache(maxsize=32)
def _filters(height: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each filter's patch, as indices into the flattened spectrum; its gain there; and its middle."""
    normal_x, normal_y = _NORMALS[..., None, None]
    middle_x, middle_y = np.rint(width * _CENTRE * normal_x), np.rint(height * _CENTRE * normal_y)
    rows, columns = (
        (middle + np.rint(np.fft.fftfreq(side // WAVE_CELL, WAVE_CELL / side)).reshape(shape)).astype(int)
        for middle, side, shape in ((middle_y, height, (-1, 1)), (middle_x, width, (1, -1)))
    )
    fx, fy = (columns / width).astype(np.float32), (rows / height).astype(np.float32)
    across, along = fx * normal_x + fy * normal_y - _CENTRE, fx * normal_y - fy * normal_x
    gains = np.exp(-((across / _ACROSS) ** 2 + (along / _ALONG) ** 2) / 2) / (height * width)
    to_corners = np.exp(-1j * np.pi * fx) * np.exp(-1j * np.pi * fy)
    patches = (rows % height * width + columns % width).astype(np.int32)
    return patches, gains * to_corners, np.array([middle_x / width, middle_y / height], np.float32)
