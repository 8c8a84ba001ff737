"""A worker's job: the class and ridge count of each single finger in a file."""

from typing import NamedTuple

from triradius.decision.prediction import Prediction
from triradius.fingers import shows_several
from triradius.pipeline import Analysis
from triradius.reading import amputated_fingers
from triradius.reading.prints import Print
from triradius.tenprint.fingerprints import Finger, predicted


class Examined(NamedTuple):
    prediction: Prediction
    finger: Finger | None
    impression: int | None


class ExaminedFile(NamedTuple):
    prints: list[Examined]
    #: The positions of its slaps and palms, which are not decoded, and of its amputation codes.
    slaps: list[int]
    amputated: frozenset[int]


def examine(analysis: Analysis) -> ExaminedFile:
    """What one print adds to its file's findings."""
    prediction, image = analysis.prediction, analysis.image
    in_record = prediction.finger is not None or prediction.reason
    amputated = amputated_fingers(str(image.source)) if in_record and image.index == 0 else frozenset()
    if image.finger and shows_several(image.finger):
        return ExaminedFile([], [image.finger], amputated)
    chances = prediction.probabilities
    finger = predicted(prediction.candidates, chances, analysis.marks.ridge_count) if chances else None
    impression = image.impression if isinstance(image, Print) else None
    return ExaminedFile([Examined(prediction, finger, impression)], [], amputated)


def joined(parts: list[ExaminedFile]) -> ExaminedFile:
    prints, slaps = [own for part in parts for own in part.prints], [n for part in parts for n in part.slaps]
    return ExaminedFile(prints, slaps, parts[0].amputated)
