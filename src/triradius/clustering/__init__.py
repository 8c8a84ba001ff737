"""Grouping prints without labels: alignment, embeddings (trained by `training`) and the vote.

`grouping.cluster_prints` runs it all. Nothing is imported here, so that the workers that read and align
prints need not load PyTorch.
"""
