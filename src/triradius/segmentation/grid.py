"""The ruled boxes of a ten-print card: two rows of five, whichever way the card lies."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import log2

import cv2
import numpy as np

from triradius.reading.prints import Print

#: The width of a rolled print's box on an FD-258, in inches.
BOX_INCHES = 1.6
#: Lines are sought in an image of this many pixels on its longer side, or up to twice as many.
_SIDE = 800
_MOST_SKEW = np.radians(12)
#: A line is this many grey levels darker than what lies to either side.
_LEAST_CONTRAST = 14
#: Of a page's upright lines, only the longest are tried.
_MOST_LINES = 40
#: In narrower boxes than this, in pixels, the ridges of one print could pass for the lines.
_LEAST_WIDTH = 70


@dataclass(frozen=True, slots=True)
class Grid:
    """Where the ten boxes lie. Points are x + iy in the image's pixels."""

    #: The middle of the line between the two rows.
    middle: complex
    #: One box's width along a row. The lines cannot tell this from its opposite.
    across: complex
    #: A box's height, in widths.
    height: float
    #: Where the line between the plain thumbs is: 1 below the rows, −1 above them, or 0 if there is none.
    thumbs: int

    @property
    def ppi(self) -> float:
        return abs(self.across) / BOX_INCHES

    @property
    def angle(self) -> float:
        return float(np.angle(self.across))

    def upside_down(self) -> "Grid":
        return Grid(self.middle, -self.across, self.height, -self.thumbs)

    def to_boxes(self, points: np.ndarray) -> np.ndarray:
        """Points as column + i row, counted in boxes from the top left corner of the first."""
        upright = (points - self.middle) / self.across
        return upright.real + 2.5 + 1j * (upright.imag / self.height + 1)

    def has_blots(self, image: Print) -> bool:
        """Whether some boxes are much darker in the middle than their paper is."""
        level = max(0, int(log2(abs(self.across) / 32)))
        pixels = image.halved(level)
        middles = (np.arange(-2, 3) + 1j * self.height * np.array([[-0.5], [0.5]])).ravel()
        places = (self.middle + self.across * middles) / 2**level
        greys = [cv2.getRectSubPix(pixels, (9, 9), (place.real, place.imag)).mean() for place in places]
        return bool(sorted(greys)[2] < 0.8 * np.percentile(pixels, 80))


def find_grid(image: Print) -> Grid | None:
    """The boxes, if the image is ruled as a card is."""
    level = max(0, int(log2(max(image.shape) / _SIDE)))
    pixels = image.halved(level)
    skew = _skew(pixels)
    rows, columns = pixels.shape
    centre = complex(columns - 1, rows - 1) / 2
    matrix = cv2.getRotationMatrix2D((centre.real, centre.imag), np.degrees(skew), 1)
    straight = cv2.warpAffine(pixels, matrix, (columns, rows), borderMode=cv2.BORDER_REPLICATE)
    upright, lying = _upright_lines(straight), _upright_lines(cv2.transpose(straight))
    found = [Grid(x + 1j * y, width, height, side) for x, y, width, height, side in _fits(upright, lying)]
    # Transposed, the rows run down the page, and what was below them lies on their right.
    found += [
        Grid(y + 1j * x, width * -1j, height, side) for x, y, width, height, side in _fits(lying, upright)
    ]
    # A table of more columns fits in several places.
    if not found or any(abs(other.middle - found[0].middle) > 0.3 * abs(other.across) for other in found):
        return None
    grid = found[0]
    turn = complex(np.exp(1j * skew))
    middle = (centre + (grid.middle - centre) * turn + 0.5 + 0.5j) * 2**level - (0.5 + 0.5j)
    return Grid(middle, grid.across * turn * 2**level, grid.height, grid.thumbs)


