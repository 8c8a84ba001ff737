"""The whole print as a small grey square, as in the CNN-SVM paper."""

import cv2
import numpy as np

from triradius.model.features import Features
from triradius.papers.sex.fingertip import Accepts, fingertip
from triradius.reading.prints import Print


def extract(image: Print, side: int, accepts: Accepts | None = None) -> Features:
    """(1, side, side), from 0 (black) to 1."""
    return Features(square(fingertip(image, accepts).pixels, side), None)


def square(pixels: np.ndarray, side: int) -> np.ndarray:
    method = cv2.INTER_AREA if min(pixels.shape) > side else cv2.INTER_LINEAR
    return cv2.resize(pixels, (side, side), interpolation=method)[None].astype(np.float32) / 255
