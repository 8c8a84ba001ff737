"""Clearing ridges of noise by averaging along them."""

import cv2
import numpy as np

from triradius.ridges.flow import even_contrast


class Streamlines:
    """From every pixel, the path along its ridge: `steps` strides each way. `angle` is float32."""

    def __init__(self, angle: np.ndarray, stride: float, steps: int) -> None:
        along_x, along_y = stride * np.cos(angle), stride * np.sin(angle)
        columns, rows = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in angle.shape[::-1]))
        self._stops = []
        for sign in 1, -1:
            x, y, dx, dy = columns, rows, sign * along_x, sign * along_y
            for _ in range(steps):
                # The direction at the middle of a stride keeps the path on a curved ridge.
                middle = x + dx / 2, y + dy / 2
                new_x, new_y = (cv2.remap(a, *middle, cv2.INTER_NEAREST) for a in (along_x, along_y))
                onward = np.copysign(np.float32(1), new_x * dx + new_y * dy)
                dx, dy = onward * new_x, onward * new_y
                x, y = x + dx, y + dy
                self._stops.append((x, y))

    def average(self, image: np.ndarray) -> np.ndarray:
        """The mean of a float32 image over each pixel's path."""
        total = image.copy()
        for x, y in self._stops:
            total += cv2.remap(image, x, y, cv2.INTER_LINEAR)
        return total / (len(self._stops) + 1)


def enhance(pixels: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """The ridges of a 500 ppi image as a clean wave: near 1 on dark ridges, −1 between, 0 where unreadable.

    `directions` holds exp(2iθ) for each pixel.
    """
    streamlines = Streamlines(np.angle(directions) / 2, 3.5, 2)
    wave = -even_contrast(cv2.GaussianBlur(pixels, (5, 5), 1.1), 9)[0]
    for _ in range(2):
        wave = cv2.GaussianBlur(streamlines.average(wave), (5, 5), 1.1)
        wave = 1.25 * (wave - cv2.blur(wave, (9, 9)))
    return wave


def ridge_wave(working: np.ndarray) -> np.ndarray:
    """The same wave for an image at the working resolution, from −1 to 1, with directions of its own finding.

    Ink, a sensor's greys and thinned ridges all come out alike. Stored models depend on it.
    """
    image = working.astype(np.float32)
    band = cv2.GaussianBlur(image, (7, 7), 1.5) - cv2.GaussianBlur(image, (5, 5), 0.7)
    wave = band / (cv2.blur(np.abs(band), (7, 7)) + 0.4)
    gx, gy = cv2.Scharr(wave, -1, 1, 0), cv2.Scharr(wave, -1, 0, 1)
    cos, sin = (cv2.GaussianBlur(part, (15, 15), 3) for part in (gy * gy - gx * gx, -2 * gx * gy))
    wave = Streamlines(cv2.phase(cos, sin) / 2, 1.6, 2).average(wave)
    wave -= cv2.blur(wave, (5, 5))
    return np.tanh(wave / (cv2.blur(np.abs(wave), (7, 7)) + 0.35))
