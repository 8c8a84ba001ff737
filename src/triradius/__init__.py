"""Triradius sorts fingerprint images into the Henry classes."""

from typing import Unpack

from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.prediction import Prediction
from triradius.errors import DataError, MissingExtraError, ModelError, TriradiusError, UsageError
from triradius.model.model import Model, Options, load_model
from triradius.reading.prints import Source

__all__ = [
    "DataError",
    "FuzzyRule",
    "MissingExtraError",
    "Model",
    "ModelError",
    "Prediction",
    "TriradiusError",
    "UsageError",
    "classify",
    "load_model",
]


def classify(source: Source, **options: Unpack[Options]) -> Prediction:
    """Classify the one print in a path, bytes, array or Pillow image with the bundled model."""
    return load_model().classify(source, **options)
