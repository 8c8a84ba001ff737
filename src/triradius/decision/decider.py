"""From logits to a label, its confidence and the candidates."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from triradius.decision.calibration import Calibration, Scores, merging
from triradius.decision.conformal import DEFAULT_ERROR_RATE, ConformalRule, conformal_rule
from triradius.decision.fuzzy import FuzzyRule
from triradius.errors import UsageError
from triradius.patterns import WHORL, choose_scheme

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
        rate = DEFAULT_ERROR_RATE if error_rate is None else error_rate
        self.rule: FuzzyRule | ConformalRule = fuzzy or self._conformal(calibration.scores, rate)
        #: The rule for each grade of partial view. A poorer view never has a higher threshold.
        self._partial: list[tuple[float, ConformalRule]] = []
        if isinstance(rule := self.rule, ConformalRule):
            for views in calibration.partial:
                own = self._conformal(views.scores, rate).thresholds
                rule = replace(rule, thresholds=tuple(map(min, rule.thresholds, own)))
                self._partial.insert(0, (views.below, rule))

    def decide(self, logits: np.ndarray, in_view: float = inf) -> Decision:
        """The decision for one print's logits over the model's own classes.

        `in_view` is the locator's log odds that it sees the centre of a pattern.
        """
        exact = (self._calibration.of_print(logits.tolist()) @ self._merging).tolist()
        ranking = sorted(range(len(exact)), key=exact.__getitem__, reverse=True)
        rule = next((rule for below, rule in self._partial if in_view < below), self.rule)
        return Decision(
            tuple(self.classes[i] for i in rule.choose(exact, ranking)),
            {name: round(p, _DECIMALS) for name, p in zip(self.classes, exact, strict=True)},
        )

    def _conformal(self, scores: Scores, error_rate: float) -> ConformalRule:
        rule = conformal_rule([scores[len(self.classes)][name] for name in self.classes], error_rate)
        return replace(
            rule,
            whorl=self.classes.index(WHORL) if WHORL in self.classes else None,
            whorl_doubt=self._calibration.whorl_doubt,
            least_alone=self._calibration.least_alone,
        )
