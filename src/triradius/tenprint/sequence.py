"""Checking the order of the rolled prints against the slaps, whose fingers cannot be out of order."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import exp, log
from typing import NamedTuple

import numpy as np

from triradius.fingers import FINGERS, NAMES, on_right_hand, opposite
from triradius.patterns import NATURAL_SHARES
from triradius.tenprint.finger import Finger

#: How often two impressions of one finger get unrelated classes, and unrelated embeddings.
_CLASS_ASTRAY, _EMBEDDING_ASTRAY = 0.03, 0.1
#: The likeness of embeddings at which one finger is as likely as two of a person's, and the log odds that a
#: likeness of 1 more would add. No likeness counts for more than the last.
_EVEN_LIKENESS, _STEEPNESS, _MOST_LIKENESS = 0.33, 16.0, 0.6
#: The log odds by which an exchange must beat the order given. One print that differs falls short of it.
_CONVINCING = 5.0


class Seen(NamedTuple):
    """One finger in its rolled prints, or in the slaps."""

    finger: Finger
    embeddings: Sequence[bytes] = ()


class Swap(NamedTuple):
    """Pairs of positions whose rolled prints seem to be in each other's places."""

    pairs: tuple[tuple[int, int], ...]

    @property
    def message(self) -> str:
        if len(self.pairs) > 1:
            return "The rolled prints match the slaps of the other hand: the hands may be swapped."
        first, second = (NAMES[finger] for finger in self.pairs[0])
        return f"By the slaps, the rolled {first} and {second} may be swapped."


def packed(embedding: np.ndarray | None) -> bytes | None:
    """An embedding's direction, in a byte a number."""
    return (
        None
        if embedding is None
        else np.rint(127 * embedding / np.abs(embedding).max()).astype(np.int8).tobytes()
    )


def find_swaps(rolled: Mapping[int, Seen], plain: Mapping[int, Seen]) -> list[Swap]:
    """The exchanges that make the rolled prints fit the plain ones far better than they do as given."""
    if not rolled or not plain:
        return []
    fit = {(r, p): _fit(rolled[r], plain[p]) for r in rolled for p in plain}

    def gain(a: int, b: int) -> float:
        return fit.get((a, b), 0) + fit.get((b, a), 0) - fit.get((a, a), 0) - fit.get((b, b), 0)

    def rank(pair: tuple[int, int]) -> tuple[int, bool, int]:
        """Of exchanges that fit alike, the nearest fingers of one hand are the likeliest."""
        return -round(gain(*pair)), on_right_hand(pair[0]) != on_right_hand(pair[1]), pair[1] - pair[0]

    misfits = {finger for finger in FINGERS if fit.get((finger, finger), 0) < 0}
    swaps, moved, total = [], set[int](), 0.0
    for pair in sorted(combinations(FINGERS, 2), key=rank):
        if gain(*pair) > _CONVINCING and misfits.intersection(pair) and moved.isdisjoint(pair):
            swaps.append(Swap((pair,)))
            moved |= set(pair)
            total += gain(*pair) - _CONVINCING
    # One mistake explains more simply than several.
    hands = tuple((finger, opposite(finger)) for finger in FINGERS[:5])
    if len(misfits) > 2 and sum(gain(*pair) for pair in hands) - _CONVINCING > total:
        return [Swap(hands)]
    return swaps


def _fit(first: Seen, second: Seen) -> float:
    """The log odds that two prints are of one finger rather than of two."""
    one, other = (
        f.probabilities or dict.fromkeys(f.candidates, 1 / len(f.candidates))
        for f in (first.finger, second.finger)
    )
    # A rare class in common says more, but it is trusted no further than a loop or a whorl.
    same = sum(p * other.get(name, 0.0) for name, p in one.items()) / max(NATURAL_SHARES.values())
    by_class = log(_CLASS_ASTRAY + (1 - _CLASS_ASTRAY) * same)
    if not (first.embeddings and second.embeddings):
        return by_class
    likeness = min(max(_likeness(a, b) for a in first.embeddings for b in second.embeddings), _MOST_LIKENESS)
    odds = exp(_STEEPNESS * (likeness - _EVEN_LIKENESS))
    # The embedding has seen the pattern too, so the class adds only half of its worth.
    return log(_EMBEDDING_ASTRAY + (1 - _EMBEDDING_ASTRAY) * odds) + by_class / 2


def _likeness(first: bytes, second: bytes) -> float:
    one, other = (np.frombuffer(each, np.int8).astype(np.float32) for each in (first, second))
    return float(one @ other / np.sqrt((one @ one) * (other @ other)))
