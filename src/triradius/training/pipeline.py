"""From a recipe and a corpus to fold models that are scored out of fold, and a final model."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np

from triradius.decision.calibration import fit_calibration
from triradius.errors import DataError
from triradius.evaluation.assessment import Evaluation, assess, headline
from triradius.evaluation.exposure import record
from triradius.evaluation.trials import Failure, Observation, Progress, Trial, ignore, observe, read_each
from triradius.model.manifest import Manifest
from triradius.model.model import Inference, Model, Options
from triradius.pipeline import Analysis
from triradius.reading.prints import Print
from triradius.training.calibrating import calibrated, held_out
from triradius.training.corpus import Corpus, generator_for
from triradius.training.fitting import Fit, fit_all
from triradius.training.packing import with_manifest
from triradius.training.recipe import AnyRecipe

#: The most points that a manifest keeps of a learning curve.
_CURVE_POINTS = 100


@dataclass(frozen=True, slots=True)
class CrossValidation:
    """For each fold, a model that was trained and calibrated on the others, and how it saw that fold."""

    folds: dict[int, Trial]
    unreadable: Sequence[Failure]
    #: How the same models saw partial copies of those prints.
    copies: Sequence[Observation] = ()

    def evaluate(self, **options: Unpack[Options]) -> Evaluation:
        """The cross-validated figures under any classes and decision rule, without further training."""
        return assess(list(self.folds.values()), self.unreadable, **options)


@dataclass(frozen=True, slots=True)
class Training:
    """The model that was trained on everything, and the cross-validation that calibrated it."""

    model: Model
    cross_validation: CrossValidation
    evaluation: Evaluation


def cross_validate(
    recipe: AnyRecipe,
    corpus: Corpus,
    *,
    name: str | None = None,
    jobs: int | None = None,
    progress: Progress = ignore,
    notify: Callable[[str], None] = ignore,
) -> CrossValidation:
    """Train one model a fold. `notify` is told of each as it is done."""
    fits = _fits(recipe, corpus, corpus.folds, jobs, progress, notify)
    return _validate(recipe, corpus, name or recipe.name, fits, jobs, progress)


def train(
    recipe: AnyRecipe,
    corpus: Corpus,
    *,
    name: str | None = None,
    jobs: int | None = None,
    progress: Progress = ignore,
    notify: Callable[[str], None] = ignore,
    checkpoints: Path | None = None,
) -> Training:
    """Cross-validate, and calibrate a model of all the data on the out-of-fold logits.

    Finished stages are kept in the folder `checkpoints`, from which a later run takes those that it can.
    """
    name = name or recipe.name
    # The longest fit goes first, so that no core waits for it at the end.
    fits = _fits(recipe, corpus, [None, *corpus.folds], jobs, progress, notify, checkpoints)
    validation = _validate(recipe, corpus, name, fits, jobs, progress)
    evaluation = validation.evaluate()
    manifest = _manifest(recipe, corpus, name, None, fits[None])
    training = manifest.training | {
        "learning_curves": evaluation["learning_curves"] | manifest.training["learning_curves"],
        "cross_validation": headline(evaluation),
    }
    observations = [seen for trial in validation.folds.values() for seen in trial.observations]
    manifest = replace(manifest, training=training)
    model = _calibrated(recipe, fits[None], manifest, observations, validation.copies, None)
    return Training(model, validation, evaluation)


def _fits(
    recipe: AnyRecipe,
    corpus: Corpus,
    folds: Sequence[int | None],
    jobs: int | None,
    progress: Progress,
    notify: Callable[[str], None],
    checkpoints: Path | None = None,
) -> dict[int | None, Fit]:
    fits = {}
    for fold, fit in zip(folds, fit_all(recipe, corpus, folds, jobs, progress, checkpoints), strict=True):
        fits[fold] = fit
        held_out = "nothing" if fold is None else f"fold {fold}"
        notify(f"Trained model {len(fits)} of {len(folds)}, with {held_out} held out.")
    return fits


def _validate(
    recipe: AnyRecipe,
    corpus: Corpus,
    name: str,
    fits: dict[int | None, Fit],
    jobs: int | None,
    progress: Progress,
) -> CrossValidation:
    manifests = {
        fold: _manifest(recipe, corpus, f"{name}-fold-{fold}", fold, fits[fold]) for fold in corpus.folds
    }
    models = {fold: Model(with_manifest(fits[fold].network, manifests[fold])) for fold in corpus.folds}
    digests = {entry.sample: entry.digest for entry in corpus.entries if entry.role == "scored"}
    observations, copies, lost = [], [], []
    for fold, model in models.items():
        samples = [sample for sample in digests if sample.fold == fold]
        work = partial(_observe_with_copy, recipe, corpus.seed)
        read, failures = read_each(
            work, samples, model, corpus.reading, jobs, progress, f"Scoring fold {fold}"
        )
        observations += [Observation(sample, digests[sample], own) for sample, (own, _) in read]
        copies += [Observation(sample, digests[sample], copy) for sample, (_, copy) in read]
        lost += failures
    if len({seen.sample.fold for seen in observations if seen.inference.logits is not None}) < 2:
        reasons = ", ".join(
            sorted({seen.inference.refusal for seen in observations if seen.inference.refusal})
        )
        raise DataError(f"The trained models refuse too many held-out prints to be calibrated ({reasons}).")
    folds = {
        fold: Trial(
            _calibrated(recipe, fits[fold], manifest, observations, copies, fold),
            [seen for seen in observations if seen.sample.fold == fold],
        )
        for fold, manifest in manifests.items()
    }
    return CrossValidation(folds, [*corpus.unreadable, *lost], copies)


def _observe_with_copy(recipe: AnyRecipe, seed: int, analysis: Analysis) -> tuple[Inference, Inference]:
    """The inference for a print, and for its partial copy if the recipe makes one."""
    whole, image = observe(analysis), cast(Print, analysis.image)
    copy = whole.ppi and recipe.partial_copy(image, whole.ppi, generator_for(image, seed))
    return whole, observe(replace(analysis, image=copy)) if copy else Inference()


def _calibrated(
    recipe: AnyRecipe,
    fit: Fit,
    manifest: Manifest,
    observations: Sequence[Observation],
    copies: Sequence[Observation],
    fold: int | None,
) -> Model:
    """The model of a fit, calibrated on the prints and copies of every fold but the one that it holds out."""
    observations, copies = (
        [seen for seen in own if seen.sample.fold != fold] for own in (observations, copies)
    )
    classes = manifest.classes
    calibration = recipe.calibration(held_out(observations, classes), held_out(copies, classes), classes)
    return calibrated(fit.network, manifest, observations, calibration)


def _manifest(recipe: AnyRecipe, corpus: Corpus, name: str, fold: int | None, fit: Fit) -> Manifest:
    """The manifest of one fit, with a stand-in for its calibration."""
    entries, classes = corpus.training(fold), corpus.classes
    curves = {curve: _thinned(values) for curve, values in fit.history.items()}
    training: dict[str, Any] = {
        **record([entry.sample for entry in entries], (entry.digest for entry in entries)),
        "seed": corpus.seed,
        "settings": asdict(recipe),  # type: ignore[call-overload]
        "held_out_fold": fold,
        "learning_curves": {"final" if fold is None else f"fold {fold}": curves},
    }
    return Manifest(
        name=name,
        recipe=recipe.name,
        classes=classes,
        features=fit.features,
        calibration=fit_calibration(np.eye(len(classes)), [(name,) for name in classes], classes),
        fuzzy=recipe.fuzzy,
        limits=recipe.limits,
        second_opinion=recipe.second_opinion,
        training=training,
    )


def _thinned(values: Sequence[float]) -> dict[str, list[Any]]:
    """A curve's steps, from 1, and its values there; None where a value is not a number."""
    steps = np.unique(
        np.linspace(1, len(values), min(len(values), _CURVE_POINTS)).round().astype(int)
    ).tolist()
    kept = [values[step - 1] for step in steps]
    return {
        "steps": steps,
        "values": [float(f"{value:.4g}") if np.isfinite(value) else None for value in kept],
    }
