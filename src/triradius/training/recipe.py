"""What every recipe provides. `train` and `evaluate --recipe` do the rest, the same way for each."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
import torch

from triradius.datasets.samples import Sample
from triradius.decision.calibration import Calibration, Truth, fit_calibration
from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.refusals import RefusalLimits
from triradius.model.features import FeatureSpec
from triradius.model.manifest import SecondOpinion
from triradius.reading.prints import Print

Prepared = TypeVar("Prepared")

#: Called with the name of a stage, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]


@dataclass(frozen=True, slots=True)
class Example(Generic[Prepared]):
    """One print, ready to train on. `truth` is in the recipe's classes, and empty if it has no label."""

    sample: Sample
    truth: Truth
    prepared: Prepared


@dataclass(frozen=True, slots=True)
class Fitted:
    """A trained network, ready to export."""

    #: Maps a batch of features to one tensor for each of `outputs`.
    network: torch.nn.Module
    #: The features of any one print, to trace the network with.
    example: np.ndarray
    outputs: tuple[str, ...] = ("logits",)
    #: The axes of `example` whose length differs from print to print.
    free_axes: tuple[int, ...] = ()
    #: Replaces the recipe's features, where training sets their parameters.
    features: FeatureSpec | None = None
    #: A varied batch of features. If given, convolutions are stored as integers that span what it excites.
    typical: np.ndarray | None = None
    #: Learning curves, by name.
    history: dict[str, list[float]] = field(default_factory=dict)
    #: What the model file keeps beside the network, by name: further networks, or bytes.
    attachments: "dict[str, Fitted | bytes]" = field(default_factory=dict)


class HeldOut(NamedTuple):
    """What networks made of prints that they were not trained on, and did not refuse."""

    #: (prints, classes), and the `Inference.in_view` and the true classes of each.
    logits: np.ndarray
    in_view: np.ndarray
    truths: Sequence[Truth]


class Recipe(ABC, Generic[Prepared]):
    """A way to train a model. Subclasses are frozen dataclasses whose fields are the settings."""

    name: ClassVar[str]
    classes: ClassVar[tuple[str, ...]]
    #: Whether prints without a label are of use.
    takes_unlabelled: ClassVar[bool] = False

    @property
    @abstractmethod
    def features(self) -> FeatureSpec:
        """What the network sees."""

    @property
    def fuzzy(self) -> FuzzyRule | None:
        """The model's own decision rule; None for conformal sets."""
        return None

    @property
    def limits(self) -> RefusalLimits | None:
        """What refuses an image, if the network gives `evidence`."""
        return None

    @property
    def second_opinion(self) -> SecondOpinion | None:
        """When to ask the ridge network, if `fit` gives one."""
        return None

    def partial_copy(self, image: Print, ppi: float, rng: np.random.Generator) -> Print | None:
        """A poorer view of a held-out print, if the recipe calibrates on those too."""
        return None

    def calibration(self, prints: HeldOut, copies: HeldOut, classes: tuple[str, ...]) -> Calibration:
        """The calibration for these held-out prints and their partial copies."""
        return fit_calibration(prints.logits, prints.truths, classes)

    @abstractmethod
    def prepare(self, image: Print, rng: np.random.Generator) -> Prepared:
        """What `fit` needs of one print, computed once for all folds. Raises `Refusal` if it is unusable."""

    @abstractmethod
    def fit(
        self,
        examples: Sequence[Example[Prepared]],
        seed: int,
        progress: Progress,
        held_out: Sequence[Example[Prepared]] = (),
    ) -> Fitted:
        """Train on `examples`, the same way for the same seed. `held_out` is only for learning curves."""


AnyRecipe = Recipe[Any]
