"""triradius train"""

from pathlib import Path
from typing import Annotated

import typer

from triradius.cli import learning
from triradius.cli.console import progress, say
from triradius.cli.learning import AlsoTrain, KeepFolds, ModelOutput, Name, Settings, Unlabelled
from triradius.cli.options import Data, Jobs, Mirrored, Overwrite, Ppi, Raw, Seed
from triradius.cli.outputs import check_outputs
from triradius.errors import UsageError
from triradius.training.recipes import load_recipe


def command(
    data: Data,
    output: ModelOutput,
    recipe: Annotated[str, typer.Option("--recipe", metavar="NAME", help=learning.RECIPE_HELP)] = "default",
    also_train: AlsoTrain = None,
    unlabelled: Unlabelled = None,
    settings: Settings = None,
    seed: Seed = 0,
    name: Name = None,
    keep_folds: KeepFolds = None,
    checkpoints: Annotated[
        Path | None,
        typer.Option(
            "--checkpoints",
            metavar="FOLDER",
            help="Keep each finished stage there, so that the same command resumes if it is stopped.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    ppi: Ppi = None,
    mirrored: Mirrored = None,
    raw: Raw = None,
    jobs: Jobs = None,
) -> int:
    """Train a model from labelled prints.

    One model a fold gives the cross-validated figures and the calibration; the model that is written is
    trained on everything.
    """
    check_outputs([output], [*data, *(also_train or ()), *(unlabelled or ())], overwrite)
    learning.check_fold_folder(keep_folds, overwrite)
    if checkpoints:
        _make_folder(checkpoints)
    chosen = load_recipe(recipe, learning.settings_in(settings))
    from triradius.render.evaluation_text import summary_text
    from triradius.training.pipeline import train

    with progress() as report:
        corpus = learning.gather_corpus(
            chosen, data, also_train, unlabelled, seed, ppi, mirrored, jobs, report, raw
        )
        training = train(
            chosen, corpus, name=name, jobs=jobs, progress=report, notify=say, checkpoints=checkpoints
        )
    learning.write(output, training.model.data)
    learning.write_folds(keep_folds, training.cross_validation)
    print(summary_text(training.evaluation), flush=True)
    learning.say_thin_classes(training.model)
    say(f"Wrote {training.model.id} to {output}.")
    return int(bool(training.evaluation["unreadable"]))


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot keep checkpoints in {folder}: {error.strerror}.") from error
