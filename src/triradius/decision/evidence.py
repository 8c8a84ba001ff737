"""Judging what a network saw while it looked for the pattern."""

from dataclasses import dataclass
from math import log
from typing import NamedTuple

#: With less print than this, in square inches, an image holds no fingerprint.
_LEAST_AREA = 0.03
#: A print without a pattern is too small, not misplaced, below this area.
_USEFUL_AREA = 0.1
#: Each halving of the patches of ridges, below the full number, costs a pattern about 1.4 of its log odds.
_DOUBT, _FULL_SUPPORT, _LEAST_SUPPORT = 2.0, 4.0, 0.05
_SURELY_A_PATTERN = 3.0
#: A record with one of these positions holds one finger, whatever strays into its box.
_SINGLE_FINGERS = range(1, 13)


class Evidence(NamedTuple):
    """A network's `evidence` output for one image."""

    #: The log odds that the best place in the image is the centre of a pattern.
    pattern: float
    #: The same for the best place at least a finger's width away.
    rival: float
    #: Square inches that look like a fingerprint.
    area: float
    #: How well the ridges around the best place agree on a direction, from 0 to 1.
    clarity: float


@dataclass(frozen=True, slots=True)
class Limits:
    """The least `pattern` and `clarity`, and the greatest `rival`, of a print that gets a class."""

    pattern: float
    rival: float
    clarity: float

    def refusal(self, evidence: Evidence, support: float, finger: int | None) -> str | None:
        """The reason to refuse an image, given its `Scale.support` and the position that its record names."""
        # A photograph's edges can flow as a pattern does, but they do not repeat as ridges do.
        doubt = _DOUBT * log(min(1, (support + _LEAST_SUPPORT) / _FULL_SUPPORT))
        if evidence.area < _LEAST_AREA:
            return "not_a_fingerprint"
        if evidence.rival + doubt > self.rival and finger not in _SINGLE_FINGERS:
            return "several_fingers"
        if evidence.pattern + doubt < self.pattern and support < 1:
            return "poor_quality" if evidence.pattern > _SURELY_A_PATTERN else "not_a_fingerprint"
        if evidence.clarity < self.clarity:
            return "poor_quality"
        if evidence.pattern + doubt < self.pattern:
            return "too_small" if evidence.area < _USEFUL_AREA else "pattern_out_of_view"
        return None
