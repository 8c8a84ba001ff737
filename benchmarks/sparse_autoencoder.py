"""The experiments of the sparse autoencoder paper, as docs/results/sparse-autoencoder.md reports them.

python benchmarks/sparse_autoencoder.py [published] [improved] [seeds] [depths] [bundled] --sd4 FOLDER

Needs the [train] extra. Without --sd4, it looks in TRIRADIUS_DATA. `bundled` needs --folds, the default
recipe's fold models. With --pictures FOLDER, `improved` also draws the reconstructions.
"""

import argparse
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import get_args

import cv2
import numpy as np
import torch
from matplotlib.figure import Figure
from paper_data import add_sets, need_set, prepared_folder, run
from PIL import Image
from sklearn.metrics import mutual_info_score

from triradius.datasets import load_dataset
from triradius.decision.calibration import fit_calibration
from triradius.decision.fuzzy import FuzzyRule
from triradius.evaluation import accuracy
from triradius.evaluation.assessment import answers_of
from triradius.evaluation.trials import Observation, Trial, ignore, load_folds, run_trials
from triradius.model.manifest import Manifest
from triradius.model.model import Inference
from triradius.model.network import Network
from triradius.papers.sparse_autoencoder.network import Encoding, encode
from triradius.papers.sparse_autoencoder.recipe import SparseAutoencoderRecipe, plain
from triradius.patterns import SCHEMES
from triradius.reading.prints import Print
from triradius.synthesis import synthesize
from triradius.training.calibrating import calibrated
from triradius.training.corpus import examples_of, gather
from triradius.training.default.nonprints import non_print
from triradius.training.fitting import fit_all
from triradius.training.pipeline import cross_validate

IMPROVED = SparseAutoencoderRecipe()
PUBLISHED = SparseAutoencoderRecipe(
    block=20, centred=False, sharp=False, augment=False, second_share=0.25, fine_tune=False, epochs=30
)
SHALLOWER = ((200,), (400,), (600,), (400, 100))
THRESHOLDS = (0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 1.0)
REJECTION = 0.018


def table(title, heading, rows):
    print(f"\n## {title}\n")
    for row in (heading, ["---"] * len(heading), *rows):
        print("|", " | ".join(f"{x:.1%}" if isinstance(x, float) else str(x) for x in row), "|", flush=True)


def quick_trials(recipe, corpus):
    """Like `cross_validate`, but scoring the features at hand in place of reading every print again."""
    networks, observations = {}, []
    for fold, fit in zip(corpus.folds, fit_all(recipe, corpus, corpus.folds, 1, ignore), strict=True):
        networks[fold], network = fit.network, Network(fit.network)
        for entry in corpus.held_out(fold):
            look = (
                Inference(refusal=entry.prepared.reason)
                if not entry.usable
                else Inference(network.run(plain(entry.prepared)[None].copy())["logits"][0])
            )
            observations.append(Observation(entry.sample, entry.digest, look))
    manifest = Manifest(
        name="",
        recipe=recipe.name,
        classes=recipe.classes,
        features=recipe.features,
        calibration=fit_calibration(
            np.eye(len(recipe.classes)), [(c,) for c in recipe.classes], recipe.classes
        ),
    )
    return [
        Trial(
            calibrated(network, manifest, [own for own in observations if own.sample.fold != fold]),
            [own for own in observations if own.sample.fold == fold],
        )
        for fold, network in networks.items()
    ]


def kept(answers):
    """The prints left when the refused, and then the least sure, make up the rejection rate."""
    return np.argsort(answers.probabilities.max(1), kind="stable")[int(REJECTION * len(answers)) :]


def scores(name, trials):
    answers = answers_of(trials)
    figures, counts = accuracy.accuracy(answers), accuracy.confusion(answers)
    return [
        name,
        "{value:.1%} ({low:.1%}–{high:.1%})".format(**figures["overall"]),
        figures["overall_first_label"]["value"],
        answers.right[kept(answers)].mean(),
        answers.hits(answers.first)[kept(answers)].mean(),
        counts["first_label"],
        counts["either_label"],
    ]


def architectures(title, recipe, corpus, depths=(), others=()):
    """The table of accuracy and confusions; returns the trials of the recipe itself."""
    start = sum(os.times()[:4])
    trials = list(cross_validate(recipe, corpus, jobs=1).folds.values())
    print(f"\n{title}: {sum(os.times()[:4]) - start:.0f} s of CPU to cross-validate")
    rows = [scores(layers, quick_trials(replace(recipe, layers=layers), corpus)) for layers in depths]
    rows += [scores(recipe.layers, trials), *(scores(name, quick_trials(*own)) for name, *own in others)]
    heading = [
        "",
        "Either label",
        "First label",
        "1.8% rejected",
        "The same, first label",
        "Confusion, first label",
        "Confusion, either label",
    ]
    table(title, heading, rows)
    return trials


