"""Label tables and rows of results: one reader, and one writer."""
