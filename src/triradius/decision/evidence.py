"""Judging what a network saw while it looked for the pattern."""

from collections.abc import Callable
from math import log
from typing import NamedTuple

from triradius.decision.refusals import Reason, RefusalLimits


class Evidence(NamedTuple):
    """A network's `evidence` output for one image. Networks of format 1 give the first four."""

    #: The log odds that the best place in the image is the centre of a pattern.
    pattern: float
    #: The same for the best place at least a finger's width away.
    rival: float
    #: Square inches that look like a fingerprint.
    area: float
    #: How well the ridges around the best place agree on a direction, from 0 to 1.
    clarity: float
    #: The classifier's log odds that what lies around the best place is a fingerprint.
    likeness: float = 0.0


def refusal_for(
    evidence: Evidence, limits: RefusalLimits, ridges: Callable[[], float], one_finger: bool, arch: bool
) -> Reason | None:
    """The reason to refuse an image, if there is one.

    `ridges` measures the `ridged_share` at the best place. An image that is known to show `one_finger` does
    so whatever strays into its box; `arch` is whether the classifier takes it for a plain arch.
    """
    if evidence.area < limits.least_area:
        return Reason.not_a_fingerprint
    skin = evidence.likeness > limits.skin
    # A photograph's edges can flow as a pattern does, but they do not repeat as ridges do.
    share = 1.0 if evidence.pattern > limits.sure else ridges()
    doubt = limits.doubt * log(min(1, (share + limits.least_share) / limits.full_share))
    no_pattern = evidence.pattern + doubt < limits.pattern - (limits.leeway if skin and not arch else 0)
    # The classifier knows prints by their patterns, so it cannot speak against good ridges that show none.
    fingertip = no_pattern and share >= limits.full_share and evidence.area >= limits.useful_area
    if evidence.likeness < limits.likeness and not fingertip:
        return Reason.not_a_fingerprint
    if evidence.rival + doubt > limits.rival and not one_finger:
        return Reason.several_fingers
    if no_pattern and share < limits.few_ridges:
        return Reason.poor_quality if skin or evidence.pattern > limits.likely else Reason.not_a_fingerprint
    if evidence.clarity < limits.clarity:
        return Reason.poor_quality
    if evidence.area < limits.useful_area:
        return Reason.too_small
    return Reason.pattern_out_of_view if no_pattern else None
