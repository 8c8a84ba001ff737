"""The hybrid vote: k-means, agglomerative clustering and BIRCH, and no cluster where they disagree."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import AgglomerativeClustering, Birch, KMeans
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import NearestNeighbors

from triradius.errors import DataError

#: The cluster of a print that has none.
NONE = -1

#: The most codes that a hierarchy is built on, since that takes the square of their number.
SAMPLE = 2000


@dataclass(frozen=True, slots=True, eq=False)
class Vote:
    """The outcome for each code. Clusters are numbered from the largest."""

    #: Each clusterer's answers, by its name, with the cluster ids aligned.
    ballots: dict[str, np.ndarray]
    #: (codes, clusters): the distance to each k-means centre.
    distances: np.ndarray

    @property
    def clusters(self) -> np.ndarray:
        """The cluster that all clusterers agree on, else `NONE`."""
        first, *others = self.ballots.values()
        return np.where((first == others).all(0), first, NONE)

    @property
    def doubt(self) -> np.ndarray:
        """The distance to the nearest centre over that to the next: 0 at a centre, 1 midway between two."""
        nearest, second = np.sort(self.distances, axis=1)[:, :2].T
        return np.asarray(nearest / np.maximum(second, 1e-12))


def hold_vote(codes: np.ndarray, clusters: int, seed: int) -> Vote:
    """Cluster the rows of `codes` in three ways."""
    sample = codes[draw(len(codes), SAMPLE, seed)]
    distinct = np.unique(sample, axis=0)
    if len(distinct) < clusters:
        raise DataError(f"These prints are too much alike to make {clusters} clusters; ask for fewer.")
    kmeans = KMeans(clusters, n_init=10, random_state=seed).fit(sample)
    distances = euclidean_distances(codes, kmeans.cluster_centers_)
    sizes = np.bincount(distances.argmin(1), minlength=clusters)
    distances = distances[:, np.argsort(-sizes, kind="stable")]
    first = distances.argmin(1)
    ward = AgglomerativeClustering(clusters).fit_predict(sample)
    others = {
        "agglomerative": ward
        if len(sample) == len(codes)
        else ward[pairwise_distances_argmin(codes, sample)],
        "birch": _birch(sample, distinct, clusters).predict(codes),
    }
    return Vote(
        {"k-means": first} | {name: align(ids, first, clusters) for name, ids in others.items()}, distances
    )


def draw(count: int, most: int, seed: int) -> np.ndarray:
    """The indices of a random sample of `most` out of `count` items, or of all, in rising order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def align(ids: np.ndarray, reference: np.ndarray, clusters: int) -> np.ndarray:
    """`ids`, renumbered one to one so as to agree with `reference` as often as can be."""
    overlap = np.bincount(ids * clusters + reference, minlength=clusters**2).reshape(clusters, clusters)
    return np.asarray(linear_sum_assignment(overlap, maximize=True)[1][ids])


def _birch(sample: np.ndarray, distinct: np.ndarray, clusters: int) -> Birch:
    """BIRCH, with leaves that hold a few neighbouring codes each.

    Its last step is agglomerative clustering of the leaves. With a fixed threshold that is small for the
    codes, each leaf is one code, and BIRCH merely repeats the agglomerative ballot.
    """
    gaps, _ = NearestNeighbors(n_neighbors=min(5, len(distinct) - 1)).fit(distinct).kneighbors()
    threshold = max(0.6 * float(np.median(gaps[:, -1])), 1e-9)
    while True:
        birch = Birch(threshold=threshold, n_clusters=None).fit(sample.astype(float))
        if len(birch.subcluster_centers_) >= clusters:
            return birch.set_params(n_clusters=clusters).partial_fit()
        threshold /= 2
