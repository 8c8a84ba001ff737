"""Which finger is which, in a row of fingertips. Lengths are in cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log, tanh

import numpy as np

from triradius.fingers import LEFT, LEFT_SLAP, RIGHT, RIGHT_SLAP, SEVERAL_FINGERS
from triradius.segmentation.pads import FAINT_ARCH, SURE_ARCH, Pad

#: Of four fingers, the inner two reach at least this far beyond the outer two.
LEAST_ARC = 2.0
#: Neighbouring fingers lie at most this far apart, across the hand and along it.
_FARTHEST = 44.0
#: Fingers are seldom this close across the hand.
_CLOSE = 13.5
#: The log odds from a hand's shape that name it.
_SURE_HAND = 2.4
_SLAPS = {RIGHT: RIGHT_SLAP, LEFT: LEFT_SLAP}


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """Fingertips from left to right as in a print, on a hand that is turned by `angle` from upright."""

    pads: list[Pad]
    angle: float
    #: From −1 where the patterns open to the left, to 1 where they open to the right.
    slant: float = 0.0
    #: The way that fingers usually point in this image.
    expected: float = 0.0

    @property
    def tips(self) -> np.ndarray:
        """Where the fingers end, once the hand is upright."""
        return np.array([pad.middle * np.exp(-1j * self.angle) - 0.5j * pad.height for pad in self.pads])

    @property
    def arc(self) -> float:
        """How far the inner two of four fingers reach beyond the outer two."""
        first, second, third, fourth = self.tips.imag
        return float(first + fourth - second - third) / 2

    @property
    def is_upright(self) -> bool:
        return bool(np.cos(self.angle - self.expected) > 0.5)

    @property
    def is_hand(self) -> bool:
        """Whether four fingers stand as a hand's do, rather than as prints that were made one by one."""
        arches = sum(pad.seed.arch > FAINT_ARCH for pad in self.pads)
        needed = 2 if self.is_upright else 3
        return len(self.pads) == 4 and self.arc > LEAST_ARC and arches >= needed and _are_neighbours(self)


def name_fingers(row: Row, position: int | None, hand: str | None = None) -> Sequence[int | None]:
    """Each finger's position, given the image's position or hand if they are known. All, or none."""
    if position is None and row.is_hand:
        # A file's name only hints at the hand, so it cannot outweigh the shape.
        hands = {side for side in (hand, hand_by_shape(row)) if side}
        position = _SLAPS[hands.pop()] if len(hands) == 1 else None
    fingers = SEVERAL_FINGERS.get(position or 0, ())
    # The order of the fingers hangs on which way they point. Only a hand's arc confirms an unusual way.
    in_order = row.is_hand or (row.is_upright and (len(fingers) < 3 or _are_neighbours(row)))
    return fingers if len(fingers) == len(row.pads) and in_order else [None] * len(row.pads)


def hand_by_shape(row: Row) -> str | None:
    """Which hand four fingers are of, if their shape leaves no doubt."""
    odds = right_hand_odds(row)
    return None if abs(odds) < _SURE_HAND else RIGHT if odds > 0 else LEFT


def right_hand_odds(row: Row) -> float:
    """The log odds that the last of four fingers is the little one.

    The little finger is the lowest and the smallest, and most loops open towards it.
    """
    first, _, _, last = row.pads
    y = row.tips.imag
    lower = 7.5 * tanh((y[3] - y[0] + 0.7 * (y[2] - y[1])) / 16)
    odds = lower + 1.5 * tanh(log(first.area / last.area) / 0.6) + 3.5 * tanh(row.slant / 0.25)
    # Size and slant can add to the heights or cancel them, but never name a hand by themselves.
    return float(np.clip(odds, min(0, 3 * lower), max(0, 3 * lower)))


def _are_neighbours(row: Row) -> bool:
    steps = np.diff(row.tips)
    # Where the hand's turn was misjudged, a joint can pass for a finger that lies low and close by.
    for step, pair in zip(steps, pairwise(row.pads), strict=True):
        if step.real < _CLOSE and abs(step.imag) > 20 and pair[int(step.imag > 0)].seed.arch < SURE_ARCH:
            return False
    return bool(np.all(steps.real < _FARTHEST) and np.all(np.abs(steps.imag) < _FARTHEST))
