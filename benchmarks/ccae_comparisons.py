"""The comparisons of the CCAE paper, as Markdown tables.

python benchmarks/ccae_comparisons.py --sd4 FOLDER                    the default network, and its parts
python benchmarks/ccae_comparisons.py --sd4 FOLDER --only published-b --size 256 --epochs 1000 \\
    --checkpoints FOLDER                                              the paper's network: days without a GPU

With --checkpoints, a run that was stopped goes on where it was.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from paper_data import add_sets, find_set, need_set, run
from PIL import Image

from triradius.clustering.alignment import aligned_crop, binary_pattern
from triradius.clustering.gathering import UNUSABLE, gather
from triradius.clustering.methods import GRAPH_SAMPLE
from triradius.clustering.scoring import score_clusters
from triradius.clustering.vote import NONE, draw, hold_vote
from triradius.datasets import load_dataset
from triradius.errors import DataError
from triradius.evaluation.trials import ignore
from triradius.model.model import load_model
from triradius.papers.ccae.codes import among_neighbours, encode, evened, pattern_codes
from triradius.papers.ccae.crops import binarise
from triradius.papers.ccae.gated import GatedAutoencoder
from triradius.papers.ccae.networks import aytekin, fixed_length, near_zero, published, unconstrained
from triradius.papers.ccae.training import Training
from triradius.pipeline import Input
from triradius.training.fitting import repeatable

FEWEST_PRINTS = 40


def whole_print(analysis):
    return binarise(analysis.image.pixels)


def core_area(analysis):
    """The paper's 200 pixels, about the pattern's centre."""
    return binarise(aligned_crop(analysis, 200, 45))


def over_mean_square(code):
    """Variant b as the paper's equation 5 prints it, without the square root."""
    return code / (code.square().mean((1, 2, 3), keepdim=True) + 1e-12), 0.0


def as_it_is(network, bits, sample):
    return encode(network, bits).reshape(len(bits), -1)


def pooled(network, bits, sample):
    return evened(encode(network, bits, pooled=True))


def unmirrored(network, bits, sample):
    return among_neighbours(pooled(network, bits, sample), sample)


def resized(network, bits, sample):
    images = (Image.fromarray(255 * np.unpackbits(image, -1)) for image in bits)
    return np.float32([np.ravel(image.resize((32, 32), Image.Resampling.LANCZOS)) for image in images])


@dataclass(frozen=True)
class Run:
    """A row of the table. By default it is `cluster --method ccae-b`."""

    constraint: Callable = fixed_length
    prepare: Callable = binary_pattern
    codes: Callable = pattern_codes
    kernel: int = 8
    trained: bool = True
    #: Builds a network for `--size`, to train in place of the gated one.
    sized: Callable | None = None


RUNS = {
    "ccae-a": Run(near_zero),
    "ccae-b": Run(),
    "autoencoder": Run(unconstrained),
    "equation-5": Run(over_mean_square),
    "small-kernels": Run(kernel=3),
    "untrained": Run(trained=False),
    "no-mirror": Run(codes=unmirrored),
    "no-neighbours": Run(codes=pooled),
    "raw-code": Run(codes=as_it_is),
    "core-area": Run(prepare=core_area),
    "whole-print": Run(prepare=whole_print),
    "resizing": Run(codes=resized, trained=False),
    "published-a": Run(codes=as_it_is, sized=lambda size: published(size, near_zero)),
    "published-b": Run(codes=as_it_is, sized=lambda size: published(size, fixed_length)),
    "aytekin": Run(codes=as_it_is, sized=aytekin),
}


@cache
def prepared(folder, prepare):
    samples = load_dataset(folder)
    inputs = [Input(sample.path, indices=[sample.index], part=sample.part) for sample in samples]
    gathered = gather(inputs, prepare, load_model(), {}, None, ignore)
    if len(gathered.rows) != len(samples):
        raise DataError(f"Some images in {folder} hold several fingers; this needs one print to each label.")
    if len(gathered.prepared) < FEWEST_PRINTS or not any(sample.label for sample in samples):
        raise DataError(f"Too few prints in {folder}: this needs {FEWEST_PRINTS} usable ones, with classes.")
    return samples, gathered


