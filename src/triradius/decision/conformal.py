"""Candidate sets with a stated error rate, by conformal prediction within each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from triradius.decision.calibration import ClassScores
from triradius.errors import UsageError

DEFAULT_ERROR_RATE = 0.02

#: A class this likely is a candidate even where calibration never needed it. That only adds coverage,
#: and it keeps doubt visible on sensors unlike the calibration prints.
ALWAYS_A_CANDIDATE = 0.2


@dataclass(frozen=True, slots=True)
class ConformalRule:
    """Takes the likeliest class, and each other class whose probability reaches its own threshold."""

    thresholds: tuple[float, ...]
    #: The whorl's place, and a lower threshold between it and the others: few calibration prints lie on that
    #: border, while a plain impression of a small or far-flung whorl often does.
    whorl: int | None = None
    whorl_doubt: float = 1.0
    #: A class less likely than this is never the only candidate, even if the rest is shared among several.
    least_alone: float = 0.0

    def choose(self, probabilities: Sequence[float], ranking: Sequence[int]) -> list[int]:
        """The candidates among `ranking`, which lists the classes from the likeliest down."""
        first, *others = ranking

        def is_candidate(other: int) -> bool:
            doubted = self.whorl in (first, other) and probabilities[other] >= self.whorl_doubt
            return doubted or probabilities[other] >= self.thresholds[other]

        rivals = [*filter(is_candidate, others)]
        if not rivals and probabilities[first] < self.least_alone:
            rivals = others[:1]
        return [first, *rivals]


def prints_needed(error_rate: float) -> int:
    """The fewest calibration prints of a class that can vouch for `error_rate`."""
    return ceil(1 / error_rate - 1e-9) - 1


def conformal_rule(scores: Sequence[ClassScores], error_rate: float) -> ConformalRule:
    """The rule whose sets miss at most `error_rate` of the prints of each class.

    A class with too few prints for that takes the lowest score seen in any class, which holds the
    rate over all prints; with too few prints even for that, it is always a candidate.
    """
    if not 0 < error_rate < 1:
        raise UsageError(f"The error rate must be between 0 and 1, such as 0.02; got {error_rate}.")
    needed = prints_needed(error_rate)
    lowest = min((miss for own in scores for miss in own.misses), default=1.0)
    pooled = lowest if sum(own.count for own in scores) >= needed else 0.0

    def threshold(own: ClassScores) -> float:
        if own.count < needed:
            return pooled if own.count else 0.0
        rank = int(error_rate * (own.count + 1) + 1e-9)
        return own.misses[rank - 1] if rank <= len(own.misses) else 1.0

    return ConformalRule(tuple(min(threshold(own), ALWAYS_A_CANDIDATE) for own in scores))
