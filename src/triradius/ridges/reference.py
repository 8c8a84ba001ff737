"""A point and a direction that two impressions of a finger share, whatever its class."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from triradius.ridges.flow import RidgeFlow, smooth, unit
from triradius.ridges.orientation import CELL
from triradius.ridges.winding import DELTA, find_windings

_TURNS = 24
#: The coarse search runs on blocks of two by two cells, with a template that reaches this many each way.
_BLOCK, _RADIUS = 2 * CELL, 16
#: Most prints come upright: that settles it where the ridges hardly do, as in the middle of a round whorl.
_UPRIGHT_BONUS = 0.1
_DELTA_BONUS = 0.25


@dataclass(frozen=True, slots=True)
class Reference:
    """The crown of the pattern, and how far the print is turned clockwise from upright."""

    x: float
    y: float
    angle: float


def reference_point(flow: RidgeFlow, angle: float | None = None) -> Reference:
    """The point that the ridges arch over: by the upper core, or where an arch bends most.

    Give the print's `angle` if it is known. An image without ridges gives an arbitrary point.
    """
    directions = flow.foreground * unit(flow.broad)
    rough, angle = _match_finger(directions, flow.foreground, angle)
    rows, columns = np.indices(directions.shape)
    nearness = np.exp(-(np.abs(columns + 1j * rows - rough) ** 2) / (2 * 7.0**2))
    # The slope of the blurred field is its likeness to a core that opens towards the joint.
    padded = np.pad(smooth(directions, 3.0), 1, "edge")
    slope = padded[1:-1, 2:] - padded[1:-1, :-2] - 1j * (padded[2:, 1:-1] - padded[:-2, 1:-1])
    score = np.maximum((slope * np.exp(-1j * (angle + np.pi / 2))).real, 1e-6) * nearness
    weights = (score / score.max()) ** 8
    x, y = flow.field.to_pixels(
        np.array([(weights * axis).sum() / weights.sum() for axis in (columns, rows)])
    )
    return Reference(float(x), float(y), angle)


def _match_finger(directions: np.ndarray, inside: np.ndarray, angle: float | None) -> tuple[complex, float]:
    """The cell and the turn at which the flow best fits what all fingers share."""
    blocks = smooth(directions, 0.8)[::2, ::2]
    height, width = (cv2.getOptimalDFTSize(side + 2 * _RADIUS) for side in blocks.shape)
    fits = np.fft.ifft2(np.fft.fft2(blocks, (height, width)) * _templates(height, width)).real
    fits = fits[:, : blocks.shape[0], : blocks.shape[1]]
    angles = np.arange(_TURNS) * 2 * np.pi / _TURNS
    best = fits.max((1, 2))
    rows, columns = np.unravel_index(fits.reshape(_TURNS, -1).argmax(1), blocks.shape)
    places = 2 * (columns + 1j * rows)
    if angle is not None:
        return places[np.cos(angles - angle).argmax()], angle
    # A whorl fits nearly as well upside down, but its deltas lie below it.
    deltas = np.array(find_windings(smooth(directions, 2.5), inside)[DELTA])
    below = np.sin(np.angle(deltas - places[:, None]) - angles[:, None]).sum(1) / max(len(deltas), 1)
    peaks = (best >= np.roll(best, 1)) & (best >= np.roll(best, -1))
    turn = int((peaks * best * (1 + _UPRIGHT_BONUS * np.cos(angles) + _DELTA_BONUS * below)).argmax())
    before, at, after = best[[turn - 1, turn, (turn + 1) % _TURNS]]
    between = (after - before) / max(2 * (2 * at - before - after), 1e-9)
    return places[turn], float(np.angle(np.exp(2j * np.pi * (turn + between) / _TURNS)))


@lru_cache(maxsize=4)
def _templates(height: int, width: int) -> np.ndarray:
    """For each turn, the conjugate spectrum of a finger: an arch above, a skirt at the sides, a flat base."""
    steps = np.arange(-_RADIUS, _RADIUS + 1)
    places = steps + 1j * steps[:, None]
    turns = np.exp(2j * np.pi * np.arange(_TURNS) / _TURNS)[:, None, None]
    upright = _BLOCK * places / turns
    bearing, distance = np.angle(1j * upright), np.abs(upright)
    slope = 1.15 * np.tanh(bearing / 1.05)
    arch = np.exp(2j * slope - (distance / 150) ** 2 - (bearing / 1.9) ** 6)
    base = 0.45 * np.exp(-(((upright.imag - 200) / 55) ** 2) - (upright.real / 130) ** 2)
    flanks = np.exp(-(((np.abs(upright.real) - 160) / 60) ** 2) - ((upright.imag - 110) / 70) ** 2)
    skirt = 0.8 * flanks * np.exp(1.3j * np.sign(upright.real))
    template = np.zeros((_TURNS, height, width), np.complex64)
    template[:, steps[:, None], steps] = (arch + base + skirt) * turns**2 * (np.abs(places) <= _RADIUS)
    return np.fft.fft2(template).conj()
