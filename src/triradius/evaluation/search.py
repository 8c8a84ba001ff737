"""What classifying costs and saves in a search, measured on fingers with several impressions.

Every print is filed under its likeliest class and searches the classes among its candidates. A refused
print searches the whole gallery, and is filed where every search looks: it misses nothing and saves nothing.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from triradius.datasets.samples import Sample
from triradius.evaluation.accuracy import natural_shares
from triradius.evaluation.answers import Answers
from triradius.evaluation.intervals import estimate, numbered, ratio


def fingers_of(samples: Sequence[Sample]) -> np.ndarray:
    """A number for each print's finger; a print that does not name its finger has one to itself."""

    def key(position: int, sample: Sample) -> Hashable:
        if sample.finger_id is not None:
            return sample.dataset, sample.person, sample.finger_id
        if sample.person is not None and sample.finger in range(1, 11):
            return sample.dataset, sample.person, sample.finger
        return position

    return numbered(key(position, sample) for position, sample in enumerate(samples))


def has_repeats(samples: Sequence[Sample]) -> bool:
    """Whether any finger has two impressions."""
    return len(set(fingers_of(samples).tolist())) < len(samples)


class Search:
    """Each print as a probe for the other impressions of its finger, in a gallery of all the prints."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._filed = np.eye(len(answers.classes) + 1)[answers.label]
        self._searched = np.column_stack(
            [answers.candidates | ~answers.answered[:, None], np.ones(len(answers), bool)]
        )
        fingers = fingers_of(answers.samples)
        by_finger = np.zeros((fingers.max() + 1, self._filed.shape[1]))
        np.add.at(by_finger, fingers, self._filed)
        #: (prints, classes + 1): where the other impressions of each print's finger are filed.
        self._mates = by_finger[fingers] - self._filed
        self._pairs = self._mates.sum(1)
        self._missed = (self._mates * ~self._searched).sum(1)

    def cost(self) -> dict[str, float]:
        """The share of mates that searches miss, and the share of the gallery that they look at."""
        return {
            "miss_rate": float(self._missed.sum() / self._pairs.sum()),
            "penetration": self._penetration(np.ones(len(self._answers))),
        }

    def figures(self) -> dict[str, Any]:
        """The cost with intervals, and how often two answered impressions get the same class."""
        answers = self._answers
        compared = self._mates[:, :-1].sum(1) * answers.answered
        agreed = (self._mates * self._filed).sum(1) * answers.answered
        probes = self._pairs > 0

        def statistics(weights: np.ndarray) -> dict[str, np.ndarray]:
            return {
                "agreement": ratio(weights @ agreed[probes], weights @ compared[probes]),
                "miss_rate": ratio(weights @ self._missed[probes], weights @ self._pairs[probes]),
            }

        return {
            "pairs": int(self._pairs.sum()) // 2,
            "agreement": None,
            **estimate(numbered(answers.groups[probes].tolist()), statistics),
            "penetration": self.cost()["penetration"],
            "penetration_natural": self._natural_penetration(),
        }

    def _penetration(self, weights: np.ndarray) -> float:
        return float((weights @ self._searched) @ (weights @ self._filed) / weights.sum() ** 2)

    def _natural_penetration(self) -> float | None:
        """With probes and gallery weighted to natural class shares, if every class has labelled prints."""
        natural, first = natural_shares(self._answers.classes), self._answers.first
        if natural is None or not first.any(0).all():
            return None
        return self._penetration(first @ (natural / first.sum(0)))
