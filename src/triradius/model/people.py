"""A sex model's estimate for each person."""

from collections.abc import Iterable

from triradius.decision.person import Pooling, pool
from triradius.decision.prediction import Prediction
from triradius.errors import UsageError
from triradius.model.model import Model
from triradius.patterns import SEXES


def estimate_people(
    predictions: Iterable[Prediction], model: Model, error_rate: float | None = None
) -> list[Prediction]:
    """One row for each `person` among a sex model's `predictions`, from all of their fingers."""
    return pool(predictions, pooling_of(model), error_rate)


def pooling_of(model: Model) -> Pooling:
    """How a model pools fingers; raises `UsageError` if it cannot."""
    if model.classes != SEXES:
        raise UsageError(
            "Only a sex model gives one estimate for a person. For the patterns of ten fingers, use tenprint."
        )
    if model.manifest.pooling is None:
        raise UsageError(
            "This model was calibrated on prints that name no person, so it cannot add up a person's "
            "fingers. Train or calibrate it on a table with a person column."
        )
    return model.manifest.pooling
