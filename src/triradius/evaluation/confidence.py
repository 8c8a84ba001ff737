"""Whether the probabilities and the candidates can be trusted."""

from typing import Any

import numpy as np

from triradius.evaluation.accuracy import mean
from triradius.evaluation.answers import Answers
from triradius.evaluation.intervals import estimate, ratio, share

# Finer towards 1, where most prints are.
_BIN_EDGES = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_ROC_POINTS = 101


def reliability(answers: Answers) -> dict[str, Any] | None:
    """Confidence against accuracy over the prints that were answered; None if there are none."""
    if not answers.answered.any():
        return None
    confidence = answers.probabilities.max(1)[answers.answered]
    right = answers.right[answers.answered]
    numbers = np.digitize(confidence, _BIN_EDGES)
    return {
        "mean_confidence": float(confidence.mean()),
        "accuracy": float(right.mean()),
        "expected_error": float(np.abs(np.bincount(numbers, confidence - right)).sum() / len(right)),
        "brier": float(np.square(confidence - right).mean()),
        "bins": [
            {
                "count": int(inside.sum()),
                "confidence": mean(confidence[inside]),
                "accuracy": mean(right[inside]),
            }
            for inside in numbers == np.unique(numbers)[:, None]
        ],
    }


def candidate_sets(answers: Answers) -> dict[str, Any]:
    """How often the candidates hold a true class (a refusal does not), and how many the answers list."""
    sizes, labelled = answers.candidates.sum(1), answers.labelled()

    def coverage(weights: np.ndarray) -> dict[str, np.ndarray]:
        return {"coverage": share(weights, labelled.covered)}

    return {
        **(estimate(labelled.groups, coverage) if labelled else {"coverage": None}),
        "mean_size": mean(sizes[answers.answered]),
        "sizes": np.bincount(sizes, minlength=len(answers.classes) + 1).tolist(),
        "accuracy_when_single": mean(labelled.right[labelled.candidates.sum(1) == 1]),
    }


def separation(answers: Answers) -> dict[str, Any]:
    """For two classes, the ROC curve of the first and the area under it, over the prints answered."""
    kept = np.flatnonzero(answers.answered)
    kept = kept[np.argsort(-answers.probabilities[kept, 0], kind="stable")]
    positive = answers.first[kept, 0]
    if positive.all() or not positive.any():
        return {"auc": None, "roc": []}
    ties = np.flatnonzero(np.diff(answers.probabilities[kept, 0], prepend=np.inf))

    def curve(weights: np.ndarray) -> list[np.ndarray]:
        """False and true positive rates, from (0, 0) through each distinct probability."""
        counts = (
            np.add.reduceat(weights[:, kept] * side, ties, axis=1).cumsum(1) for side in (~positive, positive)
        )
        return [np.pad(ratio(count, count[:, -1:]), ((0, 0), (1, 0))) for count in counts]

    def area(weights: np.ndarray) -> dict[str, np.ndarray]:
        false, true = curve(weights)
        return {"auc": np.asarray(np.trapezoid(true, false, axis=1))}

    (false,), (true,) = curve(np.ones((1, len(answers))))
    shown = np.unique(np.linspace(0, len(ties), _ROC_POINTS).round().astype(int))
    roc = [{"false_positive_rate": float(false[i]), "true_positive_rate": float(true[i])} for i in shown]
    return {**estimate(answers.groups, area), "roc": roc}
