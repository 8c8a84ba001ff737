"""Clusters against known labels, under the best one-to-one mapping of clusters to classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from triradius.clustering.vote import NONE
from triradius.datasets.samples import Sample
from triradius.decision.calibration import truth_matrix
from triradius.evaluation.intervals import Estimate, estimate, groups_of, share
from triradius.evaluation.truth import truth_of
from triradius.patterns import SCHEMES


@dataclass(frozen=True, slots=True, eq=False)
class Score:
    """Every figure but `rejection` is over the labelled prints that have a cluster."""

    classes: tuple[str, ...]
    labelled: int
    #: The share of labelled prints without a cluster, for whatever reason.
    rejection: float
    #: A print is right if its cluster maps to its label or its second label.
    accuracy: Estimate
    first_label_accuracy: float
    #: Means over the classes that are present.
    precision: float
    recall: float
    f1: float
    #: (classes, clusters + 1): prints by first label and cluster; the last column has those without one.
    counts: np.ndarray


def scheme_for(clusters: int) -> tuple[str, ...]:
    """The classes that this many clusters are scored and named in."""
    return SCHEMES[int(np.clip(clusters, min(SCHEMES), max(SCHEMES)))]


def score_clusters(ids: np.ndarray, samples: Sequence[Sample | None], clusters: int) -> Score | None:
    """The score of the cluster `ids` of these samples; None if no labelled print has a cluster.

    Labels that a model made are left out.
    """
    classes = scheme_for(clusters)
    known = {i: sample for i, sample in enumerate(samples) if sample and sample.label and not sample.by_model}
    # Labels as coarse as "loop" can only be scored in the scheme that has them.
    if any(truth_of(sample, classes)[0] not in classes for sample in known.values()):
        classes = SCHEMES[min(SCHEMES)]
    ids = ids[list(known)]
    kept = ids != NONE
    if not kept.any():
        return None
    truths = [truth_of(sample, classes) for sample in known.values()]
    either, first = truth_matrix(truths, classes), truth_matrix([truth[:1] for truth in truths], classes)
    member = ids[:, None] == np.array([*range(clusters), NONE])
    counts = first.T.astype(int) @ member

    mapping = np.zeros((clusters, len(classes)), bool)
    mapping[linear_sum_assignment(member[:, :-1].T.astype(int) @ either, maximize=True)] = True
    given, either, first = mapping[ids[kept]], either[kept], first[kept]
    right = (given & either).any(1)
    truth = np.where(right[:, None], given, first)
    hits, present = (given & truth).sum(0), (given | truth).any(0)
    groups = groups_of([sample for sample, has in zip(known.values(), kept, strict=True) if has])

    def macro(totals: np.ndarray) -> float:
        return float((hits / np.maximum(totals, 1))[present].mean())

    return Score(
        classes=classes,
        labelled=len(ids),
        rejection=float(1 - kept.mean()),
        accuracy=estimate(groups, lambda weights: {"right": share(weights, right)})["right"],
        first_label_accuracy=float((given & first).any(1).mean()),
        precision=macro(given.sum(0)),
        recall=macro(truth.sum(0)),
        f1=macro((given.sum(0) + truth.sum(0)) / 2),
        counts=counts,
    )
