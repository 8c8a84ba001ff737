"""Features: what a network sees of a print. Training and inference both call `FeatureSpec.extract`.

Each kind of feature is a module with a function `extract(image, **parameters)` that
screens the print and returns its `Features`. Stored models depend on these functions: to change what
one computes, add a parameter or a kind.
"""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from triradius.decision.refusals import RefusalLimits
from triradius.errors import ModelError
from triradius.reading.prints import Print
from triradius.ridges.scale import Scale

#: The module of each kind, under `triradius`. It is imported only when a model names its kind.
KINDS = {
    "field": "model.features.field",
    "blocks": "papers.sparse_autoencoder.features",
    "grey": "papers.sex.grey",
    "texture": "papers.sex.texture",
}


class Features(NamedTuple):
    """A float32 array for the network, and the resolution that it was made at."""

    array: np.ndarray
    ppi: float | None
    #: Image pixels to a cell, where the array is a grid over the whole image.
    step: float | None = None
    scale: Scale | None = None
    #: The print at the working resolution, for the stages that read single ridges.
    working: np.ndarray | None = None


@dataclass(frozen=True, slots=True)
class FeatureSpec:
    """A kind of feature and its parameters, as a manifest names them."""

    kind: str
    parameters: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ModelError(f"it uses features unknown to this release ({self.kind!r}); upgrade Triradius")

    def extract(self, image: Print, limits: RefusalLimits | None = None) -> Features:
        """The features of a print; raises `Refusal` if it is unusable, by `limits` if the kind takes any."""
        module = import_module(f"triradius.{KINDS[self.kind]}")
        features: Features = module.extract(
            image, **self.parameters, **({"limits": limits} if limits else {})
        )
        return features
