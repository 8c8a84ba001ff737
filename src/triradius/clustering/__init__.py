"""Grouping prints without labels: alignment, embeddings (trained by `training`) and the vote.

Needs the [train] extra.
"""

from triradius.errors import needs_extra

with needs_extra("train"):
    from triradius.clustering.grouping import Clustering, cluster_prints
    from triradius.clustering.methods import choose_method
    from triradius.clustering.placements import Placement

__all__ = ["Clustering", "Placement", "choose_method", "cluster_prints"]
