"""The direction of fingers, from the way that their long sides run."""

import cv2
import numpy as np

_BEARINGS = np.arange(120) * np.pi / 120


class Sides:
    """How much of an image's edges, where `inside` is true, runs along a finger at each turn from upright."""

    def __init__(self, image: np.ndarray, inside: np.ndarray) -> None:
        soft = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 1.5)
        normals = cv2.Scharr(soft, -1, 1, 0)[inside] + 1j * cv2.Scharr(soft, -1, 0, 1)[inside]
        bins = np.rint(np.angle(normals) / _BEARINGS[1]).astype(int) % len(_BEARINGS)
        self._lengths = np.bincount(bins, np.abs(normals), len(_BEARINGS))

    def support(self, angles: np.ndarray, sharpness: float) -> np.ndarray:
        return np.exp(sharpness * (np.cos(2 * (angles[:, None] - _BEARINGS)) - 1)) @ self._lengths + 1e-6

    def along(self, rough: float, most: float = 0.42) -> float:
        """The turn near `rough`, in steps of up to `most` radians, that the sides support best."""
        offsets, best = np.arange(-most, most, _BEARINGS[1]), rough
        # The second round frees the answer from a poor start.
        for _ in range(2):
            best += offsets[(self.support(best + offsets, 8) * np.cos(offsets)).argmax()]
        return float(np.angle(np.exp(1j * best)))
