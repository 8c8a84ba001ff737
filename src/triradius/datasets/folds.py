"""Folds for cross-validation that no person, finger or copied image crosses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from triradius.datasets import read_sample
from triradius.datasets.duplicates import near_duplicates, signature
from triradius.datasets.groups import find_groups
from triradius.datasets.samples import Sample
from triradius.reading.prints import Print

FOLDS = 4


def assign_folds(
    samples: Sequence[Sample],
    seed: int = 0,
    *,
    signatures: Sequence[np.ndarray | None] | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> list[Sample]:
    """The samples in order, each with its `fold` and `group`. Pass all the datasets of a run together.

    Given folds are kept, except that copies of one image go, with their people, to the fold that holds most
    of them. The other groups are dealt out to balance each dataset's classes. Every image is read to find
    copies, unless `signatures` holds `duplicates.signature` of each (None where there is no image).
    """
    find_groups(samples)  # A bad fold column is reported before the images are read.
    if signatures is None:
        signatures = _signatures(samples, progress)
    groups = find_groups(samples, near_duplicates(signatures))
    members: dict[int, list[Sample]] = defaultdict(list)
    for group, sample in zip(groups, samples, strict=True):
        members[group].append(sample)
    fold_of = _deal(members, seed)
    return [replace(s, fold=fold_of[group], group=group) for group, s in zip(groups, samples, strict=True)]


def _signatures(
    samples: Sequence[Sample], progress: Callable[[str, int, int], None] | None
) -> list[np.ndarray | None]:
    signatures = []
    for done, sample in enumerate(samples, 1):
        image = read_sample(sample)
        signatures.append(signature(image.pixels) if isinstance(image, Print) else None)
        if progress:
            progress("Looking for copies", done, len(samples))
    return signatures


def _deal(members: dict[int, list[Sample]], seed: int) -> dict[int, int]:
    """Each group's fold: the largest groups first, each to the fold that is shortest of its classes."""
    samples = [sample for group in members.values() for sample in group]
    folds = sorted({sample.fold for sample in samples if sample.fold is not None})
    if len(folds) < 2:
        folds += [fold for fold in range(1, FOLDS + 1) if fold not in folds][: FOLDS - len(folds)]
    totals = Counter(map(_stratum, samples))
    held: dict[int, Counter[tuple[str, str | None]]] = {fold: Counter() for fold in folds}
    sizes = dict.fromkeys(folds, 0)
    given = {group: Counter(s.fold for s in members[group] if s.fold is not None) for group in members}
    shuffled = np.random.default_rng(seed).permutation(list(members)).tolist()
    fold_of = {}
    for group in sorted(shuffled, key=lambda group: (not given[group], -len(members[group]))):
        strata = Counter(map(_stratum, members[group]))
        if given[group]:
            fold = given[group].most_common(1)[0][0]
        else:
            crowding = {f: sum(n * held[f][s] / totals[s] ** 2 for s, n in strata.items()) for f in folds}
            fold = min(folds, key=lambda f: (crowding[f], sizes[f]))
        fold_of[group] = fold
        held[fold] += strata
        sizes[fold] += len(members[group])
    return fold_of


def _stratum(sample: Sample) -> tuple[str, str | None]:
    return sample.dataset, sample.label or sample.sex
