"""The stages in which the default recipe's networks are taught.

Each network gets a head start on half of the folds, and then finishes on all of its fit's prints. Fits that
hold out an odd fold share one head start and the others share another, which spares a third of the work.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle
from math import ceil
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from triradius.ridges.resampling import STANDARD_PPI
from triradius.ridges.scale import Scale
from triradius.training.checkpoints import Result, key_of, stage
from triradius.training.default.classifying import Lessons
from triradius.training.default.detail import RidgeLessons
from triradius.training.default.locating import locating_loss
from triradius.training.default.networks import Classifier, Locator, RidgeReader
from triradius.training.default.studies import (
    SYNTHETIC_KINDS,
    Collection,
    Study,
    non_print_fields,
    synthetic_studies,
)
from triradius.training.descent import DEVICE, train_epochs
from triradius.training.recipe import Example, Progress

Network = TypeVar("Network", bound=nn.Module)
Examples = Sequence[Example[Study]]

_BATCH = 64
#: The other networks' epochs as multiples of the classifier's, and a head start's of the finish's.
_LOCATOR_SHARE, _READER_SHARE, _HEAD_START = 0.5, 0.6, 2.5
#: An epoch draws at least this many prints, so that a small dataset gets enough steps too; half as many
#: in a trial run of one epoch.
_LEAST_EPOCH = 640
#: Synthetic prints and non-prints to make for each epoch, up to a limit.
_SYNTHETIC_AN_EPOCH, _MOST_SYNTHETIC = 6, 300
_NON_PRINTS_AN_EPOCH, _MOST_NON_PRINTS = 28, 1400
#: The weight of a synthetic print; real prints weigh 1 on average.
_SYNTHETIC_WEIGHT = 0.5
_SYNTHETIC_SCALE = Scale(STANDARD_PPI, None)


@dataclass(frozen=True, slots=True)
class Rates:
    learning_rate: float
    muon_rate: float
    weight_decay: float


@dataclass(frozen=True, slots=True, eq=False)
class Phase:
    """The head start or the finish: its prints, and a key for all that its field networks depend on."""

    name: str
    examples: Examples
    prints: Collection
    key: str
    #: Its epochs, as a multiple of the finish's.
    length: float


class Course:
    """The training of one fit. `history` fills with a learning curve for each stage."""

    def __init__(self, epochs: int, rates: Rates, seed: int, progress: Progress) -> None:
        self._epochs, self._rates, self._seed, self._progress = epochs, rates, seed, progress
        self.history: dict[str, list[float]] = {}
        progress("making synthetic images", 0, 1)
        drawn = stage("drawings", seed, key_of(epochs), self._draw)
        self.non_prints: Tensor = drawn["non-prints"] / 127
        self.synthetic = [
            Study._make([*(array.numpy() for array in arrays), _SYNTHETIC_SCALE])
            for arrays in drawn["prints"]
        ]

    def phases(self, examples: Examples) -> tuple[Phase, Phase]:
        """The head start, on the odd folds or the even ones, whichever has none held out; and the finish."""
        parities = [fold % 2 for fold in {own.sample.fold or 0 for own in examples}]
        parity = parities.count(1) >= parities.count(0)
        half = [own for own in examples if (own.sample.fold or 0) % 2 == parity]
        start = self._phase("head start", half, key_of(self._epochs, self._rates), _HEAD_START)
        return start, self._phase("finish", examples, start.key, 1)

    def locator(self, phase: Phase, start: Locator | None = None) -> Locator:
        def lessons(locator: Locator) -> Callable[[int], Tensor]:
            return lambda count: locating_loss(locator, phase.prints, self.non_prints, count)

        return self._teach("locator", Locator, start, lessons, phase, self._epochs * _LOCATOR_SHARE, True)

    def classifier(self, phase: Phase, locator: Locator, start: Classifier | None = None) -> Classifier:
        def lessons(classifier: Classifier) -> Callable[[int], Tensor]:
            own = Lessons(phase.prints, self.non_prints, locator)
            return lambda count: own.loss(classifier, count)

        # Nothing uses the classifier after its head start, so the learning rate stays up until the finish.
        return self._teach("classifier", Classifier, start, lessons, phase, self._epochs, start is not None)

    def reader(self, phase: Phase, locator: Locator, start: RidgeReader | None = None) -> RidgeReader:
        def lessons(reader: RidgeReader) -> Callable[[int], Tensor]:
            own = RidgeLessons(phase.prints, locator)
            return lambda count: own.loss(reader, count)

        epochs = self._epochs * _READER_SHARE
        return self._teach("ridges", RidgeReader, start, lessons, phase, epochs, start is not None)

    def _teach(
        self,
        name: str,
        kind: Callable[[], Network],
        start: Network | None,
        lessons: Callable[[Network], Callable[[int], Tensor]],
        phase: Phase,
        epochs: float,
        anneal: bool,
    ) -> Network:
        name, count = f"{name} {phase.name}", ceil(epochs * phase.length)

        def compute() -> Result:
            network, losses = kind().to(DEVICE), []
            if start is not None:
                network.load_state_dict(start.state_dict())
            loss_of = lessons(network)
            for loss in train_epochs(
                network,
                lambda batch: loss_of(len(batch)),
                max(len(phase.examples), _LEAST_EPOCH // (2 if self._epochs == 1 else 1)) // _BATCH * _BATCH,
                epochs=count,
                batch_size=_BATCH,
                learning_rate=self._rates.learning_rate,
                weight_decay=self._rates.weight_decay,
                muon_rate=self._rates.muon_rate,
                anneal=anneal,
            ):
                losses.append(loss)
                self._progress(name, len(losses), count)
            return {"weights": network.state_dict(), "losses": losses}

        result = stage(name, self._seed, key_of(phase.key, count), compute)
        self.history[f"training loss, {name}"] = result["losses"]
        network = kind().to(DEVICE).eval()
        network.load_state_dict(result["weights"])
        return network

    def _draw(self) -> Result:
        rng = np.random.default_rng(self._seed)
        studies = synthetic_studies(min(self._epochs * _SYNTHETIC_AN_EPOCH, _MOST_SYNTHETIC), rng)
        return {
            "prints": [[torch.from_numpy(array) for array in own[:-1]] for own in studies],
            "non-prints": non_print_fields(min(self._epochs * _NON_PRINTS_AN_EPOCH, _MOST_NON_PRINTS), rng),
        }

    def _phase(self, name: str, examples: Examples, before: str, length: float) -> Phase:
        """The real prints, with those of smaller datasets weighted up, and the synthetic ones."""
        sources = [example.sample.dataset for example in examples]
        sizes = Counter(sources)
        weights = np.array([sizes[source] ** -0.5 for source in sources])
        synthetic = [(own, (name,)) for own, (name, _) in zip(self.synthetic, cycle(SYNTHETIC_KINDS))]
        prints = Collection(
            [(example.prepared, example.truth) for example in examples] + synthetic,
            sources + ["\0synthetic"] * len(synthetic),
            (weights / weights.mean()).tolist() + [_SYNTHETIC_WEIGHT] * len(synthetic),
        )
        truths, fields = zip(*((own.truth, own.prepared.fields) for own in examples), strict=True)
        return Phase(name, examples, prints, key_of(before, sources, truths, *fields), length)
