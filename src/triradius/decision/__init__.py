"""Screening, calibration and the rules that choose candidates."""
