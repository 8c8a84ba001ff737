"""A study's figures: frequencies, indices and counts by group, with 95% intervals by person."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from triradius.decision.wilson import wilson
from triradius.fingers import FINGERS, NAMES
from triradius.patterns import ARCH, LOOP, SUBTYPES, TENTED_ARCH, TRACINGS, WHORL
from triradius.tables.text import folded
from triradius.tenprint.card import Tenprint
from triradius.tenprint.finger import ANY_ARCH, ARCHES, RADIAL_LOOP, ULNAR_LOOP
from triradius.tenprint.gathering import Tenprints

EVERYONE, NO_GROUP = "everyone", "(no group)"
BOTH_HANDS = "both hands"
#: The fingers that a figure may be over, by name, as places from 0.
SCOPES = {BOTH_HANDS: slice(0, 10), "right hand": slice(0, 5), "left hand": slice(5, 10)}
SCOPES |= {NAMES[finger]: slice(finger - 1, finger) for finger in FINGERS}
_PATTERNS = (ARCH, TENTED_ARCH, ANY_ARCH, ULNAR_LOOP, RADIAL_LOOP, LOOP, WHORL)
_LOOPS = (ULNAR_LOOP, RADIAL_LOOP, LOOP)


class Figure(NamedTuple):
    """One number, with what it rests on and what it had to leave out."""

    #: coverage, pattern, subtype, tracing, index or count.
    table: str
    group: str
    fingers: str
    measure: str
    #: A share from 0 to 1, an index or a mean, and its interval. None where there is nothing to go on.
    value: float | None
    low: float | None
    high: float | None
    #: How many fingers it is over, or people for a total, and how many people those are.
    n: int
    people: int
    #: The share of these fingers that were refused, and of those that could have the measure but lack it.
    refused: float
    unmeasured: float


def study(found: Tenprints) -> list[Figure]:
    """Every figure, for everyone and then for each group."""
    members: dict[str, tuple[str, list[int]]] = {}
    for place, group in enumerate(found.groups if any(found.groups) else ()):
        members.setdefault(folded(group or ""), (group or NO_GROUP, []))[1].append(place)
    groups = [
        members[key] for key in sorted(members, key=lambda key: (not key, len(key) * key.isdecimal(), key))
    ]
    groups = [(f"{name} (group)" if name == EVERYONE else name, places) for name, places in groups]
    seen = {pattern for person in found.people for pattern in person.patterns}
    patterns = [name for name in _PATTERNS if name in seen or name not in (ANY_ARCH, LOOP)]
    return [
        figure
        for name, places in [(EVERYONE, list(range(len(found.people)))), *groups]
        for figure in _Group(
            name, [found.people[p] for p in places], [found.refused[p] for p in places]
        ).figures(patterns)
    ]


class _Group:
    """Each array is (people, 10)."""

    def __init__(self, name: str, people: Sequence[Tenprint], refused: Sequence[Sequence[int]]) -> None:
        self._name, self._people = name, people
        self._refused = np.array([[finger in own for finger in FINGERS] for own in refused])
        self._patterns = self._words("patterns")
        self._classified = np.isin(self._patterns, _PATTERNS)

    def figures(self, patterns: Sequence[str]) -> Iterator[Figure]:
        yield from self._coverage()
        for scope in SCOPES:
            for pattern in patterns:
                yield self._figure(
                    "pattern", scope, pattern, self._patterns == pattern, self._classified, share=True
                )
        whorls = self._patterns == WHORL
        for table, names in ("subtype", SUBTYPES), ("tracing", TRACINGS):
            words = self._words(f"{table}s")
            for name in names:
                yield self._figure(table, BOTH_HANDS, name, words == name, words != "", whorls, share=True)
        arches, loops = np.isin(self._patterns, ARCHES), np.isin(self._patterns, _LOOPS)
        for scope in list(SCOPES)[:3]:
            yield self._figure("index", scope, "pattern_intensity", 2 * whorls + loops, self._classified)
            yield self._figure("index", scope, "furuhata", 100 * whorls, loops, known=self._classified)
            yield self._figure("index", scope, "dankmeijer", 100 * arches, whorls, known=self._classified)
        yield from self._counts(self._classified & ~arches)

    def _coverage(self) -> Iterator[Figure]:
        unknown, every = self._patterns == "", np.ones_like(self._refused)
        kinds = {
            "classified": self._classified,
            "uncertain": np.array(
                [[f in person.uncertain_fingers for f in FINGERS] for person in self._people]
            ),
            "refused": self._refused,
            "no_print": unknown & ~self._refused,
            "absent": ~unknown & ~self._classified,
        }
        return (
            self._figure("coverage", BOTH_HANDS, name, own, every, share=True) for name, own in kinds.items()
        )

    def _counts(self, countable: np.ndarray) -> Iterator[Figure]:
        """Arches are left out of a finger's mean: their zeros are always known, and other counts are not."""
        counts = self._numbers("ridge_counts")
        for scope in SCOPES:
            yield self._figure("count", scope, "ridge_count", counts, countable & (counts > 0), countable)
        for name in "radial_count", "ulnar_count":
            side = self._numbers(f"{name}s")
            # A loop has a delta on one side alone.
            has_delta = np.isin(
                self._patterns, (WHORL, ULNAR_LOOP if name == "radial_count" else RADIAL_LOOP)
            )
            yield self._figure("count", BOTH_HANDS, name, side, has_delta & (side >= 0), has_delta)
        for name in "total_ridge_count", "absolute_ridge_count":
            totals = self._numbers(name)[:, None]
            yield self._figure("count", BOTH_HANDS, name, totals, totals >= 0)

    def _figure(
        self,
        table: str,
        scope: str,
        measure: str,
        above: np.ndarray,
        below: np.ndarray,
        wanted: np.ndarray | None = None,
        known: np.ndarray | None = None,
        share: bool = False,
    ) -> Figure:
        """The ratio of two sums over the `known` fingers, which are those of `below`, out of the `wanted`."""
        own = SCOPES[scope]
        known = (below if known is None else known)[:, own]
        top, bottom = (np.where(known, each[:, own], 0).sum(1)[known.any(1)] for each in (above, below))
        possible = known.size if wanted is None else wanted[:, own].sum()
        return Figure(
            table,
            self._name,
            scope,
            measure,
            *_ratio(top, bottom, share),
            int(known.sum()),
            len(top),
            float(self._refused[:, own].mean()),
            float(1 - known.sum() / possible) if possible else 0.0,
        )

    def _words(self, name: str) -> np.ndarray:
        return np.array([[word or "" for word in getattr(person, name)] for person in self._people])

    def _numbers(self, name: str) -> np.ndarray:
        """With NaN for what is not known."""
        return np.array([getattr(person, name) for person in self._people], float)


def _ratio(
    top: np.ndarray, bottom: np.ndarray, share: bool
) -> tuple[float | None, float | None, float | None]:
    """A ratio of sums over people, and its interval, which allows for one person's fingers being alike."""
    people, total = len(top), float(bottom.sum())
    if not total:
        return None, None, None
    value = float(top.sum()) / total
    if people < 2:
        return value, None, None
    variance = float(((top - value * bottom) ** 2).sum()) * people / (people - 1) / total**2
    quantile = _student(people - 1)
    if not share:
        return value, max(value - quantile * variance**0.5, 0.0), value + quantile * variance**0.5
    # Wilson's interval, for as many independent fingers as would give this variance. Where nobody differs,
    # each person counts as one.
    worth = min(value * (1 - value) / variance, total) if variance > 1e-12 else people
    return value, *wilson(value, worth, quantile)


def _student(freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 0.975))
