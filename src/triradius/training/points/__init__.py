"""Training the small network that finds cores and deltas: `python -m triradius.training.points`."""
