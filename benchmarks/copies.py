"""How well folds keep copies of one image together, and whether they join anything else.

TRIRADIUS_DATA=... python benchmarks/copies.py
"""

import os
import time
import tracemalloc
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from triradius.datasets import load_dataset, read_sample
from triradius.datasets.duplicates import near_duplicates, signature
from triradius.datasets.folds import assign_folds


def load(*names):
    samples = [s for name in names for s in load_dataset(Path(os.environ["TRIRADIUS_DATA"], name))]
    return samples, [signature(read_sample(sample).pixels) for sample in samples]


def deal(samples, signatures, **dropped):
    return assign_folds([replace(sample, **dropped) for sample in samples], 0, signatures=signatures)


def gather(keys, values):
    found = defaultdict(set)
    for key, value in zip(keys, values, strict=True):
        found[key].add(value)
    return list(found.values())


if __name__ == "__main__":
    cv2.setNumThreads(1)
    real, real_signatures = load("socofing")
    people = gather((s.group for s in deal(real, real_signatures, fold=None)), (s.person for s in real))
    print("socofing without folds, people joined:", sorted(sorted(ids) for ids in people if len(ids) > 1))

    altered, signatures = load("socofing-altered")
    fingers = [(sample.person, sample.finger) for sample in altered]
    groups = [sample.group for sample in deal(altered, signatures, fold=None, person=None)]
    whole = [len(found) == 1 for found in gather(fingers, groups)]
    mixed = sum(len(found) > 1 for found in gather(groups, (sample.person for sample in altered)))
    print(f"socofing-altered without people: {sum(whole)} of {len(whole)} fingers whole, {mixed} mix people")

    sd4, signatures = load("sd4-rolled", "sd4-skeletons", "sd4-small", "sd4-core-crops")
    moved = sum(old.fold != new.fold for old, new in zip(sd4, deal(sd4, signatures), strict=True))
    print(f"the four SD4 sets together: {moved} of {len(sd4)} prints moved from their given fold")

    # A gallery of any size, from the real signatures with their values shuffled anew for each repeat.
    rng, stack = np.random.default_rng(0), np.stack(real_signatures + signatures)
    for count in 10_000, 100_000:
        gallery = [tiles for _ in range(count // 10_000) for tiles in stack[:10_000, :, rng.permutation(144)]]
        tracemalloc.start()
        start = time.process_time()
        pairs = sum(1 for _ in near_duplicates(gallery))
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{count:,} signatures: {time.process_time() - start:.1f} s, {peak:.0f} MB, {pairs} pairs")
