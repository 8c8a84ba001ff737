"""The default recipe: find the pattern in the orientation field, turn it upright, and classify it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch

from triradius.decision.calibration import Calibration
from triradius.decision.refusals import RefusalLimits
from triradius.decision.screening import screen
from triradius.evaluation.search import fingers_of
from triradius.model.embedding import find_pattern
from triradius.model.features import FeatureSpec, detail
from triradius.model.features.field import LEAST_CELLS
from triradius.model.manifest import EMBEDDING, RIDGES, SecondOpinion
from triradius.patterns import PATTERNS
from triradius.reading.prints import Print
from triradius.training.default.classifying import posed
from triradius.training.default.course import Course, Examples, Rates
from triradius.training.default.embedding import fit_embedding
from triradius.training.default.networks import Locator, PatternNetwork, RidgeNetwork
from triradius.training.default.partial import calibrate_by_view, partial_copy
from triradius.training.default.studies import Study, study
from triradius.training.descent import check_positive
from triradius.training.recipe import Fitted, HeldOut, Progress, Recipe

#: The prints and non-prints that set the range of the networks' integers.
_TYPICAL_PRINTS, _TYPICAL_NON_PRINTS = 224, 32


@dataclass(frozen=True)
class DefaultRecipe(Recipe[Study]):
    """Five classes from prints that are roughly upright; the model that results takes any turn."""

    name: ClassVar[str] = "default"
    classes: ClassVar[tuple[str, ...]] = PATTERNS
    #: Impressions of one finger teach the embedding, whatever their class.
    takes_unlabelled: ClassVar[bool] = True

    #: The classifier's passes over the data after its head start. The other stages are in proportion.
    epochs: int = 50
    learning_rate: float = 6e-3
    muon_rate: float = 0.02
    weight_decay: float = 0.05

    def __post_init__(self) -> None:
        check_positive(self, "epochs", "learning_rate", "muon_rate", "weight_decay")

    @property
    def features(self) -> FeatureSpec:
        return FeatureSpec("field", {"reduced": True})

    @property
    def limits(self) -> RefusalLimits:
        return RefusalLimits(clarity=0.05, sure=5.0, leeway=1.5, misjudged_scale=1.2)

    @property
    def second_opinion(self) -> SecondOpinion:
        return SecondOpinion(margin=3.0, weight=0.35)

    def partial_copy(self, image: Print, ppi: float, rng: np.random.Generator) -> Print:
        return image.with_raster(partial_copy(image.pixels, ppi, rng))

    def calibration(self, prints: HeldOut, copies: HeldOut, classes: tuple[str, ...]) -> Calibration:
        return calibrate_by_view(prints, copies, classes)

    def prepare(self, image: Print, rng: np.random.Generator) -> Study:
        return study(image, screen(image, self.limits, reduced=True), rng)

    def fit(self, examples: Examples, seed: int, progress: Progress, held_out: Examples = ()) -> Fitted:
        rates = Rates(self.learning_rate, self.muon_rate, self.weight_decay)
        course = Course(self.epochs, rates, seed, progress)
        labelled = [example for example in examples if example.truth]
        start, finish = course.phases(labelled)
        early = course.locator(start)
        locator = course.locator(finish, early)
        classifier = course.classifier(finish, locator, course.classifier(start, early))
        reader = course.reader(finish, locator, course.reader(start, early))
        progress("embedding", 0, 1)
        embedding = _embedding(examples, course.synthetic, locator, seed)

        places = finish.prints.draw(_TYPICAL_PRINTS)
        fields = [finish.prints.fields(places, 0.35), course.non_prints[:_TYPICAL_NON_PRINTS]]
        typical = [finish.prints.studies[place] for place in places.tolist()]
        waves = np.array([detail.extract(own.working, *pose) for own, pose in posed(typical, locator)])
        return Fitted(
            PatternNetwork(locator, classifier),
            np.zeros((2, LEAST_CELLS, LEAST_CELLS), np.float32),
            outputs=("logits", "pose", "evidence"),
            free_axes=(1, 2),
            typical=torch.cat(fields).numpy(),
            history=course.history,
            attachments={RIDGES: Fitted(RidgeNetwork(reader), waves[0], typical=waves), EMBEDDING: embedding},
        )


def _embedding(examples: Examples, synthetic: list[Study], locator: Locator, seed: int) -> bytes:
    studies = [example.prepared for example in examples] + synthetic
    patterns = (find_pattern(own.working, own.scale, *pose) for own, pose in posed(studies, locator))
    fingers = fingers_of([example.sample for example in examples]).tolist()
    fingers += range(-len(synthetic), 0)
    return fit_embedding(patterns, fingers, np.random.default_rng(seed))
