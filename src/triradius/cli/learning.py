"""What `train`, `evaluate` and `calibrate` share: their options, their checks and their messages."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triradius.cli.console import Report, counted, say
from triradius.cli.outputs import check_outputs
from triradius.decision.conformal import DEFAULT_ERROR_RATE, prints_needed
from triradius.errors import UsageError
from triradius.files import replacing
from triradius.training.recipes import RECIPES

if TYPE_CHECKING:
    from triradius.evaluation.trials import Failure
    from triradius.model.model import Model
    from triradius.training.corpus import Corpus
    from triradius.training.pipeline import CrossValidation
    from triradius.training.recipe import AnyRecipe

RECIPE_HELP = f"One of {', '.join(RECIPES)}."
_FAILURES_NAMED = 20

AlsoTrain = Annotated[
    list[Path] | None,
    typer.Option("--also-train", metavar="DATA", help="Data that trains but is not scored. Repeat for more."),
]
Unlabelled = Annotated[
    list[Path] | None,
    typer.Option(
        "--unlabelled",
        metavar="PATH",
        help="Prints without labels, for a recipe that can use them. Repeat for more.",
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a setting of the recipe, such as epochs=10. Repeat for more; a wrong name lists them.",
    ),
]
KeepFolds = Annotated[
    Path | None,
    typer.Option(
        "--keep-folds", metavar="FOLDER", help="Keep the fold models there, as fold-1.onnx and so on."
    ),
]
Name = Annotated[
    str | None,
    typer.Option(
        "--name", metavar="NAME", help="The model's name in every row.  [default: the recipe's or model's]"
    ),
]
ModelOutput = Annotated[
    Path, typer.Option("--output", "-o", metavar="FILE", readable=False, help="The model file to write.")
]


def settings_in(pairs: Sequence[str] | None) -> dict[str, str]:
    """NAME=VALUE pairs by name."""
    return dict(pair.partition("=")[::2] for pair in pairs or ())


def check_fold_folder(folder: Path | None, overwrite: bool) -> None:
    from triradius.evaluation.trials import FOLD_FILES

    if folder is None:
        return
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; --keep-folds takes a folder.")
    check_outputs(
        [*folder.glob(FOLD_FILES)] or [folder / "fold-1.onnx" if folder.is_dir() else folder], (), overwrite
    )


def write_folds(folder: Path | None, validation: "CrossValidation") -> None:
    """Write each fold's model, and remove those of an earlier run, which would be scored with them."""
    from triradius.evaluation.trials import FOLD_FILES

    if folder is None:
        return
    folder.mkdir(exist_ok=True)
    paths = {folder / FOLD_FILES.replace("*", str(fold)): trial for fold, trial in validation.folds.items()}
    for path, trial in paths.items():
        write(path, trial.model.data)
    for stale in set(folder.glob(FOLD_FILES)) - set(paths):
        stale.unlink()
    say(f"Wrote {counted(len(paths), 'fold model')} to {folder}.")


def write(path: Path, data: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def say_unreadable(failures: "Sequence[Failure]") -> None:
    for source, message in failures[:_FAILURES_NAMED]:
        say(f"Left out {source}: {message}")
    if len(failures) > _FAILURES_NAMED:
        say(f"Left out {len(failures) - _FAILURES_NAMED:,} more that could not be read.")


def gather_corpus(
    recipe: "AnyRecipe",
    data: list[Path],
    also_train: list[Path] | None,
    unlabelled: list[Path] | None,
    seed: int,
    ppi: float | None,
    mirrored: bool | None,
    jobs: int | None,
    report: Report,
    raw: tuple[int, int] | None = None,
    score_model_labels: bool = True,
) -> "Corpus":
    """Read the prints of a run, and say what became of them before training starts."""
    from triradius.training.corpus import gather

    corpus = gather(
        recipe,
        data,
        also_train=also_train or (),
        unlabelled=unlabelled or (),
        seed=seed,
        ppi=ppi,
        mirrored=mirrored,
        raw=raw,
        score_model_labels=score_model_labels,
        jobs=jobs,
        progress=report,
        on_unreadable=say_unreadable,
    )
    if corpus.classes != recipe.classes:
        say("The data has no tented_arch, so the model will have 4 classes, with arch for both arches.")
    _say_corpus(corpus)
    return corpus


def _say_corpus(corpus: "Corpus") -> None:
    """What is about to be trained on, and what is not."""
    roles = Counter(entry.role for entry in corpus.entries)
    refused = Counter(entry.prepared.reason for entry in corpus.entries if not entry.usable)
    if corpus.left_out:
        say(f"Left out {counted(corpus.left_out, 'print')} without a label.")
    if corpus.moved:
        say(f"Moved {counted(corpus.moved, 'print')} to another fold, to keep copies of an image together.")
    if refused:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in refused.most_common())
        say(f"The recipe cannot train on {counted(refused.total(), 'print')}: {reasons}.")
    if roles["anonymous"]:
        say(
            "No table says whose "
            f"{counted(roles['anonymous'], 'unlabelled print')} are, so they are kept from "
            "the fold models and reach the final one alone."
        )
    say(
        f"Training on {counted(len(corpus.entries) - refused.total(), 'print')}; "
        f"{roles['scored']:,} are scored, in {len(corpus.folds)} folds."
    )


def say_thin_classes(model: "Model") -> None:
    """Name the classes with too few calibration prints to vouch for the default error rate."""
    needed = prints_needed(DEFAULT_ERROR_RATE)
    scores = model.manifest.calibration.scores[len(model.classes)]
    if thin := [f"{name} has {own.count}" for name, own in scores.items() if own.count < needed]:
        effect = (
            "With so few in all, every class is always a candidate at that rate."
            if sum(own.count for own in scores.values()) < needed
            else "Those classes are candidates more often, and the rate holds only over all prints."
        )
        say(
            f"Warning: too few calibration prints for an error rate of {DEFAULT_ERROR_RATE:g} within each "
            f"class, which takes {needed} a class: {', '.join(thin)}. {effect}"
        )