def fuzzy_tables(trials):
    answers = answers_of(trials, classes=4)
    order = np.argsort(-answers.probabilities, axis=1, kind="stable")
    ranked = np.take_along_axis(answers.probabilities, order, 1)[answers.answered]
    # For each print, the place of its best true class, from 0.
    place = np.take_along_axis(answers.either, order, 1).argmax(1)[answers.answered]

    rows = []
    for threshold in (*THRESHOLDS, round(float(np.quantile(ranked[:, 0], 0.535)), 5)):
        fuzzy = answers_of(trials, classes=4, fuzzy=FuzzyRule(threshold))
        two = (fuzzy.candidates.sum(1) == 2)[answers.answered]
        first = (fuzzy.candidates & fuzzy.first).any(1)
        counts = [
            two.sum(),
            two.sum() / len(fuzzy),
            *((two & own).sum() for own in (place == 0, place == 1, place > 0)),
        ]
        rows.append(
            [
                str(threshold),
                *counts,
                fuzzy.candidates.sum(),
                fuzzy.covered.mean(),
                first.mean(),
                fuzzy.covered[kept(fuzzy)].mean(),
            ]
        )
    heading = [
        "Threshold",
        "Two classes",
        "Share",
        "First right",
        "Second right",
        "First wrong",
        "Candidates",
        "Accuracy",
        "First label",
        "1.8% rejected",
    ]
    table(f"The fuzzy rule ({(~answers.answered).sum()} refused)", heading, rows)

    rows = []
    for threshold in (0.8, 0.82, 0.85, 0.95):
        three = ranked[:, :2].sum(1) < threshold
        covered = answers_of(trials, classes=4, fuzzy=FuzzyRule(1.0, threshold)).covered.mean()
        rows.append(
            [str(threshold), three.sum(), f"{(three & (place == 2)).sum()} of {(place > 1).sum()}", covered]
        )
    table("A third class", ["Top two under", "Prints", "Misses recalled", "Accuracy"], rows)

    statistics = {
        "Least first": f"{ranked[:, 0].min():.2f}",
        "Greatest second": f"{ranked[:, 1].max():.2f}",
        "Least first + second": f"{ranked[:, :2].sum(1).min():.2f}",
        "Greatest second − third": f"{(ranked[:, 1] - ranked[:, 2]).max():.2f}",
        "First over 0.95": (ranked[:, 0] > 0.95).mean(),
        "First + second under 0.95": (ranked[:, :2].sum(1) < 0.95).mean(),
    }
    table("The top probabilities", list(statistics), [statistics.values()])
    misclassified(answers, place, ranked)


def misclassified(answers, place, ranked):
    samples = [sample for sample, answered in zip(answers.samples, answers.answered, strict=True) if answered]
    labels = Counter(sample.label for sample, own in zip(samples, place, strict=True) if own)
    print(f"\nWrong: {dict(labels)}; true class second, third, fourth: {np.bincount(place, minlength=4)[1:]}")
    print(
        f"Median confidence: right {np.median(ranked[place == 0, 0]):.2f}, "
        f"wrong {np.median(ranked[place > 0, 0]):.2f}"
    )
    probabilities = answers.probabilities[answers.answered]
    rows = [
        [samples[i].path.name, samples[i].label, *probabilities[i]] for i in np.flatnonzero(place > 1)[:8]
    ]
    table("Missed by both of the first two classes", ["Print", "Label", *answers.classes], rows)


def beside_conformal(trials):
    """Each conformal rule, and the fuzzy threshold that gives as many candidates."""

    def coverage(answers):
        return answers.covered.mean(), min(own["coverage"] for own in accuracy.by_class(answers).values())

    rows = []
    for error_rate in (0.05, 0.02, 0.01):
        conformal = answers_of(trials, classes=4, error_rate=error_rate)
        size = conformal.candidates.sum(1)[conformal.answered].mean()
        threshold = float(np.quantile(conformal.probabilities.max(1)[conformal.answered], min(size - 1, 1)))
        fuzzy = answers_of(trials, classes=4, fuzzy=FuzzyRule(threshold))
        rows.append(
            [str(error_rate), f"{size:.2f}", *coverage(conformal), f"{threshold:.3f}", *coverage(fuzzy)]
        )
    heading = [
        "Error rate",
        "Mean size",
        "Conformal",
        "Its worst class",
        "Threshold",
        "Fuzzy",
        "Its worst class",
    ]
    table("Fuzzy beside conformal", heading, rows)


