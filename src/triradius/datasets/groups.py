"""Which samples must never be parted: one person's, one finger's, one file's, and copies of one image."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from triradius.datasets.samples import Sample
from triradius.errors import DataError
from triradius.tables.text import folded


def find_groups(samples: Sequence[Sample], copies: Iterable[tuple[int, int]] = ()) -> list[int]:
    """For each sample, the place of the first sample in its group. `copies` are pairs of places to join.

    An id means the same person in every dataset, unless the datasets show that it does not.
    Raises `DataError` if the samples' own folds part a person, a finger or a file.
    """
    parent = list(range(len(samples)))

    def root(place: int) -> int:
        while parent[place] != place:
            parent[place] = parent[parent[place]]
            place = parent[place]
        return place

    def join(first: int, second: int) -> None:
        low, high = sorted((root(first), root(second)))
        parent[high] = low

    first_with: dict[Hashable, int] = {}
    folded_with: dict[Hashable, Sample] = {}
    for place, what, key in _keys(samples):
        sample = samples[place]
        join(first_with.setdefault(key, place), place)
        if sample.fold is not None and (other := folded_with.setdefault(key, sample)).fold != sample.fold:
            raise DataError(
                f"The fold column splits {what}: {other.path} is in fold {other.fold} and {sample.path} in "
                f"fold {sample.fold}. Give them one fold, or different ids if they are not the same, "
                "or remove the column."
            )
    for first, second in copies:
        join(first, second)
    return [root(place) for place in range(len(samples))]


def count_people(samples: Sequence[Sample]) -> int:
    """The people that the samples name. One who is in several datasets counts once."""
    population = _populations(samples)
    return len({(population[sample.dataset], plain_id(sample.person)) for sample in samples if sample.person})


def plain_id(text: str) -> str:
    """An id without what a spreadsheet or a typist changes: 017, 17 and 17.0 are one, as are Ann and ann."""
    number = re.fullmatch(r"0*([0-9]+)(?:\.0+)?", text)
    return number[1] if number else " ".join(folded(text).split())


def _keys(samples: Sequence[Sample]) -> Iterator[tuple[int, str, Hashable]]:
    """Each sample's place, with a description and a key for each thing that it belongs to."""
    population = _populations(samples)
    owners = defaultdict(set)
    for sample in samples:
        if sample.person and sample.finger_id:
            owners[population[sample.dataset], plain_id(sample.finger_id)].add(plain_id(sample.person))
    for place, sample in enumerate(samples):
        yield place, "a file", os.path.abspath(sample.path)  # noqa: PTH100
        if sample.person:
            yield (
                place,
                f"person {sample.person}",
                ("person", population[sample.dataset], plain_id(sample.person)),
            )
        if sample.finger_id:
            finger = (population[sample.dataset], plain_id(sample.finger_id))
            # An id that several people have only counts the fingers within a person.
            if not sample.person or len(owners[finger]) == 1:
                yield place, f"finger {sample.finger_id}", ("finger", *finger)


def _populations(samples: Sequence[Sample]) -> dict[str, int]:
    """A number for each dataset. Those that often give one id two sexes number different people."""
    sexes: dict[str, dict[str, str]] = {sample.dataset: {} for sample in samples}
    for sample in samples:
        if sample.person and sample.sex:
            sexes[sample.dataset][plain_id(sample.person)] = sample.sex
    strangers = set()
    for first, second in combinations(sexes, 2):
        shared = sexes[first].keys() & sexes[second].keys()
        if sum(sexes[first][person] != sexes[second][person] for person in shared) > max(
            2, 0.1 * len(shared)
        ):
            strangers.add((first, second))
    population: dict[str, int] = {}
    for dataset in sexes:
        taken = {number for other, number in population.items() if (other, dataset) in strangers}
        population[dataset] = min(set(range(len(taken) + 1)) - taken)
    return population
