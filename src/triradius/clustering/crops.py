"""The CCAE paper's preparation of a print."""

import cv2
import numpy as np

from triradius.clustering.alignment import aligned_crop
from triradius.reading.prints import Print

#: The side of the crop at 500 ppi, and the side that it is enlarged to.
CROP, SIDE = 200, 256


def prepare_crop(image: Print) -> np.ndarray:
    """The binarised core area, eight pixels to a byte. Raises `Refusal` if the print is unusable."""
    return binarise(aligned_crop(image, CROP))


def binarise(pixels: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE / 8): the image resized, denoised, equalised and thresholded. Valleys are ones.

    The paper gives no sizes. The threshold is the mean over about two ridges.
    """
    shrinking = pixels.size > SIDE**2
    resized = cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    even = cv2.equalizeHist(cv2.GaussianBlur(resized, (5, 5), 0))
    valleys = cv2.adaptiveThreshold(even, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 25, 1)
    return np.packbits(valleys > 0, -1)
