"""A whorl's tracing: whether the ridge from its left delta passes inside the right one, or outside it."""

from cmath import phase, rect
from math import pi

import cv2
import numpy as np

from triradius.marks.counting import find_crossings
from triradius.marks.records import SingularPoint, Trace, as_point
from triradius.marks.skin import Skin
from triradius.ridges.flow import even_contrast

INNER, MEETING, OUTER = "I", "M", "O"
#: This many ridges between the trace and the right delta make it inner or outer.
_APART = 3
#: The flow is followed in strides of this many pixels, and the ridge is sought this far to either side.
_STRIDE, _WIDTH = 4, 28
_MOST_STRIDES = 220
#: What it costs the trace to move one pixel up or down across the flow, against 1 a stride for dark ink.
#: Down is cheaper, since at a fork the rule takes the lower branch, and at an ending the ridge below.
_UP, _DOWN = 0.45, 0.3


def trace_ridge(skin: Skin, left: SingularPoint, right: SingularPoint, core: complex) -> Trace | None:
    """The trace from the left delta, whose nearest core is at `core`; None where it is lost or unreadable."""
    arms = (rect(1, left.angle + third * 2 * pi / 3) for third in range(3))
    # Two arms embrace the pattern. The lower one lies clockwise of the way to the core.
    arm = max(arms, key=lambda arm: (arm / rect(1, phase(core - left.place) + pi / 3)).real)
    course = _follow_flow(skin, left.place + arm * rect(skin.spacing, 0.2), arm, right.place)
    if len(course) < 3:
        return None
    headings = np.gradient(course)
    headings /= np.abs(headings)
    path = _keep_to_ridge(skin, course, headings)
    last = int(np.abs(path - right.place).argmin())
    offset = (right.place - path[last]) / headings[last]
    # The print ended before the ridge came level with the delta.
    if offset.real > max(skin.spacing, abs(offset.imag)):
        return None
    between = find_crossings(skin, complex(path[last]), right.place)
    if between is None:
        return None
    points = tuple(map(as_point, [left.place, *path[: last + 1].tolist()]))
    return Trace(points, as_point(right.place), between.places, bool(offset.imag > 0))


def tracings(ridges: int, doubt: int) -> tuple[str, ...]:
    """The tracing of a trace this many ridges inside the right delta, then any within `doubt` ridges."""
    near = ridges, ridges - doubt, ridges + doubt
    return tuple(dict.fromkeys(INNER if n >= _APART else OUTER if n <= -_APART else MEETING for n in near))


def _follow_flow(skin: Skin, place: complex, heading: complex, goal: complex) -> np.ndarray:
    """The places along the flow, until it has passed `goal`, ended its upward stretch or left the image."""
    stride = _STRIDE * skin.unit
    course, turned, nearest = [place], phase(heading / (goal - place or 1)), abs(goal - place)
    steepest = turned
    # Angles are from the line between the deltas. The upward stretch ends where the ridge bends either way.
    while len(course) < _MOST_STRIDES and -0.75 * pi < turned < (steepest + 0.6 if steepest < -1 else pi):
        onward = skin.onward(place + heading * stride / 2, heading)
        if onward is None:
            break
        turned += phase(onward / heading)
        steepest = min(steepest, turned)
        place, heading = place + stride * onward, onward
        course.append(place)
        nearest = min(nearest, abs(goal - place))
        if abs(goal - place) > nearest + 3 * skin.spacing:
            break
    return np.array(course)


def _keep_to_ridge(skin: Skin, course: np.ndarray, headings: np.ndarray) -> np.ndarray:
    """The path near `course` that stays best on ink. The flow alone drifts across a ridge or two."""
    offsets = np.arange(-_WIDTH, _WIDTH + 1)
    across = 1j * headings * skin.unit
    grey = cv2.GaussianBlur(skin.ink(course[:, None] + across[:, None] * offsets), (5, 3), 1.1)
    ink = -even_contrast(grey, 9)[0].clip(-1, 1)
    # The best total for a path to each offset, stride by stride, with a border that no path enters.
    totals = np.full((len(course), len(offsets) + 2), -np.inf, np.float32)
    totals[0, 1:-1] = ink[0] - (offsets / 3) ** 2
    for row in range(1, len(course)):
        before = totals[row - 1]
        best = np.maximum(np.maximum(before[:-2] - _DOWN, before[2:] - _UP), before[1:-1])
        totals[row, 1:-1] = best + ink[row]
    columns = [int(totals[-1].argmax())]
    for before in totals[-2::-1].tolist():
        at = columns[-1]
        columns.append(
            max((before[at], at), (before[at - 1] - _DOWN, at - 1), (before[at + 1] - _UP, at + 1))[1]
        )
    return course + across * offsets[np.array(columns[::-1]) - 1]