def encodings(corpus):
    """The information gain of a block, with each part of its encoding in eight bins, averaged over blocks."""
    examples = examples_of(corpus.entries)
    fields = torch.from_numpy(plain(np.stack([example.prepared for example in examples])))
    labels = np.unique([example.truth[0] for example in examples], return_inverse=True)[1]
    rows = []
    for encoding in get_args(Encoding):
        bins = ((encode(fields, encoding).flatten(2).numpy() + 1) * 4).astype(int).clip(0, 7)
        cells = (bins * 8 ** np.arange(bins.shape[1])[:, None]).sum(1)
        gain = np.mean([mutual_info_score(labels, block) for block in cells.T]) / np.log(2)
        answers = answers_of(quick_trials(replace(PUBLISHED, layers=(400,), encoding=encoding), corpus))
        rows.append([encoding, f"{gain:.3f}", answers.right.mean()])
    table("Encodings", ["Encoding", "Gain, bits", "Accuracy"], rows)


def reconstructions(corpus, path):
    torch.manual_seed(0)
    network = replace(IMPROVED, fine_tune=False).fit(examples_of(corpus.entries), 0, ignore).network.cpu()
    figure = Figure(figsize=(9, 7.2), layout="constrained")
    names = ("Print", "Block orientations", "From 400 units", "From 50 units")
    for column, pattern in zip(figure.subplots(len(names), 5).T, SCHEMES[5], strict=True):
        pixels = synthesize(pattern, np.random.default_rng(1)).pixels
        field = torch.from_numpy(IMPROVED.features.extract(Print(pixels)).array[None])
        column[0].imshow(pixels, cmap="gray")
        column[0].set_title(pattern.replace("_", " "))
        for axes, depth in zip(column[1:], (0, 1, 3), strict=True):
            sin, cos = network.reconstruct(field, depth)[0].detach().numpy()
            ridge = np.sqrt(cos + 1j * sin) * np.hypot(cos, sin) ** 0.5
            axes.quiver(
                ridge.real,
                ridge.imag,
                angles="xy",
                pivot="mid",
                scale=27,
                width=0.007,
                headwidth=1,
                headlength=0,
                headaxislength=0,
            )
            axes.set(aspect="equal", ylim=(len(ridge), -1))
        for axes, name in zip(column, names, strict=True):
            axes.set(xticks=[], yticks=[], ylabel=name if pattern == SCHEMES[5][0] else "")
    figure.savefig(path, dpi=80)
    Image.open(path).convert("L").save(path, optimize=True)


def gather_all(recipe, options):
    """The scored prints and, from TRIRADIUS_DATA, the other forms of SD4 to train on."""
    start = sum(os.times()[:4])
    others = filter(None, (prepared_folder(options, name) for name in ("sd4-skeletons", "sd4-small")))
    corpus = gather(recipe, need_set(options, "sd4"), also_train=[*others], jobs=1)
    print(f"\n{len(corpus.entries)} prints prepared in {sum(os.times()[:4]) - start:.0f} s of CPU")
    return corpus


def published(options):
    corpus = gather(PUBLISHED, need_set(options, "sd4"), jobs=1)
    others = [("Fine-tuned", replace(PUBLISHED, fine_tune=True), corpus)]
    fuzzy_tables(architectures("As published", PUBLISHED, corpus, SHALLOWER, others))
    encodings(corpus)


def improved(options):
    corpus = gather_all(IMPROVED, options)
    trials = architectures("The recipe's defaults", IMPROVED, corpus)
    fuzzy_tables(trials)
    beside_conformal(trials)
    drawn = (non_print(np.random.default_rng([1, seed])) for seed in range(200))
    print("\nNot fingerprints:", dict(Counter(row.status for row in trials[0].model.classify_many(drawn))))
    if options.pictures:
        reconstructions(corpus, options.pictures / "reconstructions.png")


def seeds(options):
    """`improved` has seed 0."""
    corpus = gather_all(IMPROVED, options)
    rows = [scores(f"Seed {seed}", quick_trials(IMPROVED, replace(corpus, seed=seed)))[:3] for seed in (1, 2)]
    table("Other seeds", ["", "Either label", "First label"], rows)


def depths(options):
    architectures("The recipe's defaults, by depth", IMPROVED, gather_all(IMPROVED, options), SHALLOWER)


def bundled(options):
    print("\n# The default recipe")
    beside_conformal(run_trials(load_folds(options.folds), load_dataset(need_set(options, "sd4")), {}, 1)[0])


def main():
    parts = {part.__name__: part for part in (published, improved, seeds, depths, bundled)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    add_sets(parser, "sd4")
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--pictures", type=Path)
    options = parser.parse_args()
    chosen = options.parts or [name for name in parts if name != "bundled" or options.folds]
    if set(chosen) - set(parts) or ("bundled" in chosen and not options.folds):
        parser.error("the parts are published, improved, seeds, depths and, with --folds, bundled")
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    for name in chosen:
        parts[name](options)


if __name__ == "__main__":
    run(main)
