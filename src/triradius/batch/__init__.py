"""Many prints: workers, Dask and result files."""
