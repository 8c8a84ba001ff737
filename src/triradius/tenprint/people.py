"""Gathering impressions into people, and choosing one for each finger."""

import filecmp
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean

from triradius.datasets.groups import plain_id
from triradius.fingers import LATENT_IMPRESSIONS, NAMES, PLAIN_THUMBS, ROLLED_IMPRESSIONS, single_finger
from triradius.tenprint.card import Tenprint, describe
from triradius.tenprint.fingerprints import MISSING_FINGER, Finger


@dataclass(frozen=True, slots=True)
class Impression:
    """One print, amputation code or row of a table."""

    #: The ANSI/NIST position and impression type.
    position: int | None
    #: None if the print was refused or unreadable.
    finger: Finger | None
    kind: int | None = None
    #: The file, or else the table and line, for messages; and which print in the file.
    source: str = ""
    index: int = 0
    #: Impressions that a table gives one `finger_id` are meant to be of the same finger.
    finger_id: str | None = None
    #: A row of a table that names no file.
    is_label: bool = False

    @property
    def name(self) -> str:
        return f"{self.source} (print {self.index})" if self.index else self.source

    @property
    def rank(self) -> tuple[bool, int]:
        """Least is best: any class before none, then rolled, unstated, plain and latent."""
        if self.kind in ROLLED_IMPRESSIONS:
            quality = 0
        elif self.kind in LATENT_IMPRESSIONS:
            quality = 3
        else:
            quality = 1 if self.kind is None and self.position not in PLAIN_THUMBS else 2
        return self.finger is None, quality


@dataclass
class _Person:
    name: str
    impressions: list[Impression] = field(default_factory=list)


class People:
    """Collects impressions in any order, and gives one row a person in the order that they were met."""

    def __init__(self) -> None:
        #: Sentences that name the files in conflict; filled as `tenprints` is read.
        self.conflicts: list[str] = []
        self._people: dict[str, dict[str | None, _Person]] = defaultdict(dict)

    def add(self, person: str, impression: Impression, place: str | None = None) -> None:
        """`place` is the card or folder that gave the person's name, if one did."""
        self._people[plain_id(person)].setdefault(place, _Person(person)).impressions.append(impression)

    def tenprints(self) -> Iterator[Tenprint]:
        self.conflicts = []
        for namesakes in self._people.values():
            if len(namesakes.keys() - {None}) > 1:
                # Cards or folders that share a name are different people, who go by their paths instead.
                yield from (self._describe(place or p.name, p.impressions) for place, p in namesakes.items())
            else:
                impressions = [each for person in namesakes.values() for each in person.impressions]
                yield self._describe(next(iter(namesakes.values())).name, impressions)

    def _describe(self, person: str, impressions: list[Impression]) -> Tenprint:
        by_finger = defaultdict(list)
        for impression in impressions:
            if position := single_finger(impression.position):
                by_finger[position].append(impression)
        fingers, conflicts = {}, []
        for position, shown in sorted(by_finger.items()):
            finger, rivals = _choose(shown)
            if finger:
                fingers[position] = finger
            if rivals:
                conflicts.append(
                    f"{rivals[0].name} and {rivals[1].name} are different prints for the "
                    f"{NAMES[position]} of {person}. Remove or rename one."
                )
        self.conflicts += conflicts
        slaps_only = all(each.finger == MISSING_FINGER for shown in by_finger.values() for each in shown)
        if slaps_only and any(single_finger(each.position) is None for each in impressions):
            conflicts.append("No image shows a single finger. Cut the slaps into one image a finger.")
        return describe(person, fingers, conflicts)


def _choose(impressions: list[Impression]) -> tuple[Finger | None, list[Impression]]:
    """A finger's class from its best impressions, and two that are in conflict, if any are."""
    if absent := next((each for each in impressions if each.finger == MISSING_FINGER), None):
        # A stump may leave a print, but a table cannot give a finger a class and call it missing too.
        classed = next(
            (e for e in impressions if e.is_label and e.finger not in (None, MISSING_FINGER)), None
        )
        return (None, [absent, classed]) if classed and absent.is_label else (MISSING_FINGER, [])
    best = min(impressions, key=lambda each: each.rank)
    peers = [each for each in impressions if each.rank[1] == best.rank[1]]
    rival = next((each for each in peers if not _agree(best, each)), None)
    fingers = [each.finger for each in peers if each.finger]
    if not fingers or (rival and len({finger.label for finger in fingers}) > 1):
        return None, [best, rival] if rival else []
    return _pool(fingers), [best, rival] if rival else []


def _agree(first: Impression, second: Impression) -> bool:
    """Whether two impressions are one print given twice, or are declared to be of one finger."""
    if first == second or (first.finger_id and first.finger_id == second.finger_id):
        return True
    if first.is_label or second.is_label:
        return None in (first.finger, second.finger) or first.finger == second.finger
    with suppress(OSError, ValueError):
        same_place = (first.index, first.finger) == (second.index, second.finger)
        return same_place and filecmp.cmp(first.source, second.source, shallow=False)
    return False


def _pool(fingers: Sequence[Finger]) -> Finger:
    """Every class that any of them allows, by mean probability."""
    if all(finger == fingers[0] for finger in fingers):
        return fingers[0]
    names = dict.fromkeys(name for finger in fingers for name in finger.candidates)
    mean = {
        name: fmean((f.probabilities or {f.label: 1.0}).get(name, 0.0) for f in fingers) for name in names
    }
    counts = {finger.ridge_count for finger in fingers}
    return Finger(
        tuple(sorted(mean, key=lambda n: -mean[n])), mean, counts.pop() if len(counts) == 1 else None
    )
