"""Prints that the vote accepts, but that fit their cluster poorly. The default method rejects them too."""

import numpy as np

from triradius.clustering.vote import NONE, Vote

#: A code lies between clusters when its distance to one centre is over this share of that to the next.
_DOUBT = 0.1
#: Once this share of the prints is rejected, no more are rejected for lying between clusters.
#: A small collection shows the borders less clearly, so the share goes by the number of prints.
_MOST_REJECTED = {200: 0.09, 600: 0.06}
#: A print is a stray when it is less like its closest match than this share of what is usual.
_STRAY = 0.7
#: Among fewer prints than this, an ordinary pattern may well have no match.
_FEWEST_FOR_STRAYS = 30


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
