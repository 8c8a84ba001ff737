"""Where ten fingers are filed, and also searched: chapters V and VII of *The Science of Fingerprints*."""

import heapq
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from math import prod
from typing import TypeVar

from triradius.fingers import FINGERS, opposite
from triradius.patterns import ARCH, LOOP, NATURAL_SHARES, TENTED_ARCH, TRACINGS, WHORL
from triradius.tenprint import henry
from triradius.tenprint.finger import ANY_ARCH, LOOPS, RADIAL_LOOP, ULNAR_LOOP, Finger, pattern_on
from triradius.tenprint.henry import Filed

Choice = TypeVar("Choice")
#: What a finger may be, likeliest first, each with its odds against the first.
Options = Sequence[tuple[float, Choice]]

#: The most other lines that a row lists. Beyond it, `primaries` still holds everything to search.
MOST_REFERENCES = 100
#: With more fingers unknown than this, there are thousands of lines, and none is worth listing.
_MOST_UNKNOWN = 2
#: A key or a final is searched this far either way.
_COUNT_MARGIN = 2
#: The odds of a second class that has no probability, and the least for any class or group to search.
_SECOND, _UNLIKELY = 0.5, 0.2

_LETTERS = {ARCH: "A", TENTED_ARCH: "T", RADIAL_LOOP: "R", ULNAR_LOOP: "U", WHORL: "W"}
_LETTERS |= {LOOP: henry.ANY_LOOP, ANY_ARCH: henry.ANY_ARCH}
_SURE_OF = {henry.ANY_LOOP: "UR", henry.ANY_ARCH: "AT"}
#: Each class's share of all fingers against that of ulnar loops, roughly.
_EVERY_CLASS = ((1.0, "U"), (0.53, "W"), (0.065, "R"), (0.062, "A"), (0.052, "T"))
_MEETING_WHORL = Filed("W", tracing="M")


