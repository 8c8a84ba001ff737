"""Suggesting a class for each finished cluster. This is the only step that knows of classes."""

from collections import Counter
from dataclasses import dataclass, replace

from triradius.clustering.grouping import Clustering
from triradius.errors import UsageError
from triradius.model.model import Model
from triradius.patterns import SCHEMES
from triradius.pipeline import Analysis

#: How many prints of a cluster the model is asked about, spread from the most typical to the least.
_ASKED = 24


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The class that a model gives to over two thirds of a cluster's prints; None if there is none."""

    label: str | None
    agreeing: int
    asked: int

    def __str__(self) -> str:
        if self.label is None:
            return "no suggested class"
        return f"suggested class {self.label} ({self.agreeing} of {self.asked} sampled prints)"


def check_namer(model: Model) -> None:
    if model.classes not in SCHEMES.values():
        raise UsageError(f"The model {model.id} does not give pattern classes, so it cannot name clusters.")


def suggest_names(clustering: Clustering, model: Model) -> list[Suggestion]:
    """A suggestion for each cluster. Up to four clusters, the two arches count as one class."""
    decider = model.decider(classes=min(len(model.classes), max(4, clustering.count)))
    suggestions = []
    for cluster in range(clustering.count):
        members = clustering.members(cluster)
        count = min(_ASKED, len(members))
        images = (clustering.read(members[i * len(members) // count]) for i in range(count))
        votes = Counter(Analysis(image, model, decider).prediction.label for image in images)
        del votes[None]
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
