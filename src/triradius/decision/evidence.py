"""Judging what a network saw while it looked for the pattern."""

from dataclasses import dataclass
from typing import NamedTuple

#: With less print than this, in square inches, an image holds no fingerprint.
_LEAST_AREA = 0.03
#: A print without a pattern is too small, not misplaced, below this area.
_USEFUL_AREA = 0.06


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

    def refusal(self, evidence: Evidence) -> str | None:
        """The reason to refuse the image, if there is one."""
        if evidence.area < _LEAST_AREA:
            return "not_a_fingerprint"
        if evidence.rival > self.rival:
            return "several_fingers"
        if evidence.clarity < self.clarity:
            return "poor_quality"
        if evidence.pattern < self.pattern:
            return "too_small" if evidence.area < _USEFUL_AREA else "pattern_out_of_view"
        return None
