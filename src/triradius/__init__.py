"""Triradius sorts fingerprint images into the Henry classes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from triradius.batch.classification import classify_files as classify_files
    from triradius.decision.fuzzy import FuzzyRule as FuzzyRule
    from triradius.decision.prediction import Prediction as Prediction
    from triradius.errors import DataError as DataError
    from triradius.errors import MissingExtraError as MissingExtraError
    from triradius.errors import ModelError as ModelError
    from triradius.errors import TriradiusError as TriradiusError
    from triradius.errors import UsageError as UsageError
    from triradius.evaluation.scoring import evaluate as evaluate
    from triradius.model.model import Model as Model
    from triradius.model.model import classify as classify
    from triradius.model.model import load_model as load_model
    from triradius.model.people import estimate_people as estimate_people
    from triradius.render.overlay_picture import Explanation as Explanation
    from triradius.render.overlay_picture import explain as explain
    from triradius.search.describing import embed as embed
    from triradius.search.gallery import Gallery as Gallery
    from triradius.synthesis import SyntheticPrint as SyntheticPrint
    from triradius.synthesis import synthesize as synthesize
    from triradius.tenprint.gathering import tenprints as tenprints

# Each name is imported when it is first used, so that a program pays only for what it calls.
_MODULES = {
    "batch.classification": ["classify_files"],
    "decision.fuzzy": ["FuzzyRule"],
    "decision.prediction": ["Prediction"],
    "errors": ["DataError", "MissingExtraError", "ModelError", "TriradiusError", "UsageError"],
    "evaluation.scoring": ["evaluate"],
    "model.model": ["Model", "classify", "load_model"],
    "model.people": ["estimate_people"],
    "render.overlay_picture": ["Explanation", "explain"],
    "search.describing": ["embed"],
    "search.gallery": ["Gallery"],
    "synthesis": ["SyntheticPrint", "synthesize"],
    "tenprint.gathering": ["tenprints"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
