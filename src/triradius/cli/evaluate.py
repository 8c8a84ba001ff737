"""triradius evaluate"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triradius.cli import learning
from triradius.cli.console import progress, say
from triradius.cli.learning import AlsoTrain, KeepFolds, Settings, Unlabelled
from triradius.cli.options import Classes, Data, ErrorRate, Fuzzy, Jobs, Mirrored, Overwrite, Ppi, Raw, Seed
from triradius.cli.outputs import check_outputs
from triradius.errors import UsageError
from triradius.tables.text import encode
from triradius.training.recipes import load_recipe

if TYPE_CHECKING:
    from triradius.model.model import Options

_Model = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="FILE",
        help="A model file, or a --keep-folds folder to score out of fold.  [default: the bundled model]",
    ),
]
_Recipe = Annotated[
    str | None,
    typer.Option("--recipe", metavar="NAME", help=f"Cross-validate a recipe instead. {learning.RECIPE_HELP}"),
]
_Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE.json",
        readable=False,
        help="Write every figure as JSON; - for stdout.",
    ),
]
_Report = Annotated[
    Path | None,
    typer.Option("--report", metavar="FILE.html", readable=False, help="Write one HTML page with plots."),
]


def command(
    data: Data,
    model: _Model = None,
    recipe: _Recipe = None,
    output: _Output = None,
    report: _Report = None,
    classes: Classes = None,
    error_rate: ErrorRate = None,
    fuzzy: Fuzzy = None,
    also_train: AlsoTrain = None,
    unlabelled: Unlabelled = None,
    settings: Settings = None,
    seed: Seed = 0,
    keep_folds: KeepFolds = None,
    overwrite: Overwrite = False,
    ppi: Ppi = None,
    mirrored: Mirrored = None,
    raw: Raw = None,
    jobs: Jobs = None,
) -> int:
    """Score a model, or cross-validate a recipe, on labelled prints or on repeated impressions.

    Without --classes, the figures cover every scheme that the model and the labels allow.
    """
    if recipe is not None and model is not None:
        raise UsageError("Give --model to score a model or --recipe to cross-validate one, not both.")
    if recipe is None and (also_train or unlabelled or settings or keep_folds):
        raise UsageError(
            "--also-train, --unlabelled, --set and --keep-folds need --recipe: a model is not trained again."
        )
    to_stdout = output is not None and output.as_posix() in ("-", "/dev/stdout")
    if output is not None and not to_stdout and output.suffix.lower() not in (".json", ".jsonl"):
        raise UsageError(f"--output writes JSON, so end {output} in .json; --report writes HTML.")
    given = [*data, *(also_train or ()), *(unlabelled or ()), model]
    check_outputs([None if to_stdout else output, report], given, overwrite)
    learning.check_fold_folder(keep_folds, overwrite)
    from triradius.evaluation.scoring import check_options, evaluate
    from triradius.evaluation.shortlist import shortlist_figures
    from triradius.evaluation.trials import Failure
    from triradius.render.evaluation_text import summary_text
    from triradius.render.figures import cautions_of

    if report is not None:
        from triradius.render.evaluation_report import evaluation_report

    options: Options = {
        "classes": classes,
        "error_rate": error_rate,
        "fuzzy": fuzzy,
        "ppi": ppi,
        "mirrored": mirrored,
        "raw": raw,
    }
    with progress() as show:
        if recipe is None:
            evaluation = evaluate(data, model, jobs=jobs, progress=show, **options)
            learning.say_unreadable([Failure(**failure) for failure in evaluation["unreadable"]])
        else:
            chosen = load_recipe(recipe, learning.settings_in(settings))
            check_options(chosen.classes, options)
            from triradius.training.pipeline import cross_validate

            corpus = learning.gather_corpus(
                chosen,
                data,
                also_train,
                unlabelled,
                seed,
                ppi,
                mirrored,
                jobs,
                show,
                raw,
                score_model_labels=False,
            )
            check_options(corpus.classes, options)
            validation = cross_validate(chosen, corpus, jobs=jobs, progress=show, notify=say)
            learning.write_folds(keep_folds, validation)
            evaluation = validation.evaluate(**options)
            evaluation["shortlist"] = shortlist_figures([*validation.folds.values()], options, jobs, show)

    as_lines = output is not None and output.suffix.lower() == ".jsonl"
    text = json.dumps(evaluation, indent=None if as_lines else 1, allow_nan=False)
    if output is not None and not to_stdout:
        learning.write(output, encode(text + "\n"))
    if report is not None:
        learning.write(report, encode(evaluation_report(evaluation)))
    print(text if to_stdout else summary_text(evaluation), flush=True)
    for caution in cautions_of(evaluation) if to_stdout else ():
        say(f"Warning: {caution}")
    return int(bool(evaluation["unreadable"]))
