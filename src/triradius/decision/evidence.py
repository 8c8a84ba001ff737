"""Judging what a network saw while it looked for the pattern."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log
from typing import NamedTuple

#: With less print than this, in square inches, an image holds no fingerprint.
_LEAST_AREA = 0.03
#: Less than this can show a core, but not enough around it to tell one class from another.
_USEFUL_AREA = 0.09
#: Each halving of the share of ridges, below the full one, costs a pattern about 2 of its log odds.
_DOUBT, _FULL_SHARE, _LEAST_SHARE = 3.0, 0.25, 0.003
#: Below this share there are hardly any ridges.
_FEW_RIDGES = 0.05
#: Log odds at which a pattern is likely, and at which it is so sure that its ridges need no check.
_LIKELY, _SURE = 3.0, 7.0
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

    def refusal(self, evidence: Evidence, ridges: Callable[[], float], finger: int | None) -> str | None:
        """The reason to refuse an image, if there is one.

        `ridges` measures the `ridged_share` at the best place; `finger` is the position that a record names.
        """
        if evidence.area < _LEAST_AREA:
            return "not_a_fingerprint"
        # A photograph's edges can flow as a pattern does, but they do not repeat as ridges do.
        share = 1.0 if evidence.pattern > _SURE else ridges()
        doubt = _DOUBT * log(min(1, (share + _LEAST_SHARE) / _FULL_SHARE))
        no_pattern = evidence.pattern + doubt < self.pattern
        if evidence.rival + doubt > self.rival and finger not in _SINGLE_FINGERS:
            return "several_fingers"
        if no_pattern and share < _FEW_RIDGES:
            return "poor_quality" if evidence.pattern > _LIKELY else "not_a_fingerprint"
        if evidence.clarity < self.clarity:
            return "poor_quality"
        if evidence.area < _USEFUL_AREA:
            return "too_small"
        return "pattern_out_of_view" if no_pattern else None
