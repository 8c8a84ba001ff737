"""The pads of fingers on a map of ink. Lengths are in cells, of which a plain finger spans about 18."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import pi
from typing import NamedTuple

import cv2
import numpy as np

from triradius.reading.prints import Box, Print
from triradius.segmentation.ink import TURNS, Ink, disc

#: The `Ink.arch` of a fingertip beyond doubt, and of one that may be a lower joint or a stray edge.
SURE_ARCH, FAINT_ARCH = 0.42, 0.27
#: The `depth` of a plain finger, at most. A rolled one is deeper.
PLAIN_DEPTH = 11.0
#: The length of a pad, at most, in its own widths.
_LONGEST = 1.9
#: A finger is at least this much narrower at its crease than on either side.
_WAIST = 2.5
#: A smaller turn is not worth the blur of undoing it.
_LEAST_TURN = 0.14


class Reach(NamedTuple):
    """How far a pad can extend from its seed: to each side, towards the tip and towards the joint."""

    aside: float
    up: float
    down: float


PLAIN_REACH, ROLLED_REACH = Reach(14, 24, 18), Reach(26, 26, 24)


class Seed(NamedTuple):
    """A place on a finger, the turn of that finger from upright, and how well its ridges arch there."""

    place: complex
    angle: float
    arch: float


@dataclass(frozen=True, slots=True, eq=False)
class Pad:
    """The rectangle around one fingertip, as the finger is turned."""

    seed: Seed
    middle: complex
    width: float
    height: float
    area: int
    #: What is cut with it on every side, since the mask ends a little short of faint ridges.
    margin: float = 1.5

    def paint(self, cells: np.ndarray, margin: float, below: float) -> None:
        """Set the cells that the rectangle covers, once it has a margin and reaches further down."""
        x, y = self.width / 2 + margin - 0.5, self.height / 2 + margin - 0.5
        corners = np.array([-x - 1j * y, x - 1j * y, x + 1j * (y + below), -x + 1j * (y + below)])
        corners = self.middle + corners * np.exp(1j * self.seed.angle)
        cv2.fillConvexPoly(cells, np.rint([corners.real, corners.imag]).T.astype(np.int32), (1,))


class Found(NamedTuple):
    """A pad, with its finger's position and its impression type where they are known."""

    pad: Pad
    finger: int | None
    impression: int | None


def peaks(values: np.ndarray, least: float, apart: int) -> list[complex]:
    """The places above `least` that are the highest within `apart` cells, the highest first."""
    highest = cv2.dilate(values, np.ones((2 * apart + 1,) * 2, np.uint8))
    rows, columns = np.nonzero((values == highest) & (values > least))
    order = np.argsort(-values[rows, columns], kind="stable")
    return (columns + 1j * rows)[order].tolist()


def at(values: np.ndarray, place: complex) -> float:
    return float(values[round(place.imag), round(place.real)])


def values_at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The values in the cells nearest to some places, and 0 beyond the edge."""
    rows, columns = np.rint(places.imag).astype(int), np.rint(places.real).astype(int)
    height, width = values.shape
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    return values[rows % height, columns % width] * inside


def arch_towards(ink: Ink, angle: float) -> np.ndarray:
    """`Ink.arch` for fingers that point about this way. A loop leans, so its arch may be two turns off."""
    return ink.arch[np.cos(TURNS - angle) > np.cos(0.45)].max(0)


def depth(mask: np.ndarray) -> np.ndarray:
    """How far inside a print each cell lies. The image's edge ends a print too."""
    return cv2.distanceTransform(cv2.copyMakeBorder(mask, 1, 1, 1, 1, cv2.BORDER_CONSTANT), cv2.DIST_L2, 5)[
        1:-1, 1:-1
    ]


def cells_of(mask: np.ndarray) -> np.ndarray:
    """The places where a mask is set."""
    rows, columns = np.nonzero(mask)
    return columns + 1j * rows


