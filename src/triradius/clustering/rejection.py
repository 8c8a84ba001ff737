"""What the vote accepts but should not be trusted: prints that fit poorly, and clusters of noise."""

import numpy as np

from triradius.clustering.vote import NONE, Vote
from triradius.errors import DataError

#: A code lies between clusters when its distance to one centre is over this share of that to the next.
_DOUBT = 0.1
#: Once this share of the prints is rejected, no more are rejected for lying between clusters.
#: A small collection shows the borders less clearly, so the share goes by the number of prints.
_MOST_REJECTED = {200: 0.09, 600: 0.06}
#: A print is a stray when it is less like its closest match than this share of what is usual.
_STRAY = 0.7
#: Among fewer prints than this, an ordinary pattern may well have no match.
_FEWEST_FOR_STRAYS = 30
#: Clusters must account for this many times as much of the ridges' direction as random groups would.
_ABOVE_CHANCE = 3
#: With fewer prints to a cluster than this, random groups do too well for that test.
_FEWEST_FOR_CHANCE = 10


def strays(closest: np.ndarray) -> np.ndarray:
    """Which prints resemble no other, given each one's correlation with its closest match."""
    return np.asarray((closest < _STRAY * np.median(closest)) & (len(closest) >= _FEWEST_FOR_STRAYS))


def between_clusters(vote: Vote, rejected: np.ndarray) -> np.ndarray:
    """Which prints lie between two clusters, the most doubtful first, beside those `rejected` already."""
    rejected = rejected | (vote.clusters == NONE)
    doubt = np.where(rejected, 0, vote.doubt)
    share = np.interp(len(doubt), list(_MOST_REJECTED), list(_MOST_REJECTED.values()))
    room = max(0, int(share * len(doubt)) - int(rejected.sum()))
    return np.asarray(doubt > max(_DOUBT, np.sort(doubt)[-1 - room]))


def check_better_than_noise(directions: np.ndarray, ids: np.ndarray) -> None:
    """Raises `DataError` unless the prints of a cluster run alike, given each one's map of directions."""
    groups = [directions[ids == cluster] for cluster in np.unique(ids)]
    if len(ids) < _FEWEST_FOR_CHANCE * len(groups):
        return
    within = sum(len(group) * group.var(0).sum() for group in groups) / len(ids)
    chance = (len(groups) - 1) / (len(ids) - 1)
    if within >= (1 - _ABOVE_CHANCE * chance) * directions.var(0).sum():
        raise DataError(
            "The clusters are no better than noise: their prints run hardly more alike than random ones. "
            "Train for more --epochs, or use the default --method."
        )
