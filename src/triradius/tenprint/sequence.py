"""Checking the order of the rolled prints against the slaps, whose fingers cannot be out of order."""

from collections.abc import Mapping
from itertools import combinations
from math import log
from typing import NamedTuple

from triradius.fingers import FINGERS, NAMES, on_right_hand, opposite
from triradius.patterns import NATURAL_SHARES
from triradius.tenprint.finger import Finger

#: How often two impressions of one finger get classes that have nothing to do with each other.
_ASTRAY = 0.03
#: The log odds by which an exchange must beat the order given. One sure contradiction falls short of it.
_CONVINCING = 5.0


class Swap(NamedTuple):
    """Pairs of positions whose rolled prints seem to be in each other's places."""

    pairs: tuple[tuple[int, int], ...]

    @property
    def message(self) -> str:
        if len(self.pairs) > 1:
            return "The rolled prints match the slaps of the other hand: the hands may be swapped."
        first, second = (NAMES[finger] for finger in self.pairs[0])
        return f"By the slaps, the rolled {first} and {second} may be swapped."


def find_swaps(rolled: Mapping[int, Finger], plain: Mapping[int, Finger]) -> list[Swap]:
    """The exchanges that make the rolled prints fit the plain ones far better than they do as given.

    Only classes are compared, so two fingers of one class can be exchanged unseen.
    """
    if not rolled or not plain:
        return []
    fit = {(r, p): _fit(rolled[r], plain[p]) for r in rolled for p in plain}

    def gain(a: int, b: int) -> float:
        return fit.get((a, b), 0) + fit.get((b, a), 0) - fit.get((a, a), 0) - fit.get((b, b), 0)

    def contradictions(*fingers: int) -> int:
        both = [f for f in fingers if f in rolled and f in plain]
        return sum(set(rolled[f].candidates).isdisjoint(plain[f].candidates) for f in both)

    hands = [(finger, opposite(finger)) for finger in FINGERS[:5]]
    # Of exchanges that fit alike, the nearest fingers of one hand are the likeliest.
    pairs = sorted(
        combinations(FINGERS, 2),
        key=lambda p: (-round(gain(*p)), on_right_hand(p[0]) != on_right_hand(p[1]), p[1] - p[0]),
    )
    swaps, moved, total = [], set(), 0.0
    for pair in pairs:
        if gain(*pair) > _CONVINCING and contradictions(*pair) and moved.isdisjoint(pair):
            swaps.append(Swap((pair,)))
            moved |= set(pair)
            total += gain(*pair) - _CONVINCING
    # One mistake explains more simply than several.
    if contradictions(*FINGERS) > 2 and sum(gain(*pair) for pair in hands) - _CONVINCING > total:
        return [Swap(tuple(hands))]
    return swaps


def _fit(first: Finger, second: Finger) -> float:
    """The log odds that two prints are of one finger rather than of two, by their classes."""
    one, other = (
        f.probabilities or dict.fromkeys(f.candidates, 1 / len(f.candidates)) for f in (first, second)
    )
    # A rare class in common says more, but no more than a loop or a whorl is trusted to.
    same = sum(p * other.get(name, 0.0) for name, p in one.items()) / max(NATURAL_SHARES.values())
    return log(_ASTRAY + (1 - _ASTRAY) * same)
