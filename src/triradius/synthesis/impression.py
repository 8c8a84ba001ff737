"""Pressing ridges onto paper: outline, pressure, wear, creases and noise."""

import cv2
import numpy as np

from triradius.synthesis.noise import smooth_noise


def impress(wave: np.ndarray, contact: np.ndarray, wear: float, rng: np.random.Generator) -> np.ndarray:
    """An 8-bit image of the ridges in `wave`, inked where `contact` is 1 and fading to none at 0."""
    side = len(wave)
    pressure = rng.uniform(-0.2, 0.35) + (0.08 + 0.25 * wear) * smooth_noise(rng, side, 6)
    roughness = (0.12 + 0.3 * wear) * smooth_noise(rng, side, side // 4) + 0.14 * smooth_noise(
        rng, side, side // 2
    )
    lifted = 2.4 * (1 - contact) + 1.8 * _creases(side, wear, rng) + 1.3 * _pores(wave, rng)
    ink = 0.5 + 0.5 * np.tanh(rng.uniform(1.5, 2.6) * (wave + pressure + roughness - lifted))
    ink *= np.clip(3 * contact, 0, 1)
    # Heavy pressure squeezes ink into the furrows; a dry patch takes little of it.
    smear = np.clip(wear * (0.25 + 0.2 * smooth_noise(rng, side, 5)) + 0.3 * pressure, 0, 0.7) * contact**2
    density = np.clip(rng.uniform(0.65, 0.9) + (0.03 + 0.09 * wear) * smooth_noise(rng, side, 8), 0.3, 0.95)
    grey = rng.uniform(200, 250) * (1 - density * (ink + smear * (1 - ink)))
    grey += (1 + 4 * wear) * smooth_noise(rng, side, side // 2)
    return cv2.GaussianBlur(grey, (3, 3), 0.7).clip(0, 255).astype(np.uint8)


def outline(places: np.ndarray, width: float, height: float, rng: np.random.Generator) -> np.ndarray:
    """How firmly each place of the finger touches: a rolled pad, with the joint's crease at its foot."""
    side = len(places)
    x, y = places.real, places.imag
    up = (-y - 0.35 * height) / (0.65 * height)
    squareness = rng.uniform(2.4, 5)
    radius = (np.abs(x / width) ** squareness + np.maximum(up, 0) ** squareness) ** (1 / squareness)
    inside = np.minimum((1 - radius) * width, rng.uniform(15, 70) - y)
    inside += 5 * smooth_noise(rng, side, 7) + 1.5 * smooth_noise(rng, side, 30)
    crease = np.exp(-(((y + 3 * smooth_noise(rng, side, 9)) / rng.uniform(3, 8)) ** 2))
    depth = np.clip(0.75 + 0.3 * smooth_noise(rng, side, 12), 0, 1)
    return np.clip(0.5 + inside / rng.uniform(20, 45), 0, 1) * (1 - depth * crease)


def _creases(side: int, wear: float, rng: np.random.Generator) -> np.ndarray:
    """Thin folds and cuts that take no ink, mostly across the finger."""
    lines = np.zeros((side, side), np.uint8)
    for _ in range(rng.poisson(1 + 16 * wear**2)):
        middle = complex(*rng.uniform(0.1, 0.9, 2)) * side
        along = np.linspace(-1, 1, 9)
        heading = rng.normal(0, 0.35) if rng.random() < 0.7 else rng.uniform(0, np.pi)
        path = middle + rng.uniform(15, 80) * np.exp(1j * heading) * (
            along + rng.normal(0, 0.12) * 1j * along**2
        )
        points = np.stack([path.real, path.imag], 1).astype(np.int32)
        cv2.polylines(
            lines, [points], False, int(rng.integers(130, 256)), int(rng.integers(1, 3)), cv2.LINE_AA
        )
    return cv2.GaussianBlur(lines.astype(np.float32) / 255, (5, 5), 1.0)


def _pores(wave: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sweat pores, as dots along the crests."""
    dots = np.zeros_like(wave)
    dots.flat[rng.integers(0, wave.size, rng.integers(wave.size // 400, wave.size // 60))] = 5
    return cv2.GaussianBlur(dots * (wave > 0.8), (5, 5), 1.0).clip(0, 1)
