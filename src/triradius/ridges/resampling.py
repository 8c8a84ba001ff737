"""Bringing an image to another resolution."""

from math import ceil, log2
from typing import Protocol

import cv2
import numpy as np

STANDARD_PPI = 500
WORKING_PPI = 250
#: An image with more than this many times the working resolution is halved, even if it must then be enlarged.
_LEAST_RATIO = 1.5


class Pyramid(Protocol):
    """An image that can give its halvings by itself, perhaps without ever decoding its full size."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def halved(self, times: int = 1) -> np.ndarray: ...


def halved(image: np.ndarray | Pyramid, times: int) -> np.ndarray:
    """The image after `times` halvings."""
    if not isinstance(image, np.ndarray):
        return image.halved(times)
    for _ in range(times):
        image = halve(image)
    return image


def resample(pixels: np.ndarray, ppi: float, target_ppi: float) -> np.ndarray:
    """`pixels`, scanned at `ppi`, as they would be at `target_ppi`."""
    height, width = pixels.shape
    size = max(1, round(width * target_ppi / ppi)), max(1, round(height * target_ppi / ppi))
    if size == (width, height):
        return pixels
    if ppi < target_ppi:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_CUBIC)
    # OpenCV averages areas quickly only when it halves; a blur and interpolation do the rest.
    while (ratio := pixels.shape[1] / size[0]) > 1.85:
        pixels = halve(pixels)
    if pixels.shape == size[::-1]:
        return pixels
    if ratio > 1.55:
        pixels = cv2.blur(pixels, (3, 3))
    x, y = pixels.shape[1] / size[0], pixels.shape[0] / size[1]
    backwards = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, backwards, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def halvings(ppi: float) -> int:
    """How often an image can be halved and still hold all that the working resolution shows of its ridges."""
    return max(0, ceil(log2(ppi / (_LEAST_RATIO * WORKING_PPI))))


def halve(pixels: np.ndarray) -> np.ndarray:
    """The means of blocks of two by two pixels."""
    rows, columns = pixels.shape[0] // 2 or 1, pixels.shape[1] // 2 or 1
    return cv2.resize(pixels[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA)
