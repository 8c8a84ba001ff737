"""Shortlists: an index of a gallery's embeddings, and the search of it."""
