"""Adding up the evidence of a person's fingers."""

from collections.abc import Iterable, Sequence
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
    """A person and the places of their prints in a list. The prints of nobody go by their file."""

    name: str | None
    source: str | None
    places: list[int]


def find_holders(listings: Sequence[Listing]) -> list[Holder]:
    """Whose each of some prints is, in the order that they were met."""
    owners = [Owner(listing.person, place=listing.place) for listing in listings]
    people = group_people(range(len(listings)), owners.__getitem__)
    nameless: dict[str | None, list[int]] = {}
    for place, listing in enumerate(listings):
        if not listing.person:
            nameless.setdefault(listing.source, []).append(place)
    holders = [Holder(person.name, None, person.items) for person in people]
    holders += [Holder(None, source, places) for source, places in nameless.items()]
    return sorted(holders, key=lambda holder: min(holder.places))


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
