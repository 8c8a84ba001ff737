"""The fuzzy rule of the sparse autoencoder paper: more classes where the first is unsure."""

from collections.abc import Sequence
from dataclasses import dataclass

from triradius.errors import UsageError


@dataclass(frozen=True, slots=True)
class FuzzyRule:
    """Adds a second class when the top probability is under `second`, and a third when the top two
    sum to less than `third`."""

    second: float
    third: float = 0.0

    def __post_init__(self) -> None:
        if not (0 <= self.second <= 1 and 0 <= self.third <= 1):
            raise UsageError(f"Fuzzy thresholds must be from 0 to 1; got {self.second} and {self.third}.")

    def choose(self, probabilities: Sequence[float], ranking: Sequence[int]) -> list[int]:
        """The candidates among `ranking`, which lists the classes from the likeliest down."""
        top, runner_up = probabilities[ranking[0]], probabilities[ranking[1]]
        return list(ranking[: 3 if top + runner_up < self.third else 2 if top < self.second else 1])
