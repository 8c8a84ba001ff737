"""How often the likeliest class is right. A refusal is wrong, unless a figure states its rejection rate."""

from typing import Any

import numpy as np

from triradius.decision.calibration import merging
from triradius.evaluation.answers import Answers
from triradius.evaluation.intervals import Estimate, estimate, ratio, share
from triradius.patterns import NATURAL_SHARES, SCHEMES

#: 1.8% is the rate at which most papers on SD4 report.
REJECTION_RATES = (0.0, 0.005, 0.01, 0.018, 0.03, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)


def natural_shares(classes: tuple[str, ...]) -> np.ndarray | None:
    """The share of all fingers in each class; None if the classes are not patterns."""
    if classes not in SCHEMES.values():
        return None
    shares = np.array(list(NATURAL_SHARES.values())) @ merging(tuple(NATURAL_SHARES), classes)
    return np.asarray(shares / shares.sum())


def accuracy(answers: Answers) -> dict[str, Estimate]:
    """Accuracy by either label and by the first alone: over prints, over classes and at natural shares.

    The balanced figure is over the classes that are present; the natural one needs them all.
    """
    natural = natural_shares(answers.classes)
    present = answers.first.any(0)
    first = answers.first.astype(float)
    scorings = {"": answers.right, "_first_label": answers.hits(answers.first)}

    def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
        figures = {}
        for suffix, right in scorings.items():
            recall = ratio(weights @ (first * right[:, None]), weights @ first)
            figures[f"overall{suffix}"] = share(weights, right)
            figures[f"balanced{suffix}"] = np.nanmean(recall[:, present], axis=1)
            if natural is not None:
                figures[f"natural{suffix}"] = recall @ natural
        return figures

    return estimate(answers.groups, statistics)


def majority_baseline(answers: Answers) -> dict[str, Any]:
    """What always answering the commonest first label would score."""
    commonest = int(answers.first.sum(0).argmax())
    return {
        "label": answers.classes[commonest],
        "accuracy": float(answers.either[:, commonest].mean()),
        "balanced": float(
            np.nanmean(ratio(answers.either[:, commonest] * 1.0 @ answers.first, answers.first.sum(0)))
        ),
    }


def confusion(answers: Answers) -> dict[str, Any]:
    """Counts by true class (rows) and answer (columns, then refusals).

    In `either_label`, a print answered with its second label counts in the row of that label.
    """
    size = len(answers.classes)
    first = answers.first.argmax(1)

    def counts(rows: np.ndarray) -> list[list[int]]:
        cells = np.bincount(rows * (size + 1) + answers.label, minlength=size * (size + 1))
        return [row.tolist() for row in cells.reshape(size, size + 1)]

    return {
        "rows": list(answers.classes),
        "columns": [*answers.classes, "refused"],
        "first_label": counts(first),
        "either_label": counts(np.where(answers.right, answers.label, first)),
    }


def by_class(answers: Answers) -> dict[str, dict[str, float | None]]:
    """Figures for the prints of each first label; precision, recall and F1 count that label alone."""
    figures: dict[str, dict[str, float | None]] = {}
    for number, name in enumerate(answers.classes):
        own, given = answers.first[:, number], answers.label == number
        figures[name] = {
            "count": int(own.sum()),
            "accuracy": mean(answers.right[own]),
            "precision": mean(own[given]),
            "recall": mean(given[own]),
            "f1": float(2 * (own & given).sum() / (own.sum() + given.sum())) if (own | given).any() else None,
            "coverage": mean(answers.covered[own]),
            "mean_size": mean(answers.candidates[own & answers.answered].sum(1)),
        }
    return figures


def rejection_curve(answers: Answers) -> list[dict[str, float]]:
    """Accuracy on the rest when at most each share of prints is rejected: refusals, then the least sure."""
    right = answers.right[np.argsort(answers.probabilities.max(1), kind="stable")]
    counts = [int(rate * len(right) + 1e-9) for rate in REJECTION_RATES]
    return [
        {"rate": rate, "rejected": count, "accuracy": float(right[count:].mean())}
        for rate, count in zip(REJECTION_RATES, counts, strict=True)
    ]


def mean(values: np.ndarray) -> float | None:
    """The mean, or None of nothing."""
    return float(values.mean()) if values.size else None
