"""The parts of the default recipe: a locator that finds the pattern, and a classifier that names it."""
