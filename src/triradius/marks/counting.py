"""The ridges that cross a straight line, as from a delta to a core."""

from dataclasses import dataclass

import cv2
import numpy as np

from triradius.marks.records import Point, as_point
from triradius.marks.skin import Skin
from triradius.ridges.enhancement import enhance

#: The strip that is enhanced reaches this far beyond the line on every side.
_MARGIN = 20
#: A wave fainter than the first has no ridges to count, and one fainter than the second may hide one.
_UNREADABLE, _FAINT = 0.1, 0.3
#: The share of the line that may pass over a smudge.
_MOST_HIDDEN = 0.45
#: A ridge within this share of the spacing from an end of the line is that end's own.
_OWN_RIDGE = 0.3


@dataclass(frozen=True, slots=True)
class Crossings:
    """Where ridges cross a line, counting neither end, and whether they were clear all along it."""

    places: tuple[Point, ...]
    clear: bool


def find_crossings(skin: Skin, start: complex, end: complex) -> Crossings | None:
    """The ridges between two places, or None where they are unreadable."""
    span = end - start
    length = round(abs(span) / skin.unit)
    if length < 2:
        return Crossings((), True)
    hidden = 1 - np.mean([skin.shows(start + span * share / 16) for share in range(1, 16)])
    if hidden > _MOST_HIDDEN:
        return None
    # The strip is at 500 ppi, and turned so that the line runs from left to right.
    rows, columns = np.ogrid[-_MARGIN : _MARGIN + 1, -_MARGIN : length + _MARGIN + 1]
    places = (start + span / length * (columns + 1j * rows)).astype(np.complex64)
    directions = skin.directions(places) * np.complex64(np.exp(-2j * np.angle(span)))
    turns, amplitude = _phase(enhance(skin.ink(places), directions), directions[_MARGIN])
    if amplitude.min() < _UNREADABLE:
        return None
    # A line that grazes a ridge, or crosses back over it, counts it once.
    turns = np.maximum.accumulate(turns if turns[-1] > turns[0] else -turns)
    ridges = np.arange(np.ceil(turns[0] + _OWN_RIDGE), turns[-1] - _OWN_RIDGE)
    crossings = start + span * np.searchsorted(turns, ridges) / length
    return Crossings(tuple(map(as_point, crossings.tolist())), bool(amplitude.min() > _FAINT and not hidden))


def _phase(wave: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along a strip's line: the wave's phase in turns, whole on each ridge, and its amplitude."""
    normal = 1j * np.exp(0.5j * np.unwrap(np.angle(directions)))
    down, along = np.gradient(wave)
    inner = np.s_[_MARGIN // 2 : -_MARGIN // 2, _MARGIN:-_MARGIN]
    steepness = np.sqrt((down[inner] ** 2 + along[inner] ** 2).sum() / ((wave[inner] ** 2).sum() + 1e-6))
    steepness = np.clip(steepness, 0.3, 0.9)
    signal = wave[_MARGIN] - 1j * (along[_MARGIN] * normal.real + down[_MARGIN] * normal.imag) / steepness
    # The flow and the spacing predict the phase. Only the departure from that is read from the wave, and
    # smoothly, so a crease or a pore neither adds a ridge nor drops one.
    expected = np.cumsum(np.arcsin(steepness) * normal.real)
    window = cv2.getGaussianKernel(2 * _MARGIN + 1, 7).ravel()
    departure = np.convolve(signal * np.exp(-1j * expected), window, "valid")
    turns = (expected[_MARGIN:-_MARGIN] + np.unwrap(np.angle(departure))) / (2 * np.pi)
    return turns, np.convolve(np.abs(signal), window, "valid")
