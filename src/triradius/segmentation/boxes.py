"""The boxes that a record draws around a slap's fingers. Many writers fill them with dummy numbers."""

from itertools import combinations

import numpy as np

from triradius.fingers import PLAIN_THUMBS, SEVERAL_FINGERS
from triradius.reading.prints import Box, Print
from triradius.segmentation.hands import Row
from triradius.segmentation.ink import Ink
from triradius.segmentation.pads import SURE_ARCH, Found, Pad, Seed

#: The sides of a finger's box, in cells: from a third of an inch to two inches.
_SHORTEST, _LONGEST = 10, 64
#: The share of a box that its finger covers, at the least.
_LEAST_COVER = 0.25


def recorded_fingers(image: Print, ink: Ink, row: Row) -> list[Found]:
    """The record's fingers from the left, if its boxes agree with the ink and the `row` found in it."""
    order = SEVERAL_FINGERS.get(image.finger or 0, ())
    claimed = [(PLAIN_THUMBS.get(position, position), box) for position, box in image.record_boxes]
    fingers = [finger for finger, _ in claimed]
    if len(set(fingers)) < len(fingers) or not set(fingers) <= set(order):
        return []
    claimed.sort(key=lambda claim: order.index(claim[0]))
    found = [Found(_pad(image, ink, box), finger, None) for finger, box in claimed]
    pads = [one.pad for one in found]
    across = np.array([pad.middle for pad in pads]) * np.exp(-1j * row.angle)
    sane = (
        all(_SHORTEST <= side <= _LONGEST for pad in pads for side in (pad.width, pad.height))
        and all(pad.area >= _LEAST_COVER * pad.width * pad.height for pad in pads)
        and bool(np.all(np.diff(across.real) > _SHORTEST))
        and all(any(_holds(pad, tip) for pad in pads) for tip in row.pads if tip.seed.arch > SURE_ARCH)
        and not any(
            _holds(pad, one) and _holds(pad, other)
            for pad in pads
            for one, other in combinations(row.pads, 2)
        )
    )
    return found if sane else []


def _pad(image: Print, ink: Ink, box: Box) -> Pad:
    corners = (image.from_file(np.reshape(box, (2, 2)) - 0.5) + 0.5) / ink.step
    (left, top), (right, bottom) = corners.min(0), corners.max(0)
    cells = np.s_[max(0, round(top)) : max(0, round(bottom)), max(0, round(left)) : max(0, round(right))]
    middle = complex(left + right - 1, top + bottom - 1) / 2
    seed = Seed(middle, 0.0, float(ink.arch[:, *cells].max(initial=0)))
    return Pad(seed, middle, right - left, bottom - top, int(ink.marks[cells].sum()), margin=0)


def _holds(box: Pad, tip: Pad) -> bool:
    """Whether a fingertip lies well inside a box."""
    offset = (tip.middle + tip.seed.place) / 2 - box.middle
    return abs(offset.real) < 0.3 * box.width and abs(offset.imag) < 0.4 * box.height
