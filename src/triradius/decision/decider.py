"""From logits to a label, its confidence and the candidates."""

from typing import NamedTuple

import numpy as np

from triradius.decision.calibration import Calibration, merging
from triradius.decision.conformal import DEFAULT_ERROR_RATE, ConformalRule, conformal_rule
from triradius.decision.fuzzy import FuzzyRule
from triradius.errors import UsageError
from triradius.patterns import choose_scheme

_DECIMALS = 6


class Decision(NamedTuple):
    """The candidates, likeliest first, and the probability of every class."""

    candidates: tuple[str, ...]
    probabilities: dict[str, float]


class Decider:
    """Decides in one scheme of classes, by the conformal rule or else by a fuzzy one."""

    def __init__(
        self,
        model_classes: tuple[str, ...],
        calibration: Calibration,
        *,
        classes: int | None = None,
        error_rate: float | None = None,
        fuzzy: FuzzyRule | None = None,
    ) -> None:
        if fuzzy is not None and error_rate is not None:
            raise UsageError("Give an error rate or fuzzy thresholds, not both.")
        self.classes = choose_scheme(model_classes, classes)
        self._calibration = calibration
        self._merging = merging(model_classes, self.classes)
        scores = [calibration.scores[len(self.classes)][name] for name in self.classes]
        rate = DEFAULT_ERROR_RATE if error_rate is None else error_rate
        self.rule: FuzzyRule | ConformalRule = fuzzy or conformal_rule(scores, rate)

    def decide(self, logits: np.ndarray) -> Decision:
        """The decision for one print's logits over the model's own classes."""
        exact = (self._calibration.probabilities(logits) @ self._merging).tolist()
        ranking = sorted(range(len(exact)), key=exact.__getitem__, reverse=True)
        return Decision(
            tuple(self.classes[i] for i in self.rule.choose(exact, ranking)),
            {name: round(p, _DECIMALS) for name, p in zip(self.classes, exact, strict=True)},
        )
