"""A worker's job: the class and ridge count of each single finger in a file."""

from typing import NamedTuple

from triradius.batch.classification import predict_safely
from triradius.decision.prediction import Prediction
from triradius.fingers import shows_several
from triradius.model.explanation import explain
from triradius.model.model import Model, Options
from triradius.reading import amputated_fingers, read_prints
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


def examine(model: Model, options: Options, path: str) -> ExaminedFile:
    prints, slaps = [], []

    def wanted(_: int, position: int | None) -> bool:
        if position and shows_several(position):
            slaps.append(position)
            return False
        return True

    mirrored = options.get("mirrored", False)
    for image in read_prints(path, ppi=options.get("ppi"), mirrored=mirrored, wanted=wanted):
        try:
            explanation = explain(image, model, **options)
            prediction, ridges = explanation.prediction, explanation.ridge_count
        except Exception:  # One odd print must not cost every person's row: take its class alone, or why not.
            [prediction], ridges = predict_safely(model, [image], model.decider(**options)), None
        chances = prediction.probabilities
        finger = predicted(prediction.candidates, chances, ridges) if chances else None
        prints.append(Examined(prediction, finger, image.impression if isinstance(image, Print) else None))
    in_record = slaps or any(each.prediction.finger is not None or each.prediction.reason for each in prints)
    return ExaminedFile(prints, slaps, amputated_fingers(path) if in_record else frozenset())
