"""Metrics, as plain data."""
