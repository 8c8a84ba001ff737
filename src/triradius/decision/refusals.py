"""Why an image that could be read gets no class."""

MESSAGES = {
    "blank": "The image is blank. Check that the right file was saved, or capture the finger again.",
    "not_a_fingerprint": "No fingerprint was found in the image. Check that this is the right file.",
    "too_small": "The print is too small to classify. Capture the whole finger at 200 ppi or more.",
    "poor_quality": "The ridges are too smudged or faint to follow. Capture the finger again.",
    "several_fingers": "The image holds several fingers. Cut it into one image a finger.",
    "unlike_training": (
        "The image differs in size or ridge spacing from those that the model was trained on. "
        "Use the same sensor and resolution, or train on prints like this one."
    ),
    "pattern_out_of_view": (
        "The centre of the pattern is out of view. Capture the pad of the finger, not only its tip or side."
    ),
}


class Refusal(Exception):
    """Raised by screening when an image holds no usable print; `reason` is a key of `MESSAGES`."""

    def __init__(self, reason: str, ppi: float | None = None) -> None:
        super().__init__(reason, ppi)
        self.reason = reason
        self.ppi = ppi
