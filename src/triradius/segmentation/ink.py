"""A coarse map of where a page shows ridges, and of where they arch as they do over a fingertip.

Lengths here are in cells, and places are complex numbers: column + i row.
"""

from dataclasses import dataclass, replace
from functools import cache
from math import log2

import cv2
import numpy as np

from triradius.reading.prints import Print
from triradius.ridges.orientation import CELL, ridge_field
from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI, halve, resample

CELLS_PER_INCH = STANDARD_PPI / (2 * CELL)
#: The directions that a finger is tried in: radians clockwise from upright.
TURNS = np.arange(24) * 2 * np.pi / 24

#: Ridges have this much contrast in grey levels, and this share of the contrast of the boldest ones nearby.
_LEAST_CONTRAST, _SHARE_OF_BOLDEST = 0.9, 0.3
#: A smudge has this share of the contrast of the page's ridges.
_SMUDGE = 0.35
#: The grain of paper agrees on a direction less well than this.
_LEAST_CLARITY = 0.24
#: Holes in a print up to this many cells, such as a smudge or a punch hole, belong to it.
_LARGEST_HOLE = 160
#: The arch is sampled every second cell, this far each way.
_REACH = 12


@dataclass(frozen=True, slots=True, eq=False)
class Ink:
    """Arrays over the cells of a page."""

    #: 1 on prints, and 0 on paper, lines and writing.
    mask: np.ndarray
    #: 1 on broad marks of any kind, such as a print that is too dry to show its ridges.
    marks: np.ndarray
    #: (rows, columns, 2): the doubled angle of the ridges, which is 0 off the mask.
    flow: np.ndarray
    #: (turns, rows, columns): how like the middle of a fingertip each cell is, from 0 to about 1.
    arch: np.ndarray
    #: The image's pixels to a cell.
    step: float
    #: The grey of the ground.
    paper: int

    def to_pixels(self, place: complex) -> complex:
        return (place + 0.5 + 0.5j) * self.step - (0.5 + 0.5j)

    def to_cells(self, point: complex) -> complex:
        return (point + 0.5 + 0.5j) / self.step - (0.5 + 0.5j)

    def within(self, area: np.ndarray) -> "Ink":
        """The map with everything wiped that lies where `area` is false."""
        return replace(self, mask=self.mask * area, marks=self.marks * area, arch=self.arch * area)


def map_ink(image: Print, ppi: float) -> Ink:
    """The map of an image at `ppi`. Ink may be dark or light."""
    level = max(0, round(log2(ppi / WORKING_PPI) - 0.2))
    pixels = resample(image.halved(level), ppi / 2**level, WORKING_PPI)
    flow = cv2.merge([halve(part) for part in ridge_field(pixels, WORKING_PPI).vectors])
    mask, marks = _find_prints(pixels, flow)
    flow *= (mask / (_length(flow) + 0.2))[..., None]
    ground = pixels[4::8, 4::8][: mask.shape[0], : mask.shape[1]][mask == 0]
    paper = int(np.median(ground)) if ground.size else 255
    return Ink(mask, marks, flow, _find_arches(flow, mask), ppi / CELLS_PER_INCH, paper)


def _find_prints(pixels: np.ndarray, flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Ink.mask` and `Ink.marks`."""
    wave = cv2.absdiff(pixels, cv2.blur(pixels, (5, 5)))
    contrast = cv2.blur(halve(halve(wave)).astype(np.float32), (2, 2), anchor=(0, 0))
    # Lines and strokes of a pen are too thin to outlast the opening.
    contrast = halve(cv2.morphologyEx(contrast, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)))
    boldest = cv2.dilate(cv2.blur(contrast, (3, 3)), disc(3))
    bold = contrast > np.maximum(_LEAST_CONTRAST, _SHARE_OF_BOLDEST * boldest)
    clarity = _length(cv2.blur(flow, (2, 2), anchor=(0, 0))) * bold
    clear = cv2.blur(clarity, (5, 5)) > _LEAST_CLARITY * cv2.blur(bold.astype(np.float32), (5, 5))
    mask = (bold & clear).astype(np.uint8)
    # A smudged finger has no direction, but is as bold as the others, and as broad.
    marks = (bold & (contrast > _SMUDGE * cv2.mean(contrast, mask)[0])).astype(np.uint8)
    mask |= cv2.morphologyEx(marks, cv2.MORPH_OPEN, disc(5))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(1 - mask, connectivity=4)
    mask |= (stats[:, cv2.CC_STAT_AREA] <= _LARGEST_HOLE)[labels] & _may_be_print(labels, stats, pixels)
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, disc(2)), marks | mask


def _may_be_print(labels: np.ndarray, stats: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """Whether each cell's hole is a speck or is dark. A larger, light one is paper between two fingers."""
    grey = cv2.resize(pixels[2::4, 2::4], labels.shape[::-1], interpolation=cv2.INTER_LINEAR)
    areas = stats[:, cv2.CC_STAT_AREA]
    means = np.bincount(labels.ravel(), grey.ravel()) / np.maximum(areas, 1)
    # Label 0 is the prints themselves.
    return ((areas <= 6) | (means < means[0]))[labels]


def _find_arches(flow: np.ndarray, mask: np.ndarray) -> np.ndarray:
    padded = cv2.copyMakeBorder(cv2.blur(flow, (2, 2)), _REACH, _REACH, _REACH, _REACH, cv2.BORDER_CONSTANT)
    offsets, templates = _templates()
    rows, columns = np.nonzero(mask)
    width = padded.shape[1]
    places = ((rows + _REACH) * width + columns + _REACH)[:, None] + offsets @ (width, 1)
    around = padded.view(np.complex64).ravel()[places].view(np.float32)
    arch = np.zeros((len(TURNS), *mask.shape), np.float32)
    arch[:, rows, columns] = np.maximum(templates @ around.T, 0)
    return arch


@cache
def _templates() -> tuple[np.ndarray, np.ndarray]:
    """The (row, column) offsets of the samples, and their weights for each turn."""
    steps = np.arange(-_REACH, _REACH + 1, 2)
    places = (steps + 1j * steps[:, None]).ravel()
    places = places[np.abs(places) <= _REACH + 0.5]
    turns = np.exp(1j * TURNS)[:, None]
    upright = places / turns
    bearing = np.angle(1j * upright)
    reach = np.hypot(upright.real / 8, upright.imag / 11)
    window = np.minimum(np.abs(places) / 4, 1) * np.exp(-(reach**4) - (bearing / 1.8) ** 6)
    # Ridges lie level above the middle, and fall ever more steeply towards the sides.
    arch = np.exp(2.3j * np.tanh(bearing / 1.05))
    # Without its mean, the template gives nothing for the straight ridges of a lower joint.
    arch -= np.average(arch, 1, window)[:, None]
    templates = window * arch * turns**2 / (window * np.abs(arch) ** 2).sum(1, keepdims=True)
    offsets = np.stack([places.imag, places.real], 1).astype(int)
    return offsets, templates.astype(np.complex64).view(np.float32)


def disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.abs(vectors.view(np.complex64)[..., 0])
