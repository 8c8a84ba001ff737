"""The paper's preparation of a cropped print."""

import cv2
import numpy as np

from triradius.ridges.orientation import ridge_field
from triradius.ridges.resampling import STANDARD_PPI

#: The side that every crop is resized to.
SIDE = 256
#: The side of the coarse maps in which crops and codes are compared.
GRID = 8


def binarise(pixels: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE / 8): the image resized, denoised, equalised and thresholded, eight pixels to a byte.

    Valleys are ones. The paper gives no sizes. The threshold is the mean over about two ridges.
    """
    shrinking = pixels.size > SIDE**2
    resized = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    even = cv2.equalizeHist(cv2.GaussianBlur(resized, (5, 5), 0))
    valleys = cv2.adaptiveThreshold(even, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 25, 1)
    return np.packbits(valleys > 0, -1)


def unpack(bits: np.ndarray, size: int = SIDE) -> np.ndarray:
    """(crops, size, size): binarised crops as floats from 0 to 1."""
    column = np.unpackbits(bits, axis=-1).reshape(-1, SIDE).astype(np.float32)
    return cv2.resize(column, (size, size * len(bits)), interpolation=cv2.INTER_AREA).reshape(-1, size, size)


def directions(bits: np.ndarray) -> np.ndarray:
    """(crops, 2, GRID, GRID): the ridges' direction in binarised crops, measured without any network."""
    fields = (ridge_field(255 * np.unpackbits(crop, -1), STANDARD_PPI).vectors for crop in bits)
    return np.array(
        [[cv2.resize(part, (GRID, GRID), interpolation=cv2.INTER_AREA) for part in field] for field in fields]
    )
