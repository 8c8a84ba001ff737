"""Smooth random fields."""

import cv2
import numpy as np


def smooth_noise(rng: np.random.Generator, side: int, cells: int) -> np.ndarray:
    """A square of noise with a deviation near 1, which changes about `cells` times from edge to edge."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
