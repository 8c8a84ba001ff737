"""The figures of docs/results/sex.md. Needs the [train] extra.

python benchmarks/sex.py [leak] [published] [best] [parts] [sd4] --socofing SOCOFing/Real \\
    --altered SOCOFing/Altered/Altered-Easy --sd4 FOLDER

Without parts, it runs all that it has the prints for. Without folders, it looks in TRIRADIUS_DATA.
Each experiment runs in a process of its own, on one thread, so that its time and memory are its own.
"""

import argparse
import os
import resource
from concurrent.futures import ProcessPoolExecutor

import cv2
import numpy as np
from paper_data import add_sets, find_set, need_set, run
from sklearn.metrics import confusion_matrix, roc_auc_score

from triradius.datasets import load_dataset
from triradius.datasets.folds import assign_folds
from triradius.decision.calibration import fit_calibration
from triradius.errors import DataError
from triradius.evaluation.trials import ignore, run_trials
from triradius.model.manifest import Manifest
from triradius.model.model import Model
from triradius.papers.sex.cnn_svm import CnnRecipe, CnnSvmRecipe
from triradius.papers.sex.recipe import SexRecipe
from triradius.patterns import SEXES
from triradius.training.corpus import gather
from triradius.training.fitting import fit_all
from triradius.training.packing import with_manifest
from triradius.training.pipeline import cross_validate

#: Fewer than the default, to keep twelve fits short.
APART_EPOCHS = 4
#: The people whose altered copies `leak` trains on.
LEAKED_PEOPLE = 80


def cpu_seconds():
    """Workers included."""
    return sum(os.times()[:4])


def published(**settings):
    return [CnnRecipe(**settings), CnnSvmRecipe(**settings), CnnSvmRecipe(svm="afterwards", **settings)]


def leak(real, altered, recipe):
    """Train on altered copies, and score the real prints of the same people and of all the others."""
    samples, copies = assign_folds(load_dataset(real)), load_dataset(altered)
    seen = set([*dict.fromkeys(sample.person for sample in copies)][:LEAKED_PEOPLE])
    # SOCOFing repeats some images under several people. Those share a group, and are not other people.
    touched = {sample.group for sample in samples if sample.person in seen}
    parts = {
        "the same people": {sample for sample in samples if sample.person in seen},
        "other people": {sample for sample in samples if sample.group not in touched},
    }
    if any(len({sample.sex for sample in part}) < 2 for part in parts.values()):
        raise DataError(
            f"Too few people: this needs both sexes among the first {LEAKED_PEOPLE} people of {altered}, "
            f"and among the other people of {real}."
        )
    corpus = gather(recipe, [sample for sample in copies if sample.person in seen], jobs=1)
    start = cpu_seconds()
    (fit,) = fit_all(recipe, corpus, [None], 1, ignore)
    seconds = cpu_seconds() - start
    manifest = Manifest(
        name="leak",
        recipe=recipe.name,
        classes=SEXES,
        features=fit.features,
        calibration=fit_calibration(
            np.eye(len(recipe.classes)), [(c,) for c in recipe.classes], recipe.classes
        ),
    )
    model = Model(with_manifest(fit.network, manifest))
    start = cpu_seconds()
    (trial,), _ = run_trials([model], samples, {}, 1, ignore)
    each = 1000 * (cpu_seconds() - start) / len(trial.observations)
    for name, part in parts.items():
        kept = [own for own in trial.observations if own.sample in part]
        male = np.array([own.sample.sex == "male" for own in kept])
        margins = np.array(
            [np.nan if own.inference.logits is None else np.diff(own.inference.logits)[0] for own in kept]
        )
        answered = ~np.isnan(margins)
        print(
            f"  {name}: {len(kept)} prints, {(~answered).sum()} refused; "
            f"accuracy {(answered & ((margins > 0) == male)).mean():.2%} (always male {male.mean():.1%}), "
            f"AUC {roc_auc_score(male[answered], margins[answered]):.3f}, "
            f"confusion {confusion_matrix(male[answered], margins[answered] > 0).tolist()}"
        )
    print(
        f"  fit {seconds:.0f} s; read and classify {each:.1f} ms a print; file {len(model.data) / 1e6:.1f} MB"
    )


def apart(data, *recipes):
    """Cross-validate with people apart. The recipes share their features."""
    corpus = gather(recipes[0], data, jobs=1)
    for recipe in recipes:
        times = [cpu_seconds()]
        validation = cross_validate(recipe, corpus, jobs=1, notify=lambda _, t=times: t.append(cpu_seconds()))
        evaluation = validation.evaluate()
        print(f"  {recipe}: {np.diff(times).mean():.0f} s a fit; refused {evaluation['refused']}")
        for unit, figures in (("a print", evaluation["schemes"]["2"]), ("a person", evaluation["people"])):
            describe(unit, figures)


def describe(unit, figures):
    def interval(estimate):
        return "{value:.3f} ({low:.3f}–{high:.3f})".format(**estimate)

    sets, accuracy = figures["candidates"], figures["accuracy"]
    print(
        f"    {unit} ({figures['count']}): AUC {interval(figures['auc'])}, "
        f"accuracy {interval(accuracy['overall'])} "
        f"(always male {figures['majority']['accuracy']:.3f}), balanced {interval(accuracy['balanced'])}\n"
        f"      uncertain {sets['mean_size'] - 1:.1%}, "
        f"calibration error {figures['calibration']['expected_error']:.3f}, "
        f"confusion {figures['confusion']['first_label']}"
    )
    for sex, own in figures["by_class"].items():
        print(
            f"      {sex}:",
            *(f"{key} {own[key] or 0:.3f}" for key in ("precision", "recall", "f1", "coverage")),
        )


def measured(experiment, *arguments):
    cv2.setNumThreads(1)
    experiment(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"  in all: {cpu_seconds():.0f} s of CPU, {peak:.1f} GB at most", flush=True)


#: Each part's sets of prints, its experiment, and the recipes of each run.
PARTS = {
    "leak": (("socofing", "altered"), leak, [[recipe] for recipe in published()]),
    "published": (("socofing",), apart, [published(epochs=APART_EPOCHS)]),
    "best": (("socofing",), apart, [[SexRecipe()]]),
    "parts": (("socofing",), apart, [[SexRecipe(cnn_share=0), SexRecipe(cnn_share=0, class_weights=True)]]),
    "sd4": (("sd4",), apart, [[SexRecipe()]]),
}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART")
    add_sets(parser, "socofing", "altered", "sd4")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    possible = [part for part, (sets, *_) in PARTS.items() if all(find_set(options, name) for name in sets)]
    chosen = options.parts or possible or ["best"]
    folders = {part: [need_set(options, name) for name in PARTS[part][0]] for part in chosen}
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for part in chosen:
            _, experiment, runs = PARTS[part]
            for recipes in runs:
                print(f"{part}: {recipes[0]}", flush=True)
                pool.submit(measured, experiment, *folders[part], *recipes).result()


if __name__ == "__main__":
    run(main)
