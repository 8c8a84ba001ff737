"""From a print and its class to its marks."""

from cmath import rect
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import log2, pi

import numpy as np

from triradius.errors import UsageError
from triradius.marks.agreement import fitting_classes
from triradius.marks.counting import find_crossings
from triradius.marks.points import Peak, find_points
from triradius.marks.records import Marks, Point, RidgeCount, SingularPoint, as_point
from triradius.marks.skin import Skin
from triradius.marks.subtypes import subtypes
from triradius.marks.tracing import trace_ridge, tracings
from triradius.patterns import ARCH, LEFT_LOOP, LOOP, PATTERNS, RIGHT_LOOP, TENTED_ARCH, WHORL, merge
from triradius.reading.prints import Print
from triradius.ridges.flow import RidgeFlow, ridge_flow
from triradius.ridges.orientation import cell_size
from triradius.ridges.reference import reference_point
from triradius.ridges.resampling import WORKING_PPI, resample
from triradius.ridges.winding import CORE, DELTA, local_phase

LEFT, RIGHT = "left", "right"
#: The pairs of a core and a delta that each class has.
_PAIRS = {ARCH: 0, TENTED_ARCH: 1, LEFT_LOOP: 1, RIGHT_LOOP: 1, LOOP: 1, WHORL: 2}
#: A point fainter than the first lies too unsurely to count from, and one fainter than the second may be a
#: ridge out of place.
_TOO_FAINT, _FAINT = 0.15, 0.45
_MOST_POINTS = 3
#: The flow is read from the print halved as often as leaves it this resolution.
_COARSEST = 210


def find_marks(
    image: Print, ppi: float, label: str, angle: float | None = None, classes: tuple[str, ...] = PATTERNS
) -> Marks:
    """The marks of a print whose class is `label`, one of `classes`. Give its turn from upright if known."""
    working, flow, angle = _read_flow(image, ppi, angle)
    cores, deltas = find_points(working, flow, angle, _PAIRS.get(label, 0))
    return _examine(image, flow, label, classes, cores, deltas, angle)


def revise_marks(
    image: Print,
    ppi: float,
    label: str,
    cores: Sequence[Point],
    deltas: Sequence[Point],
    angle: float | None = None,
) -> Marks:
    """The marks that follow from an examiner's class, cores and deltas. Points are in the file's pixels."""
    if max(len(cores), len(deltas)) > _MOST_POINTS:
        raise UsageError(f"A print has at most {_MOST_POINTS} cores and {_MOST_POINTS} deltas.")
    places = image.from_file(np.reshape([*cores, *deltas], (-1, 2)))
    if not ((places >= -1) & (places <= image.shape[::-1])).all():
        raise UsageError("A core or a delta lies outside the print.")
    peaks = [(complex(x, y), 1.0) for x, y in places.tolist()]
    _, flow, angle = _read_flow(image, ppi, angle)
    classes = (ARCH, LOOP, WHORL) if label == LOOP else PATTERNS
    return _examine(image, flow, label, classes, peaks[: len(cores)], peaks[len(cores) :], angle)


def _read_flow(image: Print, ppi: float, angle: float | None) -> tuple[np.ndarray, RidgeFlow, float]:
    """The print at `WORKING_PPI`, its flow, and its turn from upright."""
    times = int(max(0, log2(ppi / _COARSEST)))
    working = resample(image.halved(times), ppi / 2**times, WORKING_PPI)
    flow = ridge_flow(working, WORKING_PPI)
    flow = replace(flow, field=replace(flow.field, step=cell_size(ppi)))
    return working, flow, reference_point(flow).angle if angle is None else angle


def _examine(
    image: Print,
    flow: RidgeFlow,
    label: str,
    classes: tuple[str, ...],
    core_peaks: list[Peak],
    delta_peaks: list[Peak],
    angle: float,
) -> Marks:
    upright = rect(1, angle)
    cores, deltas = _oriented(flow, core_peaks, delta_peaks, upright)
    marks = Marks(flow, cores, deltas)
    if label not in _PAIRS:
        return marks
    skin = Skin(image, flow, cores, deltas)
    fitting = fitting_classes(skin, cores, deltas, upright)
    agreed = next((pattern for pattern in fitting if merge(pattern, classes) == label), None)
    if agreed is None:
        # To show no core is to show an arch only if there is no smudge for one to lie under.
        return replace(marks, agree=False, suggested=fitting[0] if cores or skin.is_whole else None)
    marks = _with_counts(replace(marks, agree=True), skin, agreed, upright)
    return _with_subtype_and_tracing(marks, skin) if agreed == WHORL else marks


