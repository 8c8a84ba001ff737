"""From a trained autoencoder to the codes that are clustered."""

import numpy as np
import torch
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from torch import Tensor
from torch.nn import functional

from triradius.papers.ccae.crops import GRID, unpack
from triradius.papers.ccae.networks import BATCH, Autoencoder
from triradius.training.descent import DEVICE

_COMPONENTS = 16
#: How often each code is replaced by the mean of its neighbours'.
_ROUNDS = 40
#: What is kept of a print's own code, so that no two prints end with the same one.
_OWN_SHARE = 0.02


def images_of(bits: np.ndarray, size: int) -> Tensor:
    """Binarised crops, as a network takes them."""
    return torch.from_numpy(unpack(bits, size))[:, None].to(DEVICE)


@torch.no_grad()
def encode(network: Autoencoder, bits: np.ndarray, pooled: bool = False, mirror: bool = False) -> np.ndarray:
    """(crops, 2, rows, columns): the code of each crop, or of its `mirror` image; `pooled`, on the `GRID`."""
    codes = []
    for start in range(0, len(bits), BATCH):
        images = images_of(bits[start : start + BATCH], network.size)
        code = network(images.flip(3) if mirror else images)
        codes.append((functional.adaptive_avg_pool2d(code, GRID) if pooled else code).cpu().numpy())
    return np.concatenate(codes)


def pattern_codes(network: Autoencoder, bits: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """A short code for each crop, drawn towards its neighbours among those numbered in `sample`.

    A print's mirror image is a likely print too, so the sample's mirror images are neighbours as well.
    """
    both = [encode(network, bits, pooled=True), encode(network, bits[sample], pooled=True, mirror=True)]
    known = np.concatenate([sample, len(bits) + np.arange(len(sample))])
    return among_neighbours(evened(np.concatenate(both)), known)[: len(bits)]


def evened(maps: np.ndarray) -> np.ndarray:
    """(crops, features): code maps whose two channels count alike, as do faint and clear ridges."""
    cells = np.moveaxis(maps, 1, -1).reshape(-1, 2)
    power, axes = np.linalg.eigh(cells.T @ cells / len(cells))
    cells = cells @ axes / np.sqrt(power + 1e-12)
    return np.asarray(cells / np.sqrt(np.square(cells).sum(1, keepdims=True) + 0.1)).reshape(len(maps), -1)


def among_neighbours(codes: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each code, averaged over chains of neighbours among those numbered in `known`.

    Patterns shade into each other, and each clusterer would cut the unbroken cloud at another place.
    """
    reduction = PCA(min(_COMPONENTS, len(known)), svd_solver="covariance_eigh").fit(codes[known])
    own = normalize(reduction.transform(codes))
    finder = NearestNeighbors(n_neighbors=max(1, round(0.4 * len(known) ** 0.5))).fit(own[known])
    nearest = finder.kneighbors(own, return_distance=False)
    places = own[known]
    for _ in range(_ROUNDS - 1):
        places = places[nearest[known]].mean(1)
    return np.asarray(places[nearest].mean(1) + _OWN_SHARE * own)
