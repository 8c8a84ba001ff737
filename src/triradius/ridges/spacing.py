"""How far apart the ridges are, from the spectra of small patches."""

from bisect import bisect
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from math import log2
from typing import NamedTuple

import cv2
import numpy as np

from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI, Pyramid, halved, resample

#: The median distance between an adult's ridges, in pixels at 500 ppi.
TYPICAL_SPACING = 9.6

_PATCH = 32
#: The periods, in pixels, that a patch measures well. Each halving of the image reaches twice as far.
_SHORTEST, _LONGEST = 2.6, 8.0
_HALVINGS = 2
#: A longer period is no ridge at any resolution that we take, but the edge of a print on a page can show one.
_COARSEST = 28.0
#: The share of a patch's power that its peak must hold for the patch to count as ridges.
_PEAKED = 0.2
#: Patches cleaner than this weigh the same, or the fine, clean ridges of the fingertip would decide.
_CLEAN = 0.5
#: The weight of patches at the expected spacing that ends the search.
_CONVINCING = 0.09
#: Power below that of a wave of about one grey level is noise.
_NOISE_POWER = 600.0
_PATCHES_AT_ONCE = 512
#: The side, in inches, of the square that holds a pattern.
_SURROUNDINGS = 0.8


class _Patch(NamedTuple):
    period: float
    #: From 0 (hardly ridges) to 1 (clean ones).
    purity: float
    #: The purity, scaled so that each level has the same say, however many patches cover it.
    weight: float


def ridge_spacing(pixels: np.ndarray | Pyramid, expected: float) -> float | None:
    """The typical distance between ridges in pixels, from 2.6 to 28; None where nothing repeats.

    Clear ridges of about the `expected` spacing end the search early.
    """
    first = min(max(round(log2(expected / 4.6)), 0), _HALVINGS)
    patches = _measure(pixels, first)
    agreeing = sum(patch.weight for patch in patches if 0.65 < patch.period / expected < 1.45)
    if agreeing < max(_CONVINCING, sum(patch.weight for patch in patches) * 0.6):
        for level in sorted({*range(_HALVINGS + 1)} - {first}):
            patches += _measure(pixels, level)
    if not patches:
        return None
    patches.sort()
    running = list(accumulate(patch.weight for patch in patches))
    near = _near(patches, patches[bisect(running, running[-1] / 2)].period)
    return sum(patch.period * patch.weight for patch in near) / sum(patch.weight for patch in near)


def ridged_share(pixels: np.ndarray, x: float, y: float, ppi: float) -> float:
    """How much of the skin around (x, y) shows clean ridges of the spacing that is typical at `ppi`.

    About 0.6 for a print, and under 0.05 for most photographs.
    """
    side = round(_SURROUNDINGS * ppi)
    top, left = (
        max(0, min(round(at - side / 2), end - side)) for at, end in zip((y, x), pixels.shape, strict=True)
    )
    square = resample(pixels[top : top + side, left : left + side], ppi, WORKING_PPI)
    # The blur takes out grain and dithering, which would drown faint ridges.
    patches = _measure(cv2.GaussianBlur(square, (0, 0), 0.7), 0)
    return sum(patch.weight for patch in _near(patches, TYPICAL_SPACING * WORKING_PPI / STANDARD_PPI))


def _near(patches: list[_Patch], period: float) -> list[_Patch]:
    return [patch for patch in patches if 0.65 < patch.period / period < 1.55]


def _measure(image: np.ndarray | Pyramid, level: int) -> list[_Patch]:
    """The patches that hold ridges after `level` halvings, with their periods in the image's own pixels."""
    if min(image.shape) >> level < _PATCH:
        return []
    pixels = halved(image, level)
    rows, columns = (_patch_lines(length) for length in pixels.shape)
    at_once = max(1, _PATCHES_AT_ONCE * _PATCH // len(columns)) * _PATCH
    count = len(rows) * len(columns) / _PATCH**2
    factor = 2**level
    lowest = max(1 / _LONGEST, factor / _COARSEST)
    return [
        _Patch(factor / frequency, purity, purity / count)
        for start in range(0, len(rows), at_once)
        for frequency, share in _peaks(pixels[rows[start : start + at_once]].take(columns, 1))
        if lowest <= frequency <= 1 / _SHORTEST
        and (purity := (min(share, _CLEAN) - _PEAKED) / (_CLEAN - _PEAKED)) > 0
    ]


@lru_cache(maxsize=64)
def _patch_lines(length: int) -> np.ndarray:
    """The rows or columns that the patches cover along one side: at least four patches, evenly spread."""
    count = max(4, length // 72)
    starts = ((np.arange(count) + 0.5) * ((length - _PATCH) / count)).astype(int)
    return (starts[:, None] + np.arange(_PATCH)).ravel()


def _peaks(mosaic: np.ndarray) -> Iterator[tuple[float, float]]:
    """For each patch of a mosaic: the frequency of its strongest wave, and that wave's share of the power."""
    across, down, radius, neighbours = _spectrum_tables()
    patches = mosaic.reshape(len(mosaic) // _PATCH, _PATCH, -1, _PATCH).swapaxes(1, 2)
    # Stacks of small products: one large product would wake every thread of the BLAS, at a loss.
    spectra = down @ (patches.astype(np.float32, order="C") @ across).view(np.complex64)
    # Weighting by frequency keeps uneven ink from drowning the ridges.
    power = np.square(np.abs(spectra)).reshape(-1, len(radius)) * radius
    around = neighbours[power.argmax(1)]
    peak = power[np.arange(len(power))[:, None], around]
    total = peak.sum(1) + 1e-6
    frequency = (peak * radius[around]).sum(1) / total
    return zip(frequency.tolist(), (total / (power.sum(1) + _NOISE_POWER)).tolist(), strict=True)


@cache
def _spectrum_tables() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A windowed Fourier transform as two matrices, with each bin's frequency and 3×3 neighbours.

    For patches this small, two matrix products are several times quicker than an FFT.
    """
    # This window confines a patch's mean to the bins beside zero, which get no weight.
    along, window = np.arange(_PATCH), np.hanning(_PATCH + 1)[:-1]
    fx, fy = np.arange(-1, 15) / _PATCH, np.arange(-14, 15) / _PATCH
    across = (window[:, None] * np.exp(-2j * np.pi * np.outer(along, fx))).astype(np.complex64)
    down = (window * np.exp(-2j * np.pi * np.outer(fy, along))).astype(np.complex64)
    radius = np.hypot(fx, fy[:, None]).astype(np.float32)
    radius[radius < 1.5 / _PATCH] = 0
    bins = np.pad(np.arange(radius.size).reshape(radius.shape)[1:-1, 1:-1], 1, mode="edge").ravel()
    steps = (np.arange(-1, 2)[:, None] * len(fx) + np.arange(-1, 2)).ravel()
    return across.view(np.float32), down, radius.ravel(), bins[:, None] + steps