def _oriented(
    flow: RidgeFlow, cores: list[Peak], deltas: list[Peak], upright: complex
) -> tuple[tuple[SingularPoint, ...], tuple[SingularPoint, ...]]:
    """The points with their directions: the cores from the top down, and the deltas from the left."""
    peaks = [(*peak, CORE) for peak in cores] + [(*peak, DELTA) for peak in deltas]
    cells = [(complex(*flow.field.to_cells(np.array(as_point(place)))), kind) for place, _, kind in peaks]
    points = []
    for number, (place, strength, kind) in enumerate(peaks):
        angle = local_phase(flow.fine, *cells[number], cells[:number] + cells[number + 1 :])
        if kind == DELTA:
            arms = ((angle + turn) / 3 for turn in (-2 * pi, 0, 2 * pi))
            angle = min(arms, key=lambda arm: (rect(1, arm) / upright).imag)
        points.append(SingularPoint(*as_point(place), angle, strength))
    return (
        tuple(sorted(points[: len(cores)], key=lambda core: (core.place / upright).imag)),
        tuple(sorted(points[len(cores) :], key=lambda delta: (delta.place / upright).real)),
    )


def _with_counts(marks: Marks, skin: Skin, pattern: str, upright: complex) -> Marks:
    """A loop's delta lies on the side that it does not open to. A middle delta is not counted from."""
    sides = {LEFT_LOOP: [RIGHT], RIGHT_LOOP: [LEFT], WHORL: [LEFT, RIGHT]}.get(pattern, [])
    counts: dict[str, int | None] = {side: None if side in sides else 0 for side in (LEFT, RIGHT)}
    # A whorl's hidden core may be the nearer one.
    deltas = [*marks.deltas[:1], *marks.deltas[1:][-1:]] if len(marks.cores) >= len(sides) else []
    if len(deltas) == 1 and len(sides) == 2:
        middle = sum(core.place for core in marks.cores) / len(marks.cores)
        sides = [RIGHT if ((deltas[0].place - middle) / upright).real > 0 else LEFT]
    lines, doubt = [], 1
    for side, delta in zip(sides, deltas, strict=False):
        core = min(marks.cores, key=partial(_ridges_between, skin, delta))
        strength = min(core.strength, delta.strength)
        if strength < _TOO_FAINT or not (crossings := find_crossings(skin, delta.place, core.place)):
            continue
        # A ridge recurves in front of the delta, or this would not be a loop or a whorl.
        places = crossings.places or (as_point((delta.place + core.place) / 2),)
        lines.append(RidgeCount(as_point(delta.place), as_point(core.place), places, side))
        counts[side] = len(places)
        doubt = doubt if crossings.clear and strength > _FAINT else 2
    return replace(
        marks, counts=tuple(lines), left_count=counts[LEFT], right_count=counts[RIGHT], count_doubt=doubt
    )


def _with_subtype_and_tracing(marks: Marks, skin: Skin) -> Marks:
    cores, deltas = marks.cores, marks.deltas
    if kinds := subtypes(skin, cores, deltas):
        marks = replace(marks, subtype=kinds[0], other_subtypes=kinds[1:])
    if len(deltas) < 2 or not cores:
        return marks
    nearest = min((core.place for core in cores), key=lambda place: abs(place - deltas[0].place))
    if trace := trace_ridge(skin, deltas[0], deltas[-1], nearest):
        tracing, *others = tracings(trace.ridges, marks.count_doubt)
        marks = replace(marks, trace=trace, tracing=tracing, other_tracings=tuple(others))
    return marks


def _ridges_between(skin: Skin, delta: SingularPoint, core: SingularPoint) -> float:
    """Roughly, by the flow. Of several cores, a count goes to the one that is fewest ridges away."""
    return float(np.abs(np.diff(skin.climb(delta.place, core.place))).sum())
