"""Networks that learn a code for each print without labels, for `triradius.clustering`."""
