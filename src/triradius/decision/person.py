"""One estimate of sex for a person, from the estimates for each of their fingers.

A person's fingers are alike, so ten of them are far less than ten witnesses. With correlation `r`, the
mean evidence of `n` fingers counts `n / (1 + (n - 1) r)` times.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np

from triradius.decision.binary import log_loss, sigmoid
from triradius.decision.calibration import Calibration, ClassScores
from triradius.decision.decider import Decider
from triradius.decision.prediction import Prediction
from triradius.patterns import SEXES

_FEMALE, _MALE = SEXES
#: Positions 11 and 12 are plain impressions of the thumbs.
_SAME_FINGER = {position: position for position in range(1, 11)} | {11: 1, 12: 6}
#: Probabilities are rounded to this in a `Prediction`.
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True, slots=True)
class Pooling:
    """How a model's estimates for fingers add up to one for a person."""

    #: The log odds of male before any print is seen.
    prior: float
    #: From 0 (each finger is fresh evidence) to 1 (more fingers add none).
    correlation: float
    #: How the calibration people of each sex fared.
    scores: dict[str, ClassScores]

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Pooling":
        """The inverse of `dataclasses.asdict`."""
        scores = {sex: ClassScores(own["count"], tuple(own["misses"])) for sex, own in data["scores"].items()}
        return cls(float(data["prior"]), float(data["correlation"]), scores)


def fit_pooling(predictions: Iterable[Prediction], sexes: Mapping[str, str]) -> Pooling | None:
    """Fit on calibrated predictions for people that the network was not trained on.

    `sexes` gives each person's true sex. None unless there are people of both sexes.
    """
    evidence = _Evidence()
    for prediction in predictions:
        if prediction.person in sexes:
            evidence.add(prediction)
    male = np.array([sexes[person] == _MALE for person in evidence.fingers], bool)
    if male.all() or not male.any():
        return None
    means, counts = np.array([evidence.of(person) for person in evidence.fingers]).T
    prior = log(counts[male].sum() / counts[~male].sum())
    # Ties go to the first: the most cautious. The floor keeps a few easy people from making ten witnesses.
    correlation = min(
        np.linspace(1, 0.2, 81), key=lambda r: log_loss(_pooled(means, counts, prior, r), male.astype(float))
    )
    right = sigmoid(_pooled(means, counts, prior, correlation) * np.where(male, 1, -1))
    scores = {
        sex: ClassScores(int(own.sum()), tuple(np.sort(right[own & (right <= 0.5)]).tolist()))
        for sex, own in ((_FEMALE, ~male), (_MALE, male))
    }
    return Pooling(prior, round(float(correlation), 2), scores)


def pool(
    predictions: Iterable[Prediction], pooling: Pooling, error_rate: float | None = None
) -> list[Prediction]:
    """One row for each person, in order of first appearance, with no `source` or `finger`.

    A row that names no person stays as it is, and a person without a usable print keeps their first
    row. The candidates miss at most `error_rate` of the people of each sex.
    """
    decider = Decider(SEXES, Calibration(1.0, {len(SEXES): pooling.scores}), error_rate=error_rate)
    evidence = _Evidence()
    first: dict[str | int, Prediction] = {}
    for place, prediction in enumerate(predictions):
        first.setdefault(place if prediction.person is None else prediction.person, prediction)
        evidence.add(prediction)

    def estimate(row: Prediction) -> Prediction:
        if row.person not in evidence.fingers:
            return row
        log_odds = _pooled(*evidence.of(row.person), pooling.prior, pooling.correlation)
        candidates, probabilities = decider.decide(np.array([0.0, log_odds]))
        return Prediction(
            source=None,
            person=row.person,
            status="classified" if len(candidates) == 1 else "uncertain",
            label=candidates[0],
            confidence=probabilities[candidates[0]],
            candidates=candidates,
            probabilities=probabilities,
            model=row.model,
        )

    return [estimate(row) for row in first.values()]


class _Evidence:
    """The log odds of male from each impression of each finger of each person."""

    def __init__(self) -> None:
        self.fingers: dict[str, dict[int | float, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, prediction: Prediction) -> None:
        if prediction.person is None or prediction.probabilities is None:
            return
        female, male = (max(prediction.probabilities[sex], _LEAST_PROBABILITY) for sex in SEXES)
        log_odds = log(male / female)
        # Where the finger is unknown, equal odds mark a copy of a print, which is no further finger.
        finger = _SAME_FINGER.get(prediction.finger or 0) or log_odds
        self.fingers[prediction.person][finger].append(log_odds)

    def of(self, person: str) -> tuple[float, int]:
        """The mean over a person's fingers, and their number."""
        fingers = [sum(own) / len(own) for own in self.fingers[person].values()]
        return sum(fingers) / len(fingers), min(len(fingers), 10)


def _pooled(mean: Any, count: Any, prior: float, correlation: float) -> Any:
    """A person's log odds, for numbers or arrays."""
    return prior + (mean - prior) * count / (1 + (count - 1) * correlation)
