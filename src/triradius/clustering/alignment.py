"""Cutting the pattern out of a print, centred and upright: the step that the CCAE paper does by hand.

Points are complex numbers here, x + iy. The public functions take a print that the model did not refuse.
They use its scale and field, but none of the network's outputs, since that has learned from labels.
"""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from triradius.papers.ccae.crops import binarise
from triradius.pipeline import Analysis
from triradius.reading.prints import Print
from triradius.ridges.flow import ridge_flow, smooth, unit
from triradius.ridges.orientation import RidgeField, ridge_field
from triradius.ridges.reference import reference_point
from triradius.ridges.resampling import STANDARD_PPI, resample

#: The side of an aligned field, in cells.
WINDOW = 64

#: Where the pattern area is sought from the pattern's centre, and its least and greatest side, in cells.
_AREA_DROP, _AREA_REACH, _AREA_SIDES = 6j, 14, (17.5, 37.5)
#: An image whose sides are within this, at 500 ppi, is no larger than a pattern area.
_LARGEST_CROP = 320


@dataclass(frozen=True, slots=True)
class _Frame:
    """A place on a field, in cells, and the print's turn from upright as a unit vector."""

    field: RidgeField
    centre: complex
    turn: complex

    def directions(self) -> np.ndarray:
        pairs = _cut(
            np.dstack(list(self.field.vectors)).astype(np.float32), self.centre, self.turn, WINDOW, 0
        )
        return np.asarray(pairs.view(np.complex64)[..., 0] / self.turn**2)


def aligned_field(analysis: Analysis) -> np.ndarray:
    """(2, WINDOW, WINDOW): the orientation field, with the pattern's centre at its own."""
    directions = _locate(analysis).directions()
    return np.stack([directions.real, directions.imag]).astype(np.float16)


def aligned_crop(analysis: Analysis, side: int, drop: float) -> np.ndarray:
    """(side, side): grey pixels at 500 ppi, centred `drop` pixels below the pattern's centre."""
    return _crop(analysis, _locate(analysis), 1j * drop, side)


def binary_pattern(analysis: Analysis) -> np.ndarray:
    """The pattern area, as the CCAE paper prepares it. An image that is cropped already is taken whole."""
    image, zoom = cast(Print, analysis.image), STANDARD_PPI / analysis.scale.ppi
    if max(image.shape) * zoom <= _LARGEST_CROP:
        return binarise(image.pixels)
    frame = _locate(analysis)
    (offset, side), cell = _pattern_area(frame.directions()), frame.field.step * zoom
    return binarise(_crop(analysis, frame, offset * cell, round(side * cell)))


def _crop(analysis: Analysis, frame: _Frame, offset: complex, side: int) -> np.ndarray:
    """The upright square whose middle is at `offset` from the frame's centre, in pixels at 500 ppi."""
    ppi = analysis.scale.ppi
    pixels = resample(cast(Print, analysis.image).pixels, ppi, STANDARD_PPI)
    x, y = frame.field.to_pixels(np.array([frame.centre.real, frame.centre.imag])) * STANDARD_PPI / ppi
    paper = float(np.percentile(pixels[::4, ::4], 90))
    return _cut(pixels, complex(x, y) + offset * frame.turn, frame.turn, side, paper)


def _pattern_area(directions: np.ndarray) -> tuple[complex, float]:
    """The middle and the side, in cells, of the square that holds the places where the ridges bend most.

    That frames a pattern much as the paper's authors did by hand, with a loop's core in an upper corner.
    """
    broad = smooth(directions, 2)
    down, across = np.gradient(broad / (np.abs(broad) + 1e-6))
    bend = np.minimum(np.abs(down) ** 2 + np.abs(across) ** 2, 0.5)
    clarity = np.minimum(smooth(np.abs(directions), 3).real / 0.4, 1)
    offsets = _offsets(WINDOW)
    nearness = np.exp(-((np.abs(offsets - _AREA_DROP) / _AREA_REACH) ** 4) / 2)
    weights = ((bend * clarity**2) ** 2 + 1e-12) * nearness
    middle = np.average(offsets, weights=weights)
    spread = np.sqrt(np.average(np.abs(offsets - middle) ** 2, weights=weights))
    return complex(middle) + 1.25j, float(np.clip(3 * spread, *_AREA_SIDES))


def _locate(analysis: Analysis) -> _Frame:
    pixels, ppi = cast(Print, analysis.image).pixels, analysis.scale.ridge_ppi
    features = analysis.inference.features
    if analysis.model.manifest.features.kind == "field" and features and features.step:
        field = RidgeField(features.array, features.step)
    else:
        field = ridge_field(pixels, ppi)
    reference = reference_point(ridge_flow(pixels, ppi))
    x, y = field.to_cells(np.array([reference.x, reference.y]))
    crown = _Frame(field, complex(x, y), complex(np.exp(1j * reference.angle)))
    return _Frame(field, crown.centre + crown.turn * _focus(crown.directions()), crown.turn)


def _focus(directions: np.ndarray) -> complex:
    """The offset from the crown to the point about which the ridges above best form concentric arcs.

    That point lies inside the innermost ridge, where the crown lies a few ridges above it.
    """
    places = _offsets(29)
    above = np.clip(0.5 - 3 * np.sin(np.angle(places)), 0, 1) * (places != 0)
    weights = above * np.exp(-((np.abs(places) / 7) ** 2) / 2) / np.sqrt(np.abs(places) + 1)
    arcs = -np.exp(2j * np.angle(places)) * weights / weights.sum()
    ridges = unit(smooth(directions, 1.2))
    fit = sum(
        cv2.filter2D(part(ridges), -1, part(arcs), borderType=cv2.BORDER_CONSTANT)
        for part in (np.real, np.imag)
    )
    offsets = _offsets(WINDOW)
    odds = np.exp(60 * (fit - np.max(fit)) - (np.abs(offsets - 2.5j) / 6) ** 2 / 2)
    return complex((offsets * odds).sum() / odds.sum())


def _offsets(side: int) -> np.ndarray:
    steps = np.arange(side) - (side - 1) / 2
    return steps + 1j * steps[:, None]


def _cut(array: np.ndarray, centre: complex, turn: complex, side: int, beyond: float) -> np.ndarray:
    """The turned square about `centre`, filled with `beyond` past the array's edge."""
    corner = centre - turn * (1 + 1j) * (side - 1) / 2
    matrix = np.array([[turn.real, -turn.imag, corner.real], [turn.imag, turn.real, corner.imag]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(array, matrix, (side, side), flags=flags, borderValue=(beyond,))
