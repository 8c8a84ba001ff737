"""Suggesting a class for each finished cluster. This is the only step that knows of classes."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from triradius.clustering.grouping import Clustering


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The class that a model gives to over two thirds of a cluster's prints; None if there is none."""

    label: str | None
    agreeing: int
    asked: int

    def __str__(self) -> str:
        if self.label is None:
            return "no suggested class"
        return f"suggested class {self.label} (the model gives it to {self.agreeing:,} of {self.asked:,})"


def suggest_names(clustering: Clustering) -> list[Suggestion]:
    """A suggestion for each cluster, from the model's answers for its distinct prints."""
    suggestions = []
    for cluster in range(clustering.count):
        members = np.flatnonzero(clustering.grouping.ids == cluster)
        votes: Counter[str | None] = Counter(clustering.labels[i] for i in members)
        label, agreeing = (votes.most_common(1) or [(None, 0)])[0]
        suggestions.append(
            Suggestion(label if 3 * agreeing > 2 * votes.total() else None, agreeing, votes.total())
        )
    return suggestions


def named(clustering: Clustering, suggestions: list[Suggestion]) -> Clustering:
    """The same clustering, with each row's `suggested_label` filled in."""
    rows = [
        row if row.cluster is None else replace(row, suggested_label=suggestions[row.cluster].label)
        for row in clustering.rows
    ]
    return replace(clustering, rows=rows)
