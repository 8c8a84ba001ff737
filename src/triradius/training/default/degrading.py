"""Poorer copies of a print, at the working resolution, so that the networks meet real damage."""

import string

import cv2
import numpy as np


def clouds(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Normal noise that changes over about `grain` pixels."""
    knots = rng.standard_normal([int(length / grain) + 2 for length in shape], np.float32)
    return cv2.resize(knots, shape[::-1], interpolation=cv2.INTER_CUBIC)


def degrade(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`pixels` with some of: smudges, dry patches, creases, a card's printing, blur, noise and few greys."""
    image = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), rng.uniform(0.2, 0.9))
    tone = cv2.blur(image, (15, 15))
    contrast = float(np.abs(image - tone).mean()) + 1
    pressure = (clouds(rng, image.shape, rng.uniform(12, 50)) * 0.35 + rng.uniform(0.6, 1.2)).clip(0.05, 1)
    image = tone + (image - tone) * pressure
    image += clouds(rng, image.shape, rng.uniform(1.2, 3.5)) * contrast * rng.uniform(0, 0.6)
    image += clouds(rng, image.shape, rng.uniform(5, 15)) * contrast * rng.uniform(0, 0.8)
    if rng.random() < 0.5:
        image += _creases(image.shape, rng) * contrast * rng.uniform(2, 6)
    if rng.random() < 0.3:
        image *= 1 - _printing(image.shape, rng) * rng.uniform(0.3, 0.9)
    if rng.random() < 0.2:
        level = tone if rng.random() < 0.4 else np.percentile(image, rng.uniform(30, 60))
        image = 128 + (image - level) * 200 / contrast
    return image.clip(0, 255).astype(np.uint8)


def _creases(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    lines = np.zeros(shape, np.uint8)
    usual = rng.choice([0, 0, np.pi / 2, rng.uniform(0, np.pi)])
    for _ in range(int(rng.integers(1, 14))):
        angle = usual + rng.normal(0, 0.3)
        middle, half = (
            rng.random(2) * shape[::-1],
            rng.uniform(8, 60) * np.array([np.cos(angle), np.sin(angle)]),
        )
        ends = np.array([middle - half, middle + half], int).tolist()
        cv2.line(lines, ends[0], ends[1], int(rng.integers(120, 256)), int(rng.integers(1, 3)), cv2.LINE_AA)
    return lines / np.float32(255)


def _printing(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    ink = np.zeros(shape, np.uint8)
    x, y = (rng.random(2) * shape[::-1]).astype(int).tolist()
    ink[y : y + rng.integers(0, 5)] = ink[:, x : x + rng.integers(0, 5)] = 255
    if rng.random() < 0.5:
        words = "".join(rng.choice(list(string.ascii_uppercase + "    "), 14))
        cv2.putText(
            ink, words, (0, int(rng.integers(shape[0]))), 0, rng.uniform(0.4, 0.8), 255, 2, cv2.LINE_AA
        )
    return ink / np.float32(255)