class Filing:
    """A person's fingers by position, without those of unknown class."""

    def __init__(self, fingers: Mapping[int, Finger]) -> None:
        self._fingers = fingers
        absent = [position for position, finger in fingers.items() if finger.is_absent]
        #: The finger that each is filed as: its opposite if it is absent, and None, a whorl, if both are.
        self._sources = {f: next((s for s in (f, opposite(f)) if s not in absent), None) for f in FINGERS}
        #: One absent finger is searched under every class; of several, none is.
        self._lone = absent[0] if len(absent) == 1 else None
        filed = [self._filed(source) if source else _MEETING_WHORL for source in self._sources.values()]
        #: None unless every finger has a class or is absent.
        self.ten = [each for each in filed if each] if all(filed) else None

    def primaries(self) -> tuple[str, ...]:
        """Every primary that the fingers allow, likeliest first. An unknown finger may be a whorl or not."""
        whorls = []
        for source, served in self._served().items():
            filed_as = self._fingers.get(self._sources[source] or 0) if source else Finger((WHORL,))
            if filed_as is None:
                chance = NATURAL_SHARES[WHORL]
            elif source and source == self._lone:
                chance = (2 if filed_as.label == WHORL else 1) / 3
            else:
                chance = filed_as.whorl_chance
            whorls.append(
                (chance, *(sum(henry.VALUES[finger][side] for finger in served) for side in (0, 1)))
            )
        return _primaries(tuple(whorls))

    def references(self) -> tuple[tuple[str, ...], bool]:
        """The other lines to search, likeliest first, and whether those are all of them."""
        if len(FINGERS) - len(self._fingers) > _MOST_UNKNOWN:
            return (), False
        served = {source: places for source, places in self._served().items() if source}
        classes = islice(_likeliest([self._classes(source) for source in served]), MOST_REFERENCES + 2)
        merged = heapq.merge(
            *(self._grouped(odds, letters, served) for odds, letters in classes), key=lambda each: -each[0]
        )
        # A line that differs from an earlier one in its key or final alone is in the same drawer.
        seen = {henry.line(self.ten, with_counts=False)} if self.ten else set()
        lines: list[str] = []
        for _, ten in merged:
            if (drawer := henry.line(ten, with_counts=False)) not in seen:
                if len(lines) == MOST_REFERENCES:
                    return tuple(lines), False
                seen.add(drawer)
                lines.append(sys.intern(henry.line(ten)))
        return tuple(lines), True

    def count_range(self, finger: int | None) -> tuple[int, int] | None:
        """The counts to search where this finger gives the key or the final."""
        span = self.ten[finger - 1].span if self.ten and finger else None
        return span and (max(span[0] - _COUNT_MARGIN, 1), span[1] + _COUNT_MARGIN)

    def _served(self) -> dict[int | None, list[int]]:
        """The fingers that may vary, each with those that vary with it."""
        served: dict[int | None, list[int]] = {}
        for finger, source in self._sources.items():
            served.setdefault(finger if finger == self._lone else source, []).append(finger)
        return served

    def _filed(self, position: int) -> Filed | None:
        finger = self._fingers.get(position)
        if finger is None:
            return None
        letter = _LETTERS[pattern_on(position, finger.label)]
        if finger.label not in LOOPS:
            return Filed(letter, tracing=finger.tracing if letter == "W" else None)
        count = finger.count
        span = finger.count_range or (count and (count, count))
        return Filed(letter, count, (span[0], span[1]) if span else None)

    def _classes(self, position: int) -> Options[str]:
        source = self._sources[position] or position
        finger = self._fingers.get(source)
        if finger is None:
            return _EVERY_CLASS
        chances, odds = finger.probabilities or {}, {}
        for name in finger.searched:
            ratio = (
                chances[name] / chances[finger.label]
                if chances.get(finger.label) and name in chances
                else _SECOND
            )
            least = _UNLIKELY if name in finger.references else 0.0
            letter = _LETTERS[pattern_on(source, name)]
            for each in _SURE_OF.get(letter, letter):
                odds[each] = 1.0 if name == finger.label else min(max(ratio, least), 1.0)
        if position == self._lone:
            odds = {letter: share * _SECOND for share, letter in _EVERY_CLASS} | odds
        return sorted(((ratio, letter) for letter, ratio in odds.items()), key=lambda each: -each[0])

    def _grouped(
        self, odds: float, letters: Sequence[str], served: Mapping[int, list[int]]
    ) -> Iterator[tuple[float, list[Filed]]]:
        """Ten fingers of these classes, in each group that their counts and tracings allow."""

        def spread(chosen: Sequence[Filed]) -> list[Filed]:
            ten = [_MEETING_WHORL] * len(FINGERS)
            for filed, places in zip(chosen, served.values(), strict=True):
                for place in places:
                    ten[place - 1] = filed
            return ten

        options = [self._groups(f, letter, served[f]) for f, letter in zip(served, letters, strict=True)]
        first = spread([own[0][1] for own in options])
        if henry.has_small_letters(first):
            yield odds, first
        else:
            yield from ((odds * more, spread(chosen)) for more, chosen in _likeliest(options))

    def _groups(self, position: int, letter: str, places: Sequence[int]) -> Options[Filed]:
        source = self._sources[position] or position
        filed = self._filed(source)
        is_filed = filed is not None and letter in _SURE_OF.get(filed.letter, filed.letter)
        first = filed._replace(letter=letter) if filed and is_filed else Filed(letter)
        limits = sorted({limit for place in places for limit in henry.boundaries(place)})
        others: list[Filed] = []
        if not limits or letter in "AT":  # A little finger has no letter, and neither has an arch.
            return [(1.0, first)]
        if position == self._lone:
            counts = [1, *(limit + 1 for limit in limits)]
            others = (
                [Filed("W", tracing=each) for each in TRACINGS]
                if letter == "W"
                else [Filed(letter, None, (n, n)) for n in counts]
            )
            if not (first.tracing or first.span):
                return [(1.0, each) for each in others]
        elif is_filed and letter == "W":
            others = [Filed("W", tracing=each) for each in self._fingers[source].other_tracings]
        elif first.span:
            # A count on a boundary is searched in both groups.
            low, high = first.span
            counts = [n for limit in limits if low - 1 <= limit <= high for n in (limit, limit + 1)]
            if first.ridges:
                first = first._replace(span=(first.ridges, first.ridges))
            others = [first._replace(span=(n, n)) for n in counts if not _same_group(n, first.ridges, limits)]
        return [(1.0, first), *((_SECOND, each) for each in others if each != first)]


def _same_group(count: int, other: int | None, limits: Sequence[int]) -> bool:
    return other is not None and all((count > limit) == (other > limit) for limit in limits)


def _likeliest(options: Sequence[Options[Choice]]) -> Iterator[tuple[float, list[Choice]]]:
    """Every way to take one of each list of options, with the product of their odds, the highest first."""
    varied = [place for place, own in enumerate(options) if len(own) > 1]
    waiting = [(-1.0, (0,) * len(options), 0)]
    while waiting:
        odds, picks, start = heapq.heappop(waiting)
        yield -odds, [own[pick][1] for own, pick in zip(options, picks, strict=True)]
        # Moving only places from the last one moved reaches each way exactly once.
        for step, place in enumerate(varied[start:], start):
            if picks[place] + 1 < len(options[place]):
                moved = (*picks[:place], picks[place] + 1, *picks[place + 1 :])
                heapq.heappush(waiting, (-prod(options[p][moved[p]][0] for p in varied), moved, step))


@lru_cache(maxsize=256)
def _primaries(whorls: tuple[tuple[float, ...], ...]) -> tuple[str, ...]:
    """From each chance of a whorl and what it adds above and below. Many people share one result."""
    codes = [(1.0, 1.0, 1.0)]
    for chance, above, below in whorls:
        ways = [way for way in ((1 - chance, 0, 0), (chance, above, below)) if way[0]]
        codes = [(p * q, top + a, bottom + b) for p, top, bottom in codes for q, a, b in ways]
    return tuple(_PRIMARIES[top, bottom] for _, top, bottom in sorted(codes, key=lambda code: -code[0]))


_PRIMARIES: dict[tuple[float, float], str] = {
    (top, bottom): f"{top}/{bottom}" for top in range(1, 33) for bottom in range(1, 33)
}