#: Rows that differ only in what they do with the code share one training.
_TRAINED = {}


def trained(folder, name, seed, options):
    """The network of a run, and the share of the direction that its code holds."""
    own = RUNS[name]
    key = folder, own.constraint, own.prepare, own.kernel, own.trained, own.sized, seed
    if key not in _TRAINED:
        network = own.sized(options.size) if own.sized else GatedAutoencoder(own.constraint, own.kernel)
        saved = options.checkpoints and options.checkpoints / f"{folder.name}-{name}-{seed}.pt"
        training = Training(network, prepared(folder, own.prepare)[1].prepared, seed, saved, name)
        training.run(options.epochs if own.sized else network.epochs * own.trained, ignore)
        _TRAINED[key] = network, training.direction_learned()
    return _TRAINED[key]


def measure(folder, clusters, name, seed, options):
    """One seed's figures. A print that the model refuses counts as rejected."""
    samples, gathered = prepared(folder, RUNS[name].prepare)
    bits, started = gathered.prepared, time.process_time()
    with repeatable(seed):
        network, learned = trained(folder, name, seed, options)
        codes = RUNS[name].codes(network, bits, draw(len(bits), GRAPH_SAMPLE, seed))
    vote = hold_vote(codes, clusters, seed)
    score, *alone = (
        score_clusters(np.where(gathered.slots == UNUSABLE, NONE, ids[gathered.slots]), samples, clusters)
        for ids in (vote.clusters, *vote.ballots.values())
    )
    return {
        **score.accuracy,
        "Rejected": score.rejection,
        "First label": score.first_label_accuracy,
        "F1": score.f1,
        **{voter: own.accuracy["value"] for voter, own in zip(vote.ballots, alone, strict=True)},
        "Direction": learned,
        "seconds": time.process_time() - started,
    }


def table(folder, clusters, names, options):
    prepared(folder, RUNS[names[0]].prepare)
    shares = "Rejected", "First label", "F1", "k-means", "agglomerative", "birch", "Direction"
    heading = "Run", "The vote", "Worst seed", "Most rejected", *shares, "CPU s"
    print(f"\n## {folder.name}: {clusters} clusters, the mean of {options.seeds} seeds\n")
    print("|", " | ".join(heading), f"|\n{'|---' * len(heading)}|")
    for name in names:
        runs = [measure(folder, clusters, name, seed, options) for seed in range(options.seeds)]
        mean = {key: np.mean([own[key] for own in runs]) for key in runs[0]}
        worst = min(own["value"] for own in runs), max(own["Rejected"] for own in runs)
        cells = (f"{share:.1%}" for share in (*worst, *(mean[key] for key in shares)))
        vote = "{value:.1%} ({low:.0%}–{high:.0%})".format(**mean)
        print("|", " | ".join([name, vote, *cells, f"{mean['seconds']:.0f}"]), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_sets(parser, "sd4", "crops")
    parser.add_argument("--only", nargs="+", choices=RUNS, metavar="RUN", help=", ".join(RUNS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--size", type=int, default=64, help="of the published network and Aytekin's")
    parser.add_argument("--epochs", type=int, default=10, help="of the same two")
    parser.add_argument("--checkpoints", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    if options.checkpoints:
        options.checkpoints.mkdir(parents=True, exist_ok=True)
    if crops := find_set(options, "crops"):
        # They hold only nine left loops.
        table(crops, 3, options.only or ["ccae-a", "ccae-b", "autoencoder"], options)
    if find_set(options, "sd4") or not crops:
        table(need_set(options, "sd4"), 4, options.only or [n for n in RUNS if not RUNS[n].sized], options)


if __name__ == "__main__":
    run(main)
