"""From a network's logits to probabilities, and the evidence that candidate sets rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import exp, inf
from typing import Any

import numpy as np

from triradius.decision.binary import fit_platt
from triradius.patterns import ARCH, TENTED_ARCH, merge, schemes_within

#: The true classes of one print: its label, then its second label if it has one.
Truth = tuple[str, ...]
#: A ratio that survives the rounding of probabilities.
_LEAST_LEAD = 1.001


@dataclass(frozen=True, slots=True)
class ClassScores:
    """How the calibration prints of one class fared."""

    count: int
    #: For each print whose likeliest class was wrong, the probability of its label; ascending.
    misses: tuple[float, ...]


#: For each scheme, keyed by its number of classes, the scores of each class.
Scores = dict[int, dict[str, ClassScores]]


@dataclass(frozen=True, slots=True)
class PartialViews:
    """The scores of views whose pattern the locator is less sure of than `below`, in log odds."""

    below: float
    scores: Scores


@dataclass(frozen=True, slots=True)
class Calibration:
    """How logits become probabilities, and how the calibration prints fared under them."""

    temperature: float
    scores: Scores
    #: Added to the logits before the temperature divides them; one for each class, or none.
    offsets: tuple[float, ...] = ()
    #: The places of the arches, and a factor for their odds, where they are rarer in use than in training.
    arches: tuple[int, ...] = ()
    arch_odds: float = 1.0
    #: Grades of partial view, each poorer than the one before.
    partial: tuple[PartialViews, ...] = ()
    #: A whorl this likely is always a candidate, as is any class this likely beside a likelier whorl.
    whorl_doubt: float = 1.0
    #: The least probability of a class that is the only candidate.
    least_alone: float = 0.0

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Calibration":
        """The inverse of `dataclasses.asdict`, through JSON. Format 1 has only the first three fields."""
        return cls(
            float(data["temperature"]),
            _scores_from(data["scores"]),
            tuple(data["offsets"]),
            tuple(data.get("arches", ())),
            data.get("arch_odds", 1.0),
            tuple(PartialViews(own["below"], _scores_from(own["scores"])) for own in data.get("partial", ())),
            data.get("whorl_doubt", 1.0),
            data.get("least_alone", 0.0),
        )

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Calibrated probabilities, for logits (prints, classes)."""
        return np.array([self.of_print(row) for row in logits.tolist()]).reshape(logits.shape)

    def of_print(self, logits: Sequence[float]) -> list[float]:
        """One print's calibrated probabilities. For so few numbers, lists are much quicker than arrays."""
        if self.offsets:
            logits = [logit + offset for logit, offset in zip(logits, self.offsets, strict=True)]
        top = max(logits)
        weights = [exp((logit - top) / self.temperature) for logit in logits]
        if self.arches:
            factor = self._rarity(weights)
            weights = [weight * factor if i in self.arches else weight for i, weight in enumerate(weights)]
        total = sum(weights)
        return [weight / total for weight in weights]

    def _rarity(self, weights: list[float]) -> float:
        """The arches fall no further than a tie, so that the label stays, in five classes and in four."""
        arches = [weights[i] for i in self.arches]
        rival = max(weight for i, weight in enumerate(weights) if i not in self.arches)
        lead = next((lead for lead in (max(arches), sum(arches)) if lead >= rival), inf)
        return min(max(rival * _LEAST_LEAD / lead, self.arch_odds), 1)


def _scores_from(data: Mapping[str, Any]) -> Scores:
    return {
        int(count): {name: ClassScores(own["count"], tuple(own["misses"])) for name, own in scheme.items()}
        for count, scheme in data.items()
    }


def merging(classes: tuple[str, ...], scheme: tuple[str, ...]) -> np.ndarray:
    """The matrix that sums probabilities over `classes` into probabilities over `scheme`."""
    return np.array([[merge(name, scheme) == merged for merged in scheme] for name in classes], dtype=float)


def softmax(logits: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    """Probabilities along the last axis."""
    weights = np.exp((logits.astype(float) - logits.max(-1, keepdims=True)) / temperature)
    return weights / weights.sum(-1, keepdims=True)


def truth_matrix(truths: Sequence[Truth], classes: tuple[str, ...]) -> np.ndarray:
    """(prints, classes): whether each class is a true one for each print."""
    merged = [{merge(label, classes) for label in truth} for truth in truths]
    return np.array([[name in truth for name in classes] for truth in merged], bool).reshape(-1, len(classes))


def fit_calibration(
    logits: np.ndarray, truths: Sequence[Truth], classes: tuple[str, ...], arch_odds: float = 1.0
) -> Calibration:
    """Calibrate on the logits (prints, classes) of prints that the network was not trained on.

    `arch_odds` below 1 makes up for arches being rarer in use than among these prints.
    """
    right = truth_matrix(truths, classes)
    if len(classes) == 2:
        temperature, offset = fit_platt(logits, right[:, 1])
        scaling = Calibration(temperature, {}, (0.0, offset))
    else:
        arches = tuple(i for i, name in enumerate(classes) if arch_odds < 1 and name in (ARCH, TENTED_ARCH))
        scaling = Calibration(_fit_temperature(logits, right), {}, arches=arches, arch_odds=arch_odds)
    return replace(scaling, scores=scores_of(scaling.probabilities(logits), truths, classes))


def scores_of(probabilities: np.ndarray, truths: Sequence[Truth], classes: tuple[str, ...]) -> Scores:
    """How prints with these probabilities fared, in every scheme."""
    return {
        count: _class_scores(probabilities @ merging(classes, scheme), truths, scheme)
        for count, scheme in schemes_within(classes).items()
    }


def _fit_temperature(logits: np.ndarray, right: np.ndarray) -> float:
    """The temperature under which confidence best predicts that the likeliest class is a true one."""
    hit = right[np.arange(len(right)), logits.argmax(1)]
    # Platt's smoothed targets: a small set without errors must not drive confidence to 1.
    target = np.where(hit, (hit.sum() + 1) / (hit.sum() + 2), 0.0)

    def loss(temperature: float) -> float:
        confidence = softmax(logits, temperature).max(1).clip(1e-9, 1 - 1e-9)
        return float(-(target * np.log(confidence) + (1 - target) * np.log1p(-confidence)).sum())

    return round(float(min(np.geomspace(0.05, 20, 241), key=loss)), 4)


def _class_scores(
    probabilities: np.ndarray, truths: Sequence[Truth], scheme: tuple[str, ...]
) -> dict[str, ClassScores]:
    missed = ~truth_matrix(truths, scheme)[np.arange(len(truths)), probabilities.argmax(1)]
    first = truth_matrix([truth[:1] for truth in truths], scheme)
    return {
        name: ClassScores(int(own.sum()), tuple(np.sort(column[own & missed]).tolist()))
        for name, own, column in zip(scheme, first.T, probabilities.T, strict=True)
    }