def grow(mask: np.ndarray, seeds: Sequence[Seed], reach: Reach) -> list[Pad]:
    """The pad around each seed. Prints that touch are parted midway."""
    if not seeds:
        return []
    cells = cells_of(mask)
    upright = np.array([(cells - seed.place) * np.exp(-1j * seed.angle) for seed in seeds])
    nearest = (upright.real**2 + upright.imag**2 / 3).argmin(0)
    within = (np.abs(upright.real) < reach.aside) & (-reach.up < upright.imag) & (upright.imag < reach.down)
    return [_pad(seed, cells[within[n] & (nearest == n)]) for n, seed in enumerate(seeds)]


def _pad(seed: Seed, cells: np.ndarray) -> Pad:
    """The pad of those among `cells` that join up with the seed."""
    cells = np.append(cells, complex(round(seed.place.real), round(seed.place.imag)))
    columns, rows = (axis.astype(int) - int(axis.min()) + 1 for axis in (cells.real, cells.imag))
    own = np.zeros((rows.max() + 2, columns.max() + 2), np.uint8)
    own[rows, columns] = 1
    # The opening sheds the slivers of a neighbour.
    body = cv2.morphologyEx(own, cv2.MORPH_OPEN, disc(2))
    labels = cv2.connectedComponents(body, connectivity=4)[1][rows, columns]
    if labels.any():
        solid = np.flatnonzero(labels)
        cells = cells[labels == labels[solid[np.abs(cells[solid] - seed.place).argmin()]]]
    turn = complex(np.exp(1j * seed.angle))
    x, y = (cells / turn).real, (cells / turn).imag
    # What lies below the crease is the next joint, and so is what lies too far from the tip.
    level = (seed.place / turn).imag
    foot = min(max(y.min() + _LONGEST * np.ptp(x), level + 11), _crease(y, level))
    x, y = x[y <= foot], y[y <= foot]
    middle = complex(x.min() + x.max(), y.min() + y.max()) / 2 * turn
    return Pad(seed, middle, float(np.ptp(x)) + 1, float(np.ptp(y)) + 1, len(x))


def _crease(y: np.ndarray, level: float) -> float:
    """How far down a finger's cells narrow to a waist below `level`, or infinity if they do not."""
    widths = np.convolve(np.bincount((y - y.min()).astype(int)), np.ones(3) / 3, "same")
    above, below = np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1]
    waists = np.minimum(above, below) - widths
    waists[: max(0, round(level - y.min()) + 4)] = 0
    return float(y.min() + waists.argmax() + 0.5) if waists.max() > _WAIST else np.inf


def cut_out(image: Print, ink: Ink, found: Sequence[Found]) -> list[Print]:
    """A print for each pad, set about upright."""
    prints = []
    for part, (pad, finger, impression) in enumerate(found):
        middle = ink.to_pixels(pad.middle)
        quarters = round(pad.seed.angle / (pi / 2)) * pi / 2
        angle = quarters if abs(pad.seed.angle - quarters) < _LEAST_TURN else pad.seed.angle
        width, height = (round((side + 2 * pad.margin) * ink.step) for side in (pad.width, pad.height))
        cut = image.cut(part, (middle.real, middle.imag), (width, height), angle, ink.paper)
        impression = cut.impression if impression is None else impression
        prints.append(replace(cut, finger=finger, impression=impression, box=oval_box(cut)))
    return prints


def oval_box(finger: Print) -> Box:
    """The file's box around the oval in a cut. One around a turned cut's corners takes in its neighbours."""
    rows, columns = finger.shape
    middle = finger.to_file(((columns - 1) / 2, (rows - 1) / 2)) + 0.5
    reach = np.linalg.norm(finger.placement[:2, :2] * (columns / 2, rows / 2), axis=1)
    edges = np.clip(np.rint([middle - reach, middle + reach]), 0, finger.file_shape[::-1])
    left, top, right, bottom = edges.astype(int).ravel().tolist()
    return left, top, right, bottom