def _skew(pixels: np.ndarray) -> float:
    """The small turn under which the thin, dark marks line up best."""
    thin = cv2.morphologyEx(pixels, cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8)) > _LEAST_CONTRAST
    # Ridges and text are thin too, but crowded.
    lone = cv2.blur(thin.astype(np.float32), (15, 15)) < 0.3
    rows, columns = np.nonzero(thin & lone)
    points = (columns + 1j * rows)[:: 1 + len(rows) // 8000]
    reach = sum(pixels.shape)

    def sharpness(angle: float, bin_width: int) -> int:
        turned = (points * np.exp(-1j * angle) + reach * (1 + 1j)) / bin_width
        return sum(np.square(np.bincount(axis.astype(int))).sum() for axis in (turned.real, turned.imag))

    rough = max(np.linspace(-_MOST_SKEW, _MOST_SKEW, 49), key=lambda angle: sharpness(angle, 4))
    return float(max(rough + np.radians(np.linspace(-0.4, 0.4, 17)), key=lambda angle: sharpness(angle, 1)))


def _upright_lines(pixels: np.ndarray) -> np.ndarray:
    """1 on and beside the upright lines."""
    # Averaging along a line clears it of the ridges that cross it.
    dark = cv2.morphologyEx(cv2.blur(pixels, (1, 9)), cv2.MORPH_BLACKHAT, np.ones((1, 13), np.uint8))
    marked = cv2.dilate((dark > _LEAST_CONTRAST).astype(np.uint8), np.ones((1, 2), np.uint8))
    lines = cv2.morphologyEx(
        marked, cv2.MORPH_OPEN, np.ones((max(_SIDE, *pixels.shape) // 25 | 1, 1), np.uint8)
    )
    return cv2.dilate(lines, np.ones((1, 5), np.uint8))


def _fits(upright: np.ndarray, lying: np.ndarray) -> Iterator[tuple[float, float, float, float, int]]:
    """For each four evenly spaced lines that part two rows: the x and y of their middle, and `Grid`'s rest.

    `lying` holds the level lines, transposed. Many forms have no outer border, so none is asked for.
    """
    places = _line_places(upright)
    for first, last in combinations(places, 2):
        width = (last - first) / 3
        misses = np.abs(np.subtract.outer(np.linspace(first, last, 4), places))
        if width < max(max(upright.shape) / 16, _LEAST_WIDTH) or misses.min(1).max() > 0.07 * width:
            continue
        lines = np.take(places, misses.argmin(1))
        present = upright[:, lines].sum(1)
        top, bottom = _best_stretch(present - 2.6)
        height = (bottom - top) / 2
        # Lines stand alone, as a print's ridges do not.
        aside = np.clip(np.add.outer(lines, (-9, 9)), 0, upright.shape[1] - 1)
        if not 0.65 < height / width < 1.45 or upright[top:bottom, aside].mean() > 0.35:
            continue
        x, near = (first + last) / 2, np.arange(round(top + 0.75 * height), round(top + 1.25 * height))
        boxes = [_span(x + (n - 0.42) * width, x + (n + 0.42) * width) for n in range(-2, 3)]
        shares = np.array([lying[box][:, near].sum(0) / (0.84 * width) for box in boxes])
        # A dark print can hide most of the line in its box.
        ruled = (np.median(shares, 0) > 0.5) & (shares.min(0) > 0.12)
        if ruled.any():
            y = float(np.clip((top + bottom) / 2, *near[ruled][[0, -1]]))
            beside = upright[:, _span(x - 0.06 * width, x + 0.06 * width)].sum(1) > 0
            below, above = (
                beside[_span(start, start + 0.9 * width)].sum() > 0.55 * width
                for start in (bottom + 0.1 * width, top - width)
            )
            yield x, y, width, height / width, int(below) - int(above)


def _line_places(upright: np.ndarray) -> list[int]:
    """The columns of the longest lines, from the left."""
    lengths = cv2.blur(upright.sum(0, dtype=np.float32)[None], (5, 1))[0]
    places: list[int] = []
    for column in np.argsort(-lengths, kind="stable").tolist():
        if lengths[column] < max(upright.shape) / 16 or len(places) == _MOST_LINES:
            break
        if all(abs(column - other) > 9 for other in places):
            places.append(column)
    return sorted(places)


def _best_stretch(gains: np.ndarray) -> tuple[int, int]:
    """The ends of the stretch with the greatest sum."""
    sums = np.append(0, np.cumsum(gains))
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    return int(sums[: end + 1].argmin()), end


def _span(start: float, end: float) -> slice:
    return slice(max(0, round(start)), max(0, round(end)))
