"""Synthetic prints with a known class, cores and deltas."""
