"""Cores, deltas and ridge counts."""

from dataclasses import dataclass
from math import dist

from triradius.patterns import ARCH, LEFT_LOOP, LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL
from triradius.reading.prints import Print
from triradius.ridges.counting import RidgeCount, count_ridges
from triradius.ridges.flow import RidgeFlow, ridge_flow
from triradius.ridges.singular import Landmarks, SingularPoint, find_landmarks

#: The pairs of a core and a delta that each class has, and so, but for arches, its ridge counts.
_PAIRS = {ARCH: 0, TENTED_ARCH: 1, LEFT_LOOP: 1, RIGHT_LOOP: 1, LOOP: 1, WHORL: 2}


@dataclass(frozen=True, slots=True, eq=False)
class Marks:
    """What there is to draw, in the frame of `Print.pixels`: after any flip or stretch of the file's."""

    flow: RidgeFlow | None = None
    cores: tuple[SingularPoint, ...] = ()
    deltas: tuple[SingularPoint, ...] = ()
    counts: tuple[RidgeCount, ...] = ()
    ridge_count: int | None = None


def find_marks(image: Print, ppi: float, label: str, angle: float | None = None) -> Marks:
    """The flow, points and counts of a print of the class `label`, turned by `angle` if that is known."""
    flow = ridge_flow(image.pixels, ppi)
    landmarks = find_landmarks(flow, angle, _PAIRS.get(label, 0))
    counts = (count_ridges(image.pixels, flow, delta, core) for delta, core in _lines(landmarks, label))
    lines = tuple(filter(None, counts))
    return Marks(flow, landmarks.cores, landmarks.deltas, lines, finger_count(label, lines))


def finger_count(label: str, counts: tuple[RidgeCount, ...]) -> int | None:
    """The count that goes into a total ridge count. One of a whorl's two cannot say which is the larger."""
    if label in (ARCH, TENTED_ARCH):
        return 0
    return max(line.count for line in counts) if len(counts) == _PAIRS.get(label) else None


def _lines(landmarks: Landmarks, label: str) -> list[tuple[SingularPoint, SingularPoint]]:
    """The delta and the core of each count that a print of this class has."""
    cores, deltas = landmarks.cores, landmarks.deltas
    if not cores or not deltas:
        return []
    if label == WHORL:
        return [(d, min(cores, key=lambda core: dist((core.x, core.y), (d.x, d.y)))) for d in deltas]
    delta = {LEFT_LOOP: deltas[-1], RIGHT_LOOP: deltas[0], LOOP: max(deltas, key=lambda d: d.strength)}
    return [(delta[label], cores[0])] if label in delta else []
