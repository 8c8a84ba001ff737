"""The review: which files are under it, what the model said of them, and what the examiner decided."""
