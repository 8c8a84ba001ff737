"""Scoring a model file, or the kept models of a cross-validation, on a dataset."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import numpy as np

from triradius.decision.calibration import fit_calibration
from triradius.decision.decider import Decider
from triradius.errors import DataError
from triradius.evaluation.assessment import Evaluation, assess, schemes_to_score
from triradius.evaluation.search import has_repeats
from triradius.evaluation.shortlist import shortlist_figures
from triradius.evaluation.trials import (
    MODEL_LABELS,
    Data,
    Progress,
    ignore,
    load_folds,
    run_trials,
    samples_in,
    without_model_labels,
)
from triradius.evaluation.truth import label_column, truth_of
from triradius.model.model import Model, Options, load_model
from triradius.patterns import SEXES


def evaluate(
    data: Data,
    model: Model | Sequence[Model] | str | os.PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    progress: Progress = ignore,
    **options: Unpack[Options],
) -> Evaluation:
    """Every figure for `model` (by default the bundled one) on `data`, as plain JSON data.

    Given a folder of fold models, or a list of them, each print is scored by one that has not seen it.
    """
    if model is None or isinstance(model, str | os.PathLike):
        model = load_folds(Path(model)) if model is not None and Path(model).is_dir() else load_model(model)
    models = [model] if isinstance(model, Model) else model
    classes = models[0].classes
    check_options(classes, options)
    samples, model_labels = without_model_labels(samples_in(data))
    schemes_to_score(classes, samples, options.get("classes"))
    if not any(truth_of(sample, classes) for sample in samples) and (
        classes == SEXES or not has_repeats(samples)
    ):
        if model_labels:
            raise DataError(MODEL_LABELS)
        instead = "" if classes == SEXES else ", or a finger_id column that marks impressions of one finger"
        raise DataError(
            f"There is nothing to score against: the data needs a {label_column(classes)} column{instead}."
        )
    trials, unreadable = run_trials(models, samples, options, jobs, progress)
    return assess(trials, unreadable, **options) | {
        "model_labels": model_labels,
        "shortlist": shortlist_figures(trials, options, jobs, progress),
    }


def check_options(classes: tuple[str, ...], options: Options) -> None:
    """Raise `UsageError` now, not after long work, for options that a model of `classes` cannot take."""
    stand_in = fit_calibration(np.eye(len(classes)), [(name,) for name in classes], classes)
    Decider(
        classes,
        stand_in,
        classes=options.get("classes"),
        error_rate=options.get("error_rate"),
        fuzzy=options.get("fuzzy"),
    )
