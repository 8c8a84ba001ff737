"""Fitting a model's confidence and candidate sets to prints that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from triradius.decision.calibration import Calibration, fit_calibration
from triradius.decision.conformal import DEFAULT_ERROR_RATE, prints_needed
from triradius.decision.person import fit_pooling
from triradius.errors import DataError
from triradius.evaluation.assessment import count_seen
from triradius.evaluation.exposure import record
from triradius.evaluation.trials import (
    MODEL_LABELS,
    Data,
    Failure,
    Observation,
    Progress,
    Trial,
    ignore,
    run_trials,
    samples_in,
    without_model_labels,
)
from triradius.evaluation.truth import check_labels, label_column, truth_of
from triradius.model.manifest import Manifest
from triradius.model.model import Model, Options, load_model
from triradius.patterns import SEXES
from triradius.training.packing import with_manifest
from triradius.training.recipe import HeldOut

#: Fewer prints than this say next to nothing about a temperature.
FEWEST_PRINTS = 10


@dataclass(frozen=True, slots=True)
class Recalibration:
    """A model with a new calibration, and what its user should know about the prints behind it."""

    model: Model
    refused: int
    unreadable: list[Failure]
    #: The images and people that the network was trained on, and the prints that this touches.
    seen: dict[str, int]
    #: The labels that were left out because a model made them.
    model_labels: int


def calibrate(
    data: Data,
    model: Model | None = None,
    *,
    name: str | None = None,
    ppi: float | None = None,
    mirrored: bool | None = None,
    raw: tuple[int, int] | None = None,
    jobs: int | None = None,
    progress: Progress = ignore,
) -> Recalibration:
    """Refit the calibration of `model` (by default the bundled one) to the labelled prints in `data`."""
    model = model or load_model()
    samples, model_labels = without_model_labels(samples_in(data))
    samples = [sample for sample in samples if truth_of(sample, model.classes)]
    if model_labels and not samples:
        raise DataError(MODEL_LABELS)
    if not samples:
        raise DataError(
            f"Calibration needs labelled prints: the data has no {label_column(model.classes)} column."
        )
    check_labels(samples, model.classes)
    # The calibration that is being replaced no longer counts as something that the model has seen.
    training = {key: value for key, value in model.manifest.training.items() if key != "calibration"}
    manifest = replace(model.manifest, name=name or model.manifest.name, training=training)
    bare = Model(with_manifest(model.data, manifest))
    (trial,), unreadable = run_trials(
        [bare], samples, Options(ppi=ppi, mirrored=mirrored, raw=raw), jobs, progress
    )
    usable = len(_usable(trial.observations))
    if usable < FEWEST_PRINTS:
        raise DataError(
            f"Too few prints to calibrate on: {usable} of {len(samples)} are usable "
            "and distinct. It takes at least "
            f"{FEWEST_PRINTS}, and {prints_needed(DEFAULT_ERROR_RATE)} of each "
            "class for the default error rate."
        )
    kept = record([seen.sample for seen in trial.observations], (seen.digest for seen in trial.observations))
    manifest = replace(manifest, training=training | {"calibration": kept})
    result = calibrated(model.data, manifest, trial.observations)
    refused = sum(seen.inference.logits is None for seen in trial.observations)
    return Recalibration(result, refused, unreadable, count_seen([trial]), model_labels)


def held_out(observations: Sequence[Observation], classes: tuple[str, ...]) -> HeldOut:
    usable = _usable(observations)
    return HeldOut(
        np.array([seen.inference.logits for seen in usable]).reshape(-1, len(classes)),
        np.array([seen.inference.in_view for seen in usable]),
        [truth_of(seen.sample, classes) for seen in usable],
    )


def _usable(observations: Sequence[Observation]) -> list[Observation]:
    """Those that were not refused. A copy of a print is no further evidence for an error rate."""
    return list({seen.digest: seen for seen in observations if seen.inference.logits is not None}.values())


def calibrated(
    network: bytes,
    manifest: Manifest,
    observations: Sequence[Observation],
    calibration: Calibration | None = None,
) -> Model:
    """The model of `network` and `manifest`, with a `calibration` that was fitted on `observations`.

    Without one, the temperature and the scores are refitted to them, and the care for partial views stays.
    """
    classes, usable, old = manifest.classes, _usable(observations), manifest.calibration
    logits, _, truths = held_out(usable, classes)
    calibration = calibration or replace(
        fit_calibration(logits, truths, classes),
        partial=old.partial,
        whorl_doubt=old.whorl_doubt,
        least_alone=old.least_alone,
    )
    manifest = replace(manifest, calibration=calibration)
    model = Model(with_manifest(network, manifest))
    if classes != SEXES:
        return model
    rows = Trial(model, usable).predictions(model.decider())
    sexes = {row.person: sex for row, (sex,) in zip(rows, truths, strict=True) if row.person is not None}
    return Model(with_manifest(network, replace(manifest, pooling=fit_pooling(rows, sexes))))
