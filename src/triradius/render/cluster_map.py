"""The t-SNE map of a clustering."""

from collections.abc import Sequence
from itertools import cycle, product

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from triradius.clustering.grouping import Grouping
from triradius.clustering.vote import NONE, draw
from triradius.render.page import Html
from triradius.render.plots import COLOURS, GREY, embed, new_axes

#: The most prints on the map, and the most dimensions that t-SNE is given.
_POINTS, _DIMENSIONS = 1500, 50


def cluster_map(grouping: Grouping, names: Sequence[str], seed: int) -> Html:
    """A point for each print, or for a sample of many, marked by its cluster."""
    sample = draw(len(grouping.ids), _POINTS, seed)
    (x, y), ids = _flatten(grouping.codes[sample], seed).T, grouping.ids[sample]
    area = float(np.clip(6000 / len(sample), 10, 50))
    axes = new_axes("", "", size=(5.6, 4.4))
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    styles = cycle(product("os^Dv<>P*", COLOURS))
    for cluster, (name, (marker, colour)) in enumerate(zip(names, styles, strict=False)):
        own = ids == cluster
        axes.scatter(x[own], y[own], s=area, color=colour, marker=marker, lw=0, label=name)
    axes.scatter(x[ids == NONE], y[ids == NONE], s=area, color=GREY, marker="x", lw=1, label="Rejected")
    # Beside the plot, where it hides no points.
    axes.figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=8)
    for drawn in axes.collections:
        drawn.set_label(None)
    extent = f"a sample of {len(sample):,} prints" if len(sample) < len(grouping.ids) else "the prints"
    return embed(axes, f"t-SNE map of the learned codes of {extent}")


def _flatten(codes: np.ndarray, seed: int) -> np.ndarray:
    if codes.shape[1] > _DIMENSIONS:
        codes = PCA(min(_DIMENSIONS, len(codes)), random_state=seed).fit_transform(codes)
    perplexity = min(30, max(1, (len(codes) - 1) / 3))
    return np.asarray(TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(codes))
