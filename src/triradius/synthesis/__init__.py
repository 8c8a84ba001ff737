"""Synthetic prints whose class, cores and deltas are known."""

from triradius.synthesis.prints import SyntheticPrint, synthesize

__all__ = ["SyntheticPrint", "synthesize"]
