"""Cores and deltas: the points around which the ridges turn through half a circle.

Inside this module, places are complex numbers and distances are in cells.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from triradius.ridges.flow import RidgeFlow, smooth, unit
from triradius.ridges.reference import Reference, reference_point
from triradius.ridges.winding import CORE, DELTA, find_windings

#: A point of the broad flow moves to one of the fine flow that lies this near.
_SNAP = 3.5
#: How far from the crown of the pattern a core may lie, and a point that only the fine flow shows.
_CORE_REACH, _SMALL_REACH = 28, 16
#: The strength that a point needs: in the broad flow or when the class expects it, and otherwise.
_FAINT, _PLAIN = 0.3, 0.5
#: Blurring moves a core out towards its recurves by about this much.
_CORE_DRIFT = 0.6


@dataclass(frozen=True, slots=True)
class SingularPoint:
    """A core or a delta, in the image's pixels."""

    x: float
    y: float
    #: The way that a core's loop opens; for a delta, the one of its three arms that points most nearly up.
    angle: float
    #: How plainly the ridges around it show such a point, from 0 to 1.
    strength: float


@dataclass(frozen=True, slots=True)
class Landmarks:
    """At most two cores, the upper first, and two deltas, the left first, as on the upright print."""

    cores: tuple[SingularPoint, ...]
    deltas: tuple[SingularPoint, ...]
    reference: Reference


def find_landmarks(flow: RidgeFlow, angle: float | None = None, pairs: int = 0) -> Landmarks:
    """The cores and deltas in view.

    Where they are known, give the print's `angle` from upright, and the `pairs` of a core and a delta that
    its class has. The class admits fainter points; it never makes one up, or hides one that is plain.
    """
    reference = reference_point(flow, angle)
    crown = complex(*flow.field.to_cells(np.array([reference.x, reference.y])))
    turn = complex(np.exp(1j * reference.angle))
    directions = flow.foreground * unit(flow.fine)
    broad = find_windings(smooth(flow.broad, 1.5), flow.foreground)
    fine = find_windings(smooth(flow.fine, 0.8), flow.foreground)

    def candidates(kind: int) -> list[complex]:
        """Plausible places, the likeliest first."""
        large = {_snap(place, fine[kind]) for place in broad[kind]}
        small = {place for place in fine[kind] if abs(place - crown) < _SMALL_REACH}
        strength = {
            place: abs(_likeness(directions, place, kind))
            for place in large | small
            if _plausible(kind, (place - crown) / turn)
        }
        ranked = sorted(strength, key=lambda place: (place not in large, -strength[place]))
        return [
            place
            for rank, place in enumerate(ranked)
            # The two cores of a round whorl hide each other, so a core of the broad flow needs no strength.
            if (place in large and kind == CORE)
            or strength[place] > (_FAINT if place in large or rank < pairs else _PLAIN)
        ]

    cores = sorted(candidates(CORE)[:2], key=lambda place: abs(place - crown))
    if len(cores) == 2 and pairs < 2 and _circling(directions, *cores) < _PLAIN:
        del cores[1]
    deltas = _apart(candidates(DELTA), sum(cores) / len(cores) if cores else crown)[: max(len(cores), pairs)]
    cores.sort(key=lambda place: (place / turn).imag)
    deltas.sort(key=lambda place: (place / turn).real)

    def point(place: complex, kind: int) -> SingularPoint:
        others = [
            (other, k) for k, kin in ((CORE, cores), (DELTA, deltas)) for other in kin if other != place
        ]
        alone = _likeness(directions, place, kind)
        heading = np.exp(1j * np.angle(alone))
        strength = max(abs(alone), abs(_likeness(directions, place, kind, others)))
        if kind == CORE:
            place += _CORE_DRIFT * heading
        else:
            arms = heading ** (1 / 3) * np.exp(2j * np.pi * np.arange(3) / 3)
            heading = arms[(arms / turn).imag.argmin()]
        x, y = flow.field.to_pixels(np.array([place.real, place.imag])).tolist()
        return SingularPoint(x, y, float(np.angle(heading)), strength)

    return Landmarks(tuple(point(p, CORE) for p in cores), tuple(point(p, DELTA) for p in deltas), reference)


def _snap(place: complex, finer: list[complex]) -> complex:
    nearest = min(finer, key=lambda other: abs(other - place), default=place)
    return nearest if abs(nearest - place) < _SNAP else place


def _plausible(kind: int, offset: complex) -> bool:
    """Whether a finger can have such a point at this offset from its crown, when upright."""
    if kind == CORE:
        return abs(offset) < _CORE_REACH and offset.imag > -8
    return offset.imag > -0.2 * abs(offset.real)


def _apart(deltas: list[complex], middle: complex) -> list[complex]:
    """The first delta, and those that lie on another side of the pattern's middle."""
    return deltas[:1] + [
        delta
        for delta in deltas[1:]
        if abs(np.angle((delta - middle) * (deltas[0] - middle).conjugate())) > 0.7
    ]


def _likeness(
    directions: np.ndarray, place: complex, kind: int, others: Iterable[tuple[complex, int]] = ()
) -> complex:
    """How like an ideal core or delta the flow around a place is, allowing for the pull of `others`.

    Without others, its phase gives the point's direction.
    """
    return _fit(directions, place, 3, [(place, kind), *others])


def _circling(directions: np.ndarray, first: complex, second: complex) -> float:
    """How well the flow circles two cores together, as it does in a whorl."""
    radius = max(4, 0.7 * abs(first - second))
    return abs(_fit(directions, (first + second) / 2, radius, [(first, CORE), (second, CORE)]))


def _fit(
    directions: np.ndarray, middle: complex, radius: float, points: list[tuple[complex, int]]
) -> complex:
    """The mean over a soft ring of the flow, once the turning that `points` cause is taken out of it."""
    steps = np.arange(-int(2 * radius), int(2 * radius) + 1)
    rows, columns = round(middle.imag) + steps[:, None], round(middle.real) + steps
    height, width = directions.shape
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    cells = columns + 1j * rows
    distance = np.abs(cells - middle) / radius
    weights = distance * np.exp(-(distance**2))
    turning = sum(kind * np.angle(cells - place) for place, kind in points)
    ring = directions[rows % height, columns % width] * inside * np.exp(-1j * turning)
    return complex(np.average(ring, weights=weights))
