"""The comparisons of the CCAE paper, as a Markdown table. Needs TRIRADIUS_DATA.

    python benchmarks/ccae_comparisons.py                                 reduced, for a CPU
    python benchmarks/ccae_comparisons.py --size 256 --epochs 1000 --checkpoints FOLDER    the paper's

With --checkpoints, a run that was stopped goes on where it was.
"""

import argparse
import os
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from PIL import Image

from triradius.clustering.crops import binarise, prepare_crop
from triradius.clustering.gathering import gather
from triradius.clustering.methods import AutoencoderMethod
from triradius.clustering.scoring import score_clusters
from triradius.clustering.vote import hold_vote
from triradius.datasets import load_dataset
from triradius.evaluation.trials import ignore
from triradius.papers.ccae.networks import aytekin, ccae, fixed_length, near_zero, unconstrained
from triradius.papers.ccae.training import learn_codes

CLUSTERS = 4


def whole(image):
    return binarise(image.pixels)


def over_mean_square(raw):
    """Variant b as the paper's equation 5 prints it, without the square root."""
    code = raw.relu()
    return code / (code.square().mean(dim=1, keepdim=True) + 1e-12), 0.0


VARIANT_A, VARIANT_B = partial(ccae, constraint=near_zero), partial(ccae, constraint=fixed_length)

#: Name: dataset, preparation, and network (None for resizing alone). The authors' crops need no cropping.
RUNS = {
    "ccae-a": ("sd4-rolled", prepare_crop, VARIANT_A),
    "ccae-b": ("sd4-rolled", prepare_crop, VARIANT_B),
    "ccae-b-mean-square": ("sd4-rolled", prepare_crop, partial(ccae, constraint=over_mean_square)),
    "plain": ("sd4-rolled", prepare_crop, partial(ccae, constraint=unconstrained)),
    "aytekin": ("sd4-rolled", prepare_crop, aytekin),
    "ccae-a-small-kernels": ("sd4-rolled", prepare_crop, partial(VARIANT_A, largest_kernel=3)),
    "lanczos": ("sd4-rolled", prepare_crop, None),
    "ccae-a-whole-print": ("sd4-rolled", whole, VARIANT_A),
    "ccae-a-authors-crops": ("sd4-core-crops", whole, VARIANT_A),
    "ccae-b-authors-crops": ("sd4-core-crops", whole, VARIANT_B),
}


@cache
def prepared(dataset, prepare):
    """The binary images of a dataset, and a sample for each."""
    samples = load_dataset(Path(os.environ["TRIRADIUS_DATA"], dataset))
    gathered = gather([str(sample.path) for sample in samples], prepare, ignore)
    by_slot = dict(zip(gathered.slots, samples, strict=True))
    return gathered.prepared, [by_slot[slot] for slot in range(len(gathered.prepared))]


def resized(bits):
    """The paper's 32×32, whatever the networks' size."""
    images = (Image.fromarray(255 * np.unpackbits(image, -1)) for image in bits)
    return np.float32([np.ravel(image.resize((32, 32), Image.Resampling.LANCZOS)) for image in images])


def row(name, options):
    dataset, prepare, build = RUNS[name]
    bits, samples = prepared(dataset, prepare)
    started = time.process_time()
    if build is None:
        codes = resized(bits)
    else:
        codes = learn_codes(
            build,
            bits,
            name=name,
            size=options.size,
            epochs=options.epochs,
            seed=options.seed,
            progress=ignore,
            checkpoint=options.checkpoints and options.checkpoints / f"{name}.pt",
        )
    vote = hold_vote(codes, CLUSTERS, options.seed)
    score = score_clusters(vote.clusters, samples, CLUSTERS)
    return [
        name,
        len(samples),
        *(f"{score_clusters(ids, samples, CLUSTERS).accuracy['value']:.1%}" for ids in vote.ballots.values()),
        "{value:.1%} ({low:.0%}–{high:.0%})".format(**score.accuracy),
        *(f"{share:.1%}" for share in (score.rejection, score.precision, score.recall)),
        f"{score.f1:.2f}",
        f"{np.mean(vote.ballots['birch'] != vote.ballots['agglomerative']):.1%}",
        round(time.process_time() - started),
    ]


def main():
    defaults = AutoencoderMethod("ccae-a")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=int, default=defaults.size)
    parser.add_argument("--epochs", type=int, default=defaults.epochs)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--checkpoints", type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=RUNS, default=list(RUNS), metavar="RUN")
    options = parser.parse_args()
    if options.checkpoints:
        options.checkpoints.mkdir(parents=True, exist_ok=True)
    print(f"Size {options.size}, {options.epochs} epochs, seed {options.seed}\n")
    header = "Run|Prints|k-means|Agglomerative|BIRCH|Vote|Rejected|Precision|Recall|F1|BIRCH differs|CPU s"
    print(f"| {header.replace('|', ' | ')} |\n{'|---' * (header.count('|') + 1)}|")
    for name in options.only:
        print("|", " | ".join(map(str, row(name, options))), "|", flush=True)


if __name__ == "__main__":
    main()
