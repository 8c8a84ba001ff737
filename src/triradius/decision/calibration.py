"""From a network's logits to probabilities, and the evidence that candidate sets rest on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from triradius.decision.binary import fit_platt
from triradius.patterns import merge, schemes_within

#: The true classes of one print: its label, then its second label if it has one.
Truth = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ClassScores:
    """How the calibration prints of one class fared."""

    count: int
    #: For each print whose likeliest class was wrong, the probability of its label; ascending.
    misses: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Calibration:
    """A temperature for the logits, and scores for each scheme, keyed by its number of classes."""

    temperature: float
    scores: dict[int, dict[str, ClassScores]]
    #: Added to the logits before the temperature divides them; one for each class, or none.
    offsets: tuple[float, ...] = ()

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        """Calibrated probabilities along the last axis."""
        return softmax(logits + np.array(self.offsets) if self.offsets else logits, self.temperature)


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


def fit_calibration(logits: np.ndarray, truths: Sequence[Truth], classes: tuple[str, ...]) -> Calibration:
    """Calibrate on the logits (prints, classes) of prints that the network was not trained on."""
    right = truth_matrix(truths, classes)
    if len(classes) == 2:
        temperature, offset = fit_platt(logits, right[:, 1])
        scaling = Calibration(temperature, {}, (0.0, offset))
    else:
        scaling = Calibration(_fit_temperature(logits, right), {})
    probabilities = scaling.probabilities(logits)
    scores = {
        count: _class_scores(probabilities @ merging(classes, scheme), truths, scheme)
        for count, scheme in schemes_within(classes).items()
    }
    return replace(scaling, scores=scores)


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
