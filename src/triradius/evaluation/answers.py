"""A model's answers beside the truth, as arrays for the metrics to work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from triradius.datasets.samples import Sample
from triradius.decision.calibration import truth_matrix
from triradius.decision.prediction import Prediction
from triradius.evaluation.intervals import groups_of
from triradius.evaluation.truth import truth_of


@dataclass(frozen=True)
class Answers:
    """One prediction in `classes` for each sample."""

    classes: tuple[str, ...]
    samples: Sequence[Sample]
    predictions: Sequence[Prediction]

    def __len__(self) -> int:
        return len(self.samples)

    def labelled(self) -> "Answers":
        """The answers whose truth is known."""
        kept = [i for i, sample in enumerate(self.samples) if truth_of(sample, self.classes)]
        return Answers(self.classes, [self.samples[i] for i in kept], [self.predictions[i] for i in kept])

    @cached_property
    def groups(self) -> np.ndarray:
        return groups_of(self.samples)

    @cached_property
    def label(self) -> np.ndarray:
        """The number of the likeliest class; one past the last class for a refusal."""
        refused = len(self.classes)
        return np.array([self.classes.index(p.label) if p.label else refused for p in self.predictions], int)

    @cached_property
    def answered(self) -> np.ndarray:
        return self.label < len(self.classes)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(prints, classes); all zero for a refusal."""
        rows = [[(p.probabilities or {}).get(name, 0.0) for name in self.classes] for p in self.predictions]
        return np.array(rows).reshape(-1, len(self.classes))

    @cached_property
    def candidates(self) -> np.ndarray:
        """(prints, classes): whether each class is a candidate."""
        return truth_matrix([p.candidates for p in self.predictions], self.classes)

    @cached_property
    def first(self) -> np.ndarray:
        """(prints, classes): whether each class is the first label."""
        return truth_matrix([truth_of(sample, self.classes)[:1] for sample in self.samples], self.classes)

    @cached_property
    def either(self) -> np.ndarray:
        """(prints, classes): whether each class is the first or the second label."""
        return truth_matrix([truth_of(sample, self.classes) for sample in self.samples], self.classes)

    @cached_property
    def right(self) -> np.ndarray:
        """Whether the likeliest class is either label."""
        return self.hits(self.either)

    @cached_property
    def covered(self) -> np.ndarray:
        """Whether the candidates hold either label."""
        return np.asarray((self.candidates & self.either).any(1))

    def hits(self, truth: np.ndarray) -> np.ndarray:
        """Whether the likeliest class is one that `truth` (prints, classes) marks."""
        return np.asarray((truth & (self.label[:, None] == np.arange(len(self.classes)))).any(1))
