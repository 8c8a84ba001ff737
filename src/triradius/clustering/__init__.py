"""Grouping unlabelled prints."""
