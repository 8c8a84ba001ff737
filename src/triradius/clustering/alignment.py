"""Cutting the pattern out of a print, centred and upright: the step that the CCAE paper does by hand.

Points are complex numbers here, x + iy. Both public functions raise `Refusal` for an unusable print.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from triradius.decision.refusals import Refusal
from triradius.decision.screening import screen
from triradius.papers.ccae.crops import binarise
from triradius.reading.prints import Print
from triradius.ridges.flow import ridge_flow, smooth, unit
from triradius.ridges.orientation import RidgeField, ridge_field
from triradius.ridges.reference import reference_point
from triradius.ridges.resampling import STANDARD_PPI, resample

#: The side of an aligned field, in cells.
WINDOW = 64

#: How far below the pattern's centre a crop is centred: patterns differ under the core, not over it.
_DROP = 16
#: Where the pattern area is sought from the pattern's centre, and its least and greatest side, in cells.
_AREA_DROP, _AREA_REACH, _AREA_SIDES = 6j, 14, (17.5, 37.5)
#: An image whose sides are within this, at 500 ppi, is no larger than a pattern area.
_LARGEST_CROP = 320
#: The least mean length of a pattern's directions, and the most of it that may point one way.
_FAINTEST, _STRAIGHTEST = 0.13, 0.99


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


def aligned_field(image: Print) -> np.ndarray:
    """(2, WINDOW, WINDOW): the orientation field, with the pattern's centre at its own."""
    directions = _locate(image, screen(image).ridge_ppi).directions()
    return np.stack([directions.real, directions.imag]).astype(np.float16)


def aligned_crop(image: Print, side: int) -> np.ndarray:
    """(side, side): grey pixels at 500 ppi."""
    scale = screen(image)
    frame, pixels = _locate(image, scale.ridge_ppi), resample(image.pixels, scale.ppi, STANDARD_PPI)
    x, y = frame.field.to_pixels(np.array([frame.centre.real, frame.centre.imag])) * STANDARD_PPI / scale.ppi
    centre = complex(x, y) + 1j * _DROP * frame.turn
    return _cut(pixels, centre, frame.turn, side, float(np.percentile(pixels[::4, ::4], 90)))


def binary_pattern(image: Print) -> np.ndarray:
    """The pattern area, as the CCAE paper prepares it. An image that is cropped already is taken whole."""
    scale = screen(image)
    if max(image.shape) * STANDARD_PPI / scale.ppi <= _LARGEST_CROP:
        return binarise(image.pixels)
    frame, pixels = _locate(image, scale.ridge_ppi), resample(image.pixels, scale.ppi, STANDARD_PPI)
    offset, side = _pattern_area(frame.directions())
    centre, zoom = frame.centre + frame.turn * offset, STANDARD_PPI / scale.ppi
    x, y = frame.field.to_pixels(np.array([centre.real, centre.imag])) * zoom
    side = round(side * frame.field.step * zoom)
    return binarise(_cut(pixels, complex(x, y), frame.turn, side, float(np.percentile(pixels[::4, ::4], 90))))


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


def _locate(image: Print, ppi: float) -> _Frame:
    flow, field = ridge_flow(image.pixels, ppi), ridge_field(image.pixels, ppi)
    reference = reference_point(flow)
    x, y = field.to_cells(np.array([reference.x, reference.y]))
    _check_ridges(flow.broad, x, y)
    crown = _Frame(field, complex(x, y), complex(np.exp(1j * reference.angle)))
    return _Frame(field, crown.centre + crown.turn * _focus(crown.directions()), crown.turn)


def _check_ridges(directions: np.ndarray, x: float, y: float) -> None:
    """Refuse an image whose best likeness to a pattern has no ridges, or only straight lines."""
    rows, columns = np.indices(directions.shape)
    near = smooth(directions, 1.5)[np.hypot(columns - x, rows - y) < 14]
    strength = np.abs(near).mean()
    if strength < _FAINTEST or abs(near.mean()) > _STRAIGHTEST * strength:
        raise Refusal("not_a_fingerprint")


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
