"""95% intervals by resampling people, since one person's prints succeed and fail together."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np

from triradius.datasets.groups import find_groups
from triradius.datasets.samples import Sample
from triradius.decision.wilson import wilson

RESAMPLES = 1000
_WEIGHTS_AT_ONCE = 2_000_000

#: Maps weights (resamples, items) to named figures (resamples,); NaN where a figure is undefined.
Statistics = Callable[[np.ndarray], dict[str, np.ndarray]]


class Estimate(TypedDict):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


def numbered(keys: Iterable[Hashable]) -> np.ndarray:
    """A number for each key, from 0 in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int)


def groups_of(samples: Sequence[Sample]) -> np.ndarray:
    """The unit that each print is resampled with: its person, else its finger, else its file."""
    return numbered(find_groups([replace(sample, fold=None) for sample in samples]))


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """`top / bottom`, with NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def share(weights: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """The weighted mean of `hits`, for each row of weights."""
    return weights @ hits / weights.sum(1)


def estimate(groups: np.ndarray, statistics: Statistics) -> dict[str, Estimate]:
    """Each figure that is defined, with the middle 95% of its values when whole groups are redrawn.

    Every figure is a share of some kind. Resampling finds no doubt in 20 right out of 20, so no
    interval is narrower than Wilson's for as many independent items.
    """
    rng = np.random.default_rng(0)
    count = int(groups.max()) + 1
    rows = int(np.clip(_WEIGHTS_AT_ONCE // len(groups), 1, RESAMPLES))
    rounds = []
    for _ in range(-(-RESAMPLES // rows)):
        times = np.array(
            [np.bincount(draw, minlength=count) for draw in rng.integers(count, size=(rows, count))]
        )
        rounds.append(statistics(times.astype(float)[:, groups]))
    estimates = {}
    for name, (value,) in statistics(np.ones((1, len(groups)))).items():
        if not np.isnan(value):
            low, high = np.nanquantile(np.concatenate([figures[name] for figures in rounds]), (0.025, 0.975))
            least, most = wilson(float(value), len(groups))
            estimates[name] = Estimate(
                value=float(value), low=min(float(low), least), high=max(float(high), most)
            )
    return estimates
