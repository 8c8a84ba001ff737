"""Bringing an image to another resolution."""

import cv2
import numpy as np

STANDARD_PPI = 500
WORKING_PPI = 250


def resample(pixels: np.ndarray, ppi: float, target_ppi: float) -> np.ndarray:
    """`pixels`, scanned at `ppi`, as they would be at `target_ppi`."""
    height, width = pixels.shape
    size = max(1, round(width * target_ppi / ppi)), max(1, round(height * target_ppi / ppi))
    if size == (width, height):
        return pixels
    if ppi < target_ppi:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
    # OpenCV averages areas quickly only when it halves, so reach a power of two first.
    halvings = int(np.log2(ppi / target_ppi) + 0.75)
    doubled = size[0] << halvings, size[1] << halvings
    if doubled != (width, height):
        pixels = cv2.resize(pixels, doubled, interpolation=cv2.INTER_LINEAR)
    for _ in range(halvings):
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return pixels
