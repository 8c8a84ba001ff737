"""The default clustering method. Give --sd4 FOLDER, or set TRIRADIUS_DATA.

python benchmarks/clustering.py accuracy   all the prints, each fold, natural shares, other people
python benchmarks/clustering.py time       the whole command on them
python benchmarks/clustering.py memory     the whole command on 20,000 prints
python benchmarks/clustering.py labels     a model trained on exported clusters, and one on true labels
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from paper_data import add_sets, need_set, prepared_folder, run
from PIL import Image

from triradius.clustering.gathering import UNUSABLE, gather
from triradius.clustering.grouping import group
from triradius.clustering.methods import DefaultMethod
from triradius.clustering.scoring import score_clusters
from triradius.clustering.vote import NONE
from triradius.datasets import load_dataset
from triradius.datasets.folds import assign_folds
from triradius.errors import DataError
from triradius.evaluation.intervals import estimate, groups_of, share
from triradius.evaluation.trials import ignore
from triradius.evaluation.truth import truth_of
from triradius.model.model import load_model
from triradius.patterns import NATURAL_SHARES
from triradius.pipeline import Input
from triradius.training import corpus, pipeline
from triradius.training.recipes import load_recipe

COMMAND = [sys.executable, "-m", "triradius"]


def rolled(options):
    """The samples of --sd4, each with a fold."""
    samples = load_dataset(need_set(options, "sd4"))
    return samples if all(sample.fold for sample in samples) else assign_folds(samples)


def natural(samples, seed):
    """The largest random subset whose classes have their shares among all fingers."""
    rng, labels = np.random.default_rng(seed), np.array([sample.label for sample in samples])
    total = min((labels == label).sum() / part for label, part in NATURAL_SHARES.items())
    parts = (
        rng.permutation(np.flatnonzero(labels == label))[: round(total * part)]
        for label, part in NATURAL_SHARES.items()
    )
    return np.sort(np.concatenate(list(parts)))


def measure(name, samples, gathered, choose, seeds):
    """One row: the means over seeds for the prints `choose(seed)`. A refused print counts as rejected."""
    runs = []
    if len(choose(0)) < 40:
        print(f"| {name} | {len(choose(0))} | too few prints |")
        return
    for seed in range(seeds):
        chosen = choose(seed)
        known, slots = [samples[i] for i in chosen], gathered.slots[chosen]
        usable = slots != UNUSABLE
        grouping = group(gathered.prepared[slots[usable]], DefaultMethod(), 4, seed)
        ballots = grouping.vote.ballots
        ids = np.full((2, len(chosen)), NONE)
        ids[:, usable] = grouping.ids, ballots["k-means"]
        score, alone = (score_clusters(answers, known, 4) for answers in ids)
        runs.append(
            [
                *(score.accuracy[key] for key in ("value", "low", "high")),
                *(score.rejection, score.first_label_accuracy, score.precision, score.recall, score.f1),
                alone.accuracy["value"],
                np.mean(ballots["birch"] != ballots["agglomerative"]),
            ]
        )
    value, low, high, *others = np.mean(runs, 0)
    cells = f"{value:.1%} ({low:.0%}–{high:.0%})", f"{min(own[0] for own in runs):.1%}"
    print("|", " | ".join([name, str(len(chosen)), *cells, *(f"{x:.1%}" for x in others)]), "|", flush=True)


def accuracy(options):
    def load(samples, ppi=None):
        return samples, gather(
            [Input(s.path) for s in samples], DefaultMethod.prepare, load_model(), {"ppi": ppi}, None, ignore
        )

    header = "Prints|Count|Accuracy|Worst seed|Rejected|First label|Precision|Recall|F1|k-means|BIRCH differs"
    print(f"| {header.replace('|', ' | ')} |\n{'|---' * (header.count('|') + 1)}|")
    samples, gathered = load(rolled(options))
    folds = np.array([sample.fold for sample in samples])
    measure("All", samples, gathered, lambda _: np.arange(len(samples)), options.seeds)
    for fold in np.unique(folds):
        measure(
            f"Fold {fold}", samples, gathered, lambda _, f=fold: np.flatnonzero(folds == f), options.seeds
        )
    measure("Natural shares", samples, gathered, lambda seed: natural(samples, seed), options.seeds)
    if not (skeletons := prepared_folder(options, "sd4-skeletons")):
        return
    fingers = {sample.finger_id for sample in samples}
    others = [sample for sample in load_dataset(skeletons) if sample.finger_id not in fingers]
    others, gathered = load(others[1::8], ppi=342)
    measure("Skeletons of other fingers", others, gathered, lambda _: np.arange(len(others)), options.seeds)


def run_watched(*arguments):
    """Run the command, and print its times and the peak memory of all its processes together."""
    started, before, peak = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN), 0
    process = psutil.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    peak = max(peak, after.ru_maxrss * 1024)
    print(f"{time.monotonic() - started:.0f} s, {cpu:.0f} s of CPU, {peak / 1e9:.2f} GB at the peak")


def timing(options):
    with tempfile.TemporaryDirectory() as folder:
        run_watched("cluster", need_set(options, "sd4"))
        run_watched("cluster", need_set(options, "sd4"), "--report", Path(folder, "report.html"))


def memory(options):
    """Each copy of a skeleton is cut differently, since exact copies would count as one print."""
    if not (skeletons := prepared_folder(options, "sd4-skeletons")):
        raise DataError("This part needs sd4-skeletons in TRIRADIUS_DATA.")
    samples = load_dataset(skeletons)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(options.prints):
            cut, sample = number // len(samples), samples[number % len(samples)]
            with Image.open(sample.path) as image:
                image.crop((cut, 0, image.width, image.height - cut)).save(Path(folder, f"{number}.bmp"))
        run_watched("cluster", folder, "--ppi", 342, "--report", Path(folder, "report.html"))


def labels(options):
    """Folds 1 to 3 are clustered, and train; fold 4, whose people are in neither, is scored."""
    samples = rolled(options)
    training = [sample for sample in samples if sample.fold != 4]
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "clusters.csv")
        run_watched(
            "cluster",
            *(sample.path for sample in training),
            "--labels",
            need_set(options, "sd4"),
            "--export",
            table,
        )
        exported = [replace(sample, path=sample.path.resolve()) for sample in load_dataset(table)]
    recipe = load_recipe("sparse-autoencoder", {})
    unseen = [sample for sample in samples if sample.fold == 4]
    for name, labelled in ("exported clusters", exported), ("NIST's labels", training):
        model = pipeline.train(recipe, corpus.gather(recipe, labelled)).model
        predictions = model.classify_many(sample.path for sample in unseen)
        right = np.array(
            [p.label in truth_of(s, model.classes) for p, s in zip(predictions, unseen, strict=True)]
        )
        figure = estimate(groups_of(unseen), lambda weights, right=right: {"right": share(weights, right)})[
            "right"
        ]
        print(
            f"Trained on {len(labelled)} prints with {name}: {figure['value']:.1%} "
            f"({figure['low']:.0%}–{figure['high']:.0%}) of {len(unseen)} prints, refusals counting as wrong"
        )


def main():
    parts = {"accuracy": accuracy, "time": timing, "memory": memory, "labels": labels}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    add_sets(parser, "sd4")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--prints", type=int, default=20_000)
    options = parser.parse_args()
    parts[options.part](options)


if __name__ == "__main__":
    run(main)
