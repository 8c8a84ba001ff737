"""Fitting the embedding, in closed form: linear discriminant analysis of pairs of impressions."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

import numpy as np
import scipy.linalg

from triradius.model.embedding import GRID, LENGTH, MEASURES, Embedder, Pattern, departures

#: Added to the variance between impressions, so that no combination is trusted for the luck of a few pairs.
_RIDGE = 0.4
#: A print without a mate is paired with a copy of itself, as often as it takes to reach this many pairs.
_FEWEST_PAIRS = 1500
#: A copy shares its print's flaws, which no second impression would. Noise of this spread stands in for them.
_COPY_NOISE = 0.5
#: How far a copy is nudged: about as far as the poses of two impressions differ.
_COPY_NUDGE = np.array([1.2, 1.7, 0.1, 0.03])
#: The points of `GRID` in the order of their mirror images, and the measures that change sign in a mirror.
_MIRRORED = np.abs(GRID + GRID.conj()[:, None]).argmin(1)
_SIGNS = np.array([1, -1, 1, -1, 1, 1], np.float32)[:, None]


def fit_embedding(
    patterns: Iterable[Pattern], fingers: Sequence[Hashable], rng: np.random.Generator
) -> bytes:
    """An `Embedder`'s data, from patterns at the poses that the locator gives.

    Prints with equal `fingers` are impressions of one finger, and not copies of one impression.
    """
    impressions = defaultdict(list)
    for place, finger in enumerate(fingers):
        impressions[finger].append(place)
    mates = np.array([pair for own in impressions.values() for pair in pairwise(own)], int).reshape(-1, 2)
    lone = [own[0] for own in impressions.values() if len(own) == 1] or list(range(len(fingers)))
    copied = np.resize(rng.permutation(lone), max(_FEWEST_PAIRS - len(mates), min(len(lone), _FEWEST_PAIRS)))
    wanted = np.bincount(copied, minlength=len(fingers))

    views, copies = [], []
    for pattern, count in zip(patterns, wanted, strict=True):
        views.append(pattern.views()[0])
        copies += [_copies(pattern, rng) for _ in range(count)]
    pairs = np.concatenate([np.array(views)[mates], copies])
    pairs = np.concatenate([pairs, pairs[..., _MIRRORED] * _SIGNS])
    seen = pairs[:, :, MEASURES:]
    typical = (pairs[:, :, :MEASURES] * seen).sum((0, 1)) / (seen.sum((0, 1)) + 1)
    first, second = (departures(pairs[:, side], typical) for side in (0, 1))
    return Embedder.of(typical, _discriminants(first, second, 2 * len(copies) / len(pairs))).data


def _copies(pattern: Pattern, rng: np.random.Generator) -> np.ndarray:
    """Two views of one print, each nudged, of which the second is cut to the oval of a plain impression."""
    views = pattern.views(rng.normal(size=(2, 4)) * _COPY_NUDGE / np.sqrt(2))
    offsets = GRID - complex(rng.normal(0, 3), rng.normal(-2, 4))
    outside = np.hypot(offsets.real / rng.uniform(14, 30), offsets.imag / rng.uniform(20, 36))
    views[1, MEASURES] *= (6 * (1 - outside) + 0.5).clip(0, 1)
    return views


def _discriminants(first: np.ndarray, second: np.ndarray, copied: float) -> np.ndarray:
    """(numbers, LENGTH): the directions in which fingers differ most against their impressions, best first.

    `copied` is the share of the pairs that are copies.
    """
    apart, together = first - second, first + second
    within, between = (part.T @ part / (2 * len(part)) for part in (apart, together))
    size = len(within)
    within[np.diag_indices(size)] += _RIDGE + copied * _COPY_NOISE**2
    ratios, directions = scipy.linalg.eigh(between, within, subset_by_index=(size - LENGTH, size - 1))
    # A direction counts by how surely it is signal; the few that hold the class must not drown the rest.
    weights = np.sqrt((ratios - 0.5).clip(0.05) / (ratios + 1)) * (ratios + 1) ** -0.25
    return (directions * weights)[:, ::-1]
