"""Adding up the evidence of a person's fingers."""

from collections.abc import Iterable
from math import log
from typing import NamedTuple

import numpy as np

from triradius.datasets.owners import Owner
from triradius.datasets.people import group_people
from triradius.fingers import single_finger
from triradius.search.describing import Description, Listing
from triradius.search.vectors import Vectors

#: At this score a mate and a stranger are equally likely, and the log of that ratio rises this steeply.
_EVEN, _SLOPE = 0.42, 25.0
#: One mate in twenty scores like a stranger, so no finger counts against a person by more than this.
_WORST = log(0.05)


class Holder(NamedTuple):
    """A person; or, for prints that name nobody, their file."""

    name: str | None
    source: str | None


def find_holders(listings: Iterable[Listing]) -> tuple[list[Holder], np.ndarray]:
    """Those whom some prints belong to, in the order that they were met, and the number of each print's."""
    met: dict[tuple[str | None, str | None], int] = {}
    keys = ((own.person, own.place) if own.person else (None, own.source) for own in listings)
    numbers = np.fromiter((met.setdefault(key, len(met)) for key in keys), int)
    # One person may have been met under several spellings.
    groups = [([met[key]], Holder(*key)) for key in met if key[0] is None]
    for person in group_people(met, lambda key: Owner(key[0], place=key[1])):
        groups.append((sorted(met[key] for key in person.items), Holder(person.name, None)))
    groups.sort(key=lambda group: group[0][0])
    merged = np.empty(len(met), int)
    for number, (own, _) in enumerate(groups):
        merged[own] = number
    return [holder for _, holder in groups], merged[numbers]


def evidence_of(scores: np.ndarray) -> np.ndarray:
    """About the log of how much likelier each score is from a mate than from a stranger."""
    return np.logaddexp(_SLOPE * (scores - _EVEN), _WORST)


class People:
    """Whose each row of a gallery's `Vectors` is, as a number below `count`, and which finger."""

    def __init__(
        self, vectors: Vectors, owners: np.ndarray, fingers: Iterable[int | None], count: int
    ) -> None:
        self._vectors, self._owners, self._count = vectors, owners, count
        self._fingers = np.array([single_finger(finger) or 0 for finger in fingers], np.int8)

    def weigh(self, probes: Iterable[Description], top: int) -> tuple[np.ndarray, np.ndarray]:
        """For each person: the summed evidence of the fingers that the probes share with them, and how many.

        A finger of unknown position is compared with every finger. Several impressions of one count once,
        by the best. People are sure of a full comparison only as far as they are among the `top` best.
        """
        by_finger: dict[int | bytes, list[np.ndarray]] = {}
        for listing, codes in probes:
            if codes is not None:
                by_finger.setdefault(single_finger(listing.finger) or codes[0].tobytes(), []).append(codes)
        total, shared = np.zeros(self._count), np.zeros(self._count, int)
        for finger, impressions in by_finger.items():
            known = isinstance(finger, int)
            rows = np.flatnonzero((self._fingers == finger) | (self._fingers == 0)) if known else None
            has_it = np.zeros(self._count, bool)
            has_it[self._owners if rows is None else self._owners[rows]] = True
            evidence = has_it * _WORST
            for codes in impressions:
                likely = self._vectors.likely(codes, top, rows)
                np.maximum.at(
                    evidence, self._owners[likely], evidence_of(self._vectors.scores(codes, likely))
                )
            total += evidence
            shared += has_it
        return total, shared
