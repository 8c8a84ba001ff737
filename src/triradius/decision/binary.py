"""Calibration of a two-class model. Where one class is rare, a temperature alone cannot do it."""

import numpy as np

#: A network that ranks prints no better than chance gets this slope, and so answers with the base rate.
_LEAST_SLOPE = 1e-3


def sigmoid(log_odds: np.ndarray) -> np.ndarray:
    """Probabilities from log odds."""
    return np.exp(-np.logaddexp(0, -log_odds))


def log_loss(log_odds: np.ndarray, target: np.ndarray) -> float:
    """The mean cross-entropy of `log_odds` against targets from 0 to 1."""
    return float((np.logaddexp(0, log_odds) - target * log_odds).mean())


def fit_platt(logits: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Platt scaling: a temperature, and an offset to add to the second of two logits before it.

    `logits` is (prints, 2), and `second` says which prints belong to the second class.
    """
    margins = (logits[:, 1] - logits[:, 0]).astype(float)
    # Smoothed targets keep the fit finite where the margins separate the classes.
    target = np.where(second, (second.sum() + 1) / (second.sum() + 2), 1 / ((~second).sum() + 2))
    slope, bias = _regress(np.stack([margins, np.ones_like(margins)], 1), target)
    if slope < _LEAST_SLOPE:
        slope = _LEAST_SLOPE
        bias = np.log(target.mean() / (1 - target.mean())) - slope * margins.mean()
    return float(1 / slope), float(bias / slope)


def _regress(inputs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The weights of a logistic regression, by Newton's method."""
    weights = np.zeros(inputs.shape[1])
    for _ in range(30):
        p = sigmoid(inputs @ weights)
        curvature = (inputs.T * (p * (1 - p))) @ inputs + 1e-6 * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, inputs.T @ (p - target))
    return weights
