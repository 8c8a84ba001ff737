"""Growing ridges along a flow. Minutiae arise by themselves, where patches meet and ridges fan out."""

import cv2
import numpy as np

from triradius.ridges.enhancement import Streamlines

_ROUNDS = 16
_SEEDS = 14


def grow_ridges(
    orientation: np.ndarray, spacing: float, widening: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A square wave from about −1 to 1 whose crests follow `orientation`.

    They are `spacing` pixels apart where `widening` is 0, and a quarter more where it is 1.
    """
    side = len(orientation)
    streamlines = Streamlines(orientation, 0.6 * spacing, 2)
    fine, coarse = _ring(side, spacing), _ring(side, 1.25 * spacing)
    wave = np.zeros((side, side), np.float32)
    wave[*rng.integers(side // 8, side - side // 8, (2, _SEEDS))] = 100
    for _ in range(_ROUNDS):
        spectrum = cv2.dft(streamlines.average(wave))
        wave = cv2.idft(spectrum * fine, flags=cv2.DFT_SCALE)
        wave += widening * (cv2.idft(spectrum * coarse, flags=cv2.DFT_SCALE) - wave)
        wave /= 1.57 * cv2.blur(np.abs(wave), (7, 7)) + 1e-3
        np.clip(wave, -1, 1, out=wave)
    return wave


def _ring(side: int, spacing: float) -> np.ndarray:
    """A filter that passes waves of this spacing in any direction, in the packed layout of `cv2.dft`."""
    packed = (np.arange(side, dtype=np.float32) + 1) // 2 / side
    frequency = np.hypot(np.fft.fftfreq(side).astype(np.float32)[:, None], packed)
    frequency[:, [0, -1]] = np.hypot(packed[:, None], packed[[0, -1]])
    return np.exp(-(((frequency * spacing - 1) / 0.3) ** 2))
