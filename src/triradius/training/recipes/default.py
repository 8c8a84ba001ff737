"""The default recipe: find the pattern in the orientation field, turn it upright, and classify it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from triradius.decision.evidence import Limits
from triradius.decision.screening import screen
from triradius.model.features import FeatureSpec
from triradius.model.features.field import LEAST_CELLS
from triradius.patterns import PATTERNS
from triradius.reading.prints import Print
from triradius.training.default.classifying import Lessons
from triradius.training.default.locating import locating_loss
from triradius.training.default.networks import Classifier, Locator, PatternNetwork
from triradius.training.default.studies import Collection, Study, non_print_fields, study, synthetic_studies
from triradius.training.descent import DEVICE, check_positive, train_epochs
from triradius.training.recipe import Example, Fitted, Progress, Recipe

_BATCH = 64
_LOCATOR_SHARE = 0.7
#: An epoch draws at least this many prints, so that a small dataset gets enough steps too.
_LEAST_EPOCH = 640
#: Synthetic prints and non-prints to make for each epoch, up to a limit.
_SYNTHETIC_AN_EPOCH, _MOST_SYNTHETIC = 5, 250
_NON_PRINTS_AN_EPOCH, _MOST_NON_PRINTS = 10, 1000
#: The weight of a synthetic print; real prints weigh 1 on average.
_SYNTHETIC_WEIGHT = 0.5
#: The prints and non-prints that set the range of the network's integers.
_TYPICAL_PRINTS, _TYPICAL_NON_PRINTS = 224, 32


@dataclass(frozen=True)
class DefaultRecipe(Recipe[Study]):
    """Five classes from prints that are roughly upright; the model that results takes any turn."""

    name: ClassVar[str] = "default"
    classes: ClassVar[tuple[str, ...]] = PATTERNS

    #: The classifier's passes over the data. The locator makes `_LOCATOR_SHARE` as many.
    epochs: int = 160
    learning_rate: float = 6e-3
    muon_rate: float = 0.02
    weight_decay: float = 0.05

    def __post_init__(self) -> None:
        check_positive(self, "epochs", "learning_rate", "muon_rate", "weight_decay")

    @property
    def features(self) -> FeatureSpec:
        return FeatureSpec("field")

    @property
    def limits(self) -> Limits:
        return Limits(pattern=-0.5, rival=3.0, clarity=0.15)

    def prepare(self, image: Print, rng: np.random.Generator) -> Study:
        return study(image.pixels, screen(image).ridge_ppi, rng)

    def fit(
        self,
        examples: Sequence[Example[Study]],
        seed: int,
        progress: Progress,
        held_out: Sequence[Example[Study]] = (),
    ) -> Fitted:
        progress("making synthetic images", 0, 1)
        rng = np.random.default_rng(seed)
        prints = self._collect(examples, rng)
        non_prints = non_print_fields(min(self.epochs * _NON_PRINTS_AN_EPOCH, _MOST_NON_PRINTS), rng)
        history: dict[str, list[float]] = {}

        def teach(name: str, network: nn.Module, loss_of: Callable[[int], Tensor], epochs: int) -> None:
            losses = history[f"training loss, {name}"] = []
            for loss in train_epochs(
                network.to(DEVICE),
                lambda batch: loss_of(len(batch)),
                max(len(examples), _LEAST_EPOCH) // _BATCH * _BATCH,
                epochs=epochs,
                batch_size=_BATCH,
                learning_rate=self.learning_rate,
                weight_decay=self.weight_decay,
                muon_rate=self.muon_rate,
            ):
                losses.append(loss)
                progress(name, len(losses), epochs)

        locator, classifier = Locator(), Classifier()
        teach(
            "locator",
            locator,
            lambda n: locating_loss(locator, prints, non_prints, n),
            ceil(self.epochs * _LOCATOR_SHARE),
        )
        lessons = Lessons(prints, locator)
        teach("classifier", classifier, lambda n: lessons.loss(classifier, n), self.epochs)
        typical = [prints.fields(prints.draw(_TYPICAL_PRINTS), 0.35), non_prints[:_TYPICAL_NON_PRINTS]]
        return Fitted(
            PatternNetwork(locator, classifier),
            np.zeros((2, LEAST_CELLS, LEAST_CELLS), np.float32),
            outputs=("logits", "pose", "evidence"),
            free_axes=(1, 2),
            typical=torch.cat(typical).numpy(),
            history=history,
        )

    def _collect(self, examples: Sequence[Example[Study]], rng: np.random.Generator) -> Collection:
        """The real prints, with those of smaller datasets weighted up, and some synthetic ones."""
        synthetic = synthetic_studies(min(self.epochs * _SYNTHETIC_AN_EPOCH, _MOST_SYNTHETIC), rng)
        sources = [example.sample.dataset for example in examples]
        sizes = Counter(sources)
        weights = np.array([sizes[source] ** -0.5 for source in sources])
        return Collection(
            [(example.prepared, example.truth) for example in examples] + synthetic,
            sources + ["\0synthetic"] * len(synthetic),
            (weights / weights.mean()).tolist() + [_SYNTHETIC_WEIGHT] * len(synthetic),
        )
