"""How well the ridge counts of a finger's two impressions agree, on SD4's loops and whorls.

TRIRADIUS_DATA=... python benchmarks/ridge_counts.py [--nist-classes]

By default the counts are those of `explain`, with the bundled model's class. That model has seen these
prints, so --nist-classes counts by NIST's class instead, with no model at all.
"""

import os
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from triradius.datasets import load_dataset, read_sample
from triradius.model.explanation import explain, find_marks, finger_count
from triradius.model.model import load_model
from triradius.patterns import LEFT_LOOP, RIGHT_LOOP, WHORL


def count(sample):
    image = read_sample(sample)
    if "--nist-classes" in sys.argv:
        return finger_count(sample.label, find_marks(image, 500, sample.label).counts)
    return explain(image, load_model()).ridge_count


def report(name, counted):
    fingers = defaultdict(list)
    for sample, ridges in counted:
        fingers[sample.finger_id].append(ridges)
    pairs = [pair for pair in fingers.values() if len(pair) == 2]
    gaps = np.array([abs(first - second) for first, second in pairs if None not in (first, second)])
    share = np.mean([ridges is not None for _, ridges in counted])
    print(
        f"{name:18} a count for {share:.1%} of {len(counted)} "
        f"prints, both for {len(gaps)} of {len(pairs)} fingers; within 2: {np.mean(gaps <= 2):.1%} "
        f"({np.sum(gaps <= 2)}), within 1: {np.mean(gaps <= 1):.1%}"
    )


if __name__ == "__main__":
    samples = load_dataset(Path(os.environ["TRIRADIUS_DATA"]) / "sd4-rolled")
    loops = [(sample, count(sample)) for sample in samples if sample.label in (LEFT_LOOP, RIGHT_LOOP)]
    report("loops", loops)
    report("  folds 1-2, tuned", [row for row in loops if row[0].fold <= 2])
    report("  folds 3-4", [row for row in loops if row[0].fold > 2])
    report("whorls", [(sample, count(sample)) for sample in samples if sample.label == WHORL])
