"""Why an image that could be read gets no class, and the limits that decide it."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Reason(StrEnum):
    """The `reason` of a refused row."""

    blank = auto()
    not_a_fingerprint = auto()
    not_a_finger = auto()
    too_small = auto()
    too_coarse = auto()
    poor_quality = auto()
    several_fingers = auto()
    unlike_training = auto()
    pattern_out_of_view = auto()


MESSAGES: dict[str, str] = {
    Reason.blank: "The image is blank. Check that the right file was saved, or capture the finger again.",
    Reason.not_a_fingerprint: "No fingerprint was found in the image. Check that this is the right file.",
    Reason.not_a_finger: (
        "The record holds a palm or other skin that is not a fingertip. Only fingers have a Henry class."
    ),
    Reason.too_small: "The print is too small to classify. Capture the whole finger at 200 ppi or more.",
    Reason.too_coarse: (
        "The card's scan is too coarse to show ridges. Scan it again at 500 ppi (300 at the least)."
    ),
    Reason.poor_quality: "The ridges are too smudged or faint to follow. Capture the finger again.",
    Reason.several_fingers: "The image holds several fingers. Cut it into one image a finger.",
    Reason.unlike_training: (
        "The image differs in size or ridge spacing from those that the model was trained on. "
        "Use the same sensor and resolution, or train on prints like this one."
    ),
    Reason.pattern_out_of_view: (
        "The centre of the pattern is out of view. Capture the pad of the finger, not only its tip or side."
    ),
}


class Refusal(Exception):
    """Raised by screening when an image holds no usable print."""

    def __init__(self, reason: Reason | str, ppi: float | None = None) -> None:
        super().__init__(str(reason), ppi)
        self.reason = Reason(reason)
        self.ppi = ppi


@dataclass(frozen=True, slots=True, kw_only=True)
class RefusalLimits:
    """Every number that refuses an image. A model file stores them with its weights.

    The defaults are what files of format 1 mean by those that they lack, so they never change.
    """

    #: The shortest side that can show a pattern.
    least_pixels: int = 40
    least_inches: float = 0.2
    #: The largest page to search for a print: A3 and its margins.
    most_square_inches: float = 250
    #: A blank image has every patch within this many grey levels of its neighbours, and its greys have
    #: less than this standard deviation.
    blank_contrast: float = 6
    blank_spread: float = 20

    #: The least `pattern` and `clarity`, and the greatest `rival`, of a print that gets a class.
    pattern: float = -0.5
    clarity: float = 0.15
    rival: float = 3.0
    #: With less print than this, in square inches, an image holds no fingerprint.
    least_area: float = 0.03
    #: Less than this can show a core, but not enough around it to tell one class from another.
    useful_area: float = 0.09
    #: Log odds at which a pattern is likely, and at which it is so sure that its ridges need no check.
    likely: float = 3.0
    sure: float = 7.0
    #: Below the full share of clean ridges, a pattern's log odds fall by `doubt` times the log of the share,
    #: to which the least share is added.
    full_share: float = 0.25
    least_share: float = 0.003
    doubt: float = 3.0
    #: Below this share there are hardly any ridges.
    few_ridges: float = 0.05
    #: The least `likeness` of a print, and that above which an image is surely of a finger's skin.
    likeness: float = 0.0
    skin: float = 3.0
    #: How much lower `pattern` may be on such skin, unless it looks like a plain arch, as fingertips do.
    leeway: float = 0.0
    #: A print whose ridges seemed further than this ratio from its resolution's, and then seem not to be
    #: ridges, is tried again at that resolution. None never tries again.
    misjudged_scale: float | None = None
