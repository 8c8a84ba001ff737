"""Images that are not fingerprints, for teaching a network to say so."""

import string
from collections.abc import Callable

import cv2
import numpy as np

from triradius.training.default.degrading import clouds

SIZE = 512

_Y, _X = np.mgrid[:SIZE, :SIZE].astype(np.float32)
_LETTERS = list(string.ascii_letters + string.digits + " " * 12)


def non_print(rng: np.random.Generator) -> np.ndarray:
    """An 8-bit grey image of text, noise, stripes, rings, shapes or a scene."""
    image = _MAKERS[rng.integers(len(_MAKERS))](rng)
    if rng.random() < 0.25:
        other = _MAKERS[rng.integers(len(_MAKERS))](rng)
        image = np.where(clouds(rng, _X.shape, 150) > 0, image, other)
    image = cv2.GaussianBlur(image.astype(np.float32), (0, 0), rng.uniform(0.3, 1.6))
    image = cv2.normalize(image, image, 0, rng.uniform(60, 255), cv2.NORM_MINMAX)
    noise = rng.standard_normal((SIZE, SIZE), np.float32) * rng.choice([0, 0, 2, 6, 20])
    return (image + noise).clip(0, 255).astype(np.uint8)


def _wave(rng: np.random.Generator, distance: np.ndarray) -> np.ndarray:
    wave = np.sin(distance * np.float32(2 * np.pi / np.exp(rng.uniform(np.log(6), np.log(24)))))
    return np.sign(wave) if rng.random() < 0.4 else wave


def _along(angle: float) -> np.ndarray:
    return _X * np.float32(np.cos(angle)) + _Y * np.float32(np.sin(angle))


def _text(rng: np.random.Generator) -> np.ndarray:
    page = np.zeros((SIZE, SIZE), np.uint8)
    scale, font = np.exp(rng.uniform(-1.2, 0.8)), int(rng.integers(8))
    for y in range(10, SIZE, int(scale * rng.uniform(24, 50)) + 1):
        line = "".join(rng.choice(_LETTERS, int(rng.uniform(20, 40) / scale)))
        cv2.putText(page, line, (4, y), font, scale, 255, int(scale) + 1, cv2.LINE_AA)
    return page / 128 - 1


def _noise(rng: np.random.Generator) -> np.ndarray:
    noise = clouds(rng, _X.shape, np.exp(rng.uniform(0, 3)))
    return np.sign(noise) if rng.random() < 0.3 else noise


def _stripes(rng: np.random.Generator) -> np.ndarray:
    angle, style = rng.uniform(0, np.pi), rng.integers(3)
    across = _along(angle)
    if style == 1:
        length = rng.uniform(8, 50)
        across = across + length * rng.uniform(0.1, 1) * np.sin(
            _along(angle + rng.normal(np.pi / 2, 0.4)) / length
        )
    if style == 2 and rng.random() < 0.5:
        return np.sin(np.cumsum(rng.uniform(0, 1.5, 4 * SIZE)))[across.astype(int)]
    return _wave(rng, across)


def _grid(rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, np.pi)
    first, second = _wave(rng, _along(angle)), _wave(rng, _along(angle + np.pi / 2))
    return first * second if rng.random() < 0.5 else np.maximum(first, second)


def _rings(rng: np.random.Generator) -> np.ndarray:
    x, y = _X - rng.uniform(130, 380), _Y - rng.uniform(130, 380)
    if rng.random() < 0.25:
        return np.sin(np.arctan2(y, x) * int(rng.integers(20, 120)))
    x = x * np.float32(rng.choice([1, 1, 1, rng.uniform(0.7, 1.4)]))
    return _wave(rng, np.hypot(x, y) if rng.random() < 0.85 else np.maximum(abs(x), abs(y)))


def _lines(rng: np.random.Generator, phase: np.ndarray) -> np.ndarray:
    """A line for each whole number of `phase`: a smooth wave, or thin strokes."""
    wave = np.sin(np.float32(2 * np.pi) * phase)
    return wave if rng.random() < 0.5 else np.where(wave > rng.uniform(0, 0.85), -1.0, 1.0)


def _contours(rng: np.random.Generator) -> np.ndarray:
    """A contour map, or interference fringes."""
    height = cv2.GaussianBlur(clouds(rng, _X.shape, rng.uniform(90, 300))[::4, ::4], (0, 0), 4)
    height = cv2.resize(height, (SIZE, SIZE))
    slope = float(np.hypot(*np.gradient(height[::8, ::8], 8)).mean())
    return _lines(rng, height / np.float32(slope * rng.uniform(7, 18)))


def _knots(rng: np.random.Generator) -> np.ndarray:
    """The grain of a plank: rings around a knot, which part the straight lines that run past it."""
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    x, y = rng.uniform(150, 360, 2)
    along, across = (
        _along(a) - np.float32(x * np.cos(a) + y * np.sin(a)) for a in (angle, angle + np.pi / 2)
    )
    rings = np.hypot(along / np.float32(rng.uniform(1, 3)), across)
    nearness = np.exp(-np.square(rings / np.float32(rng.uniform(50, 150))))
    grain = np.abs(across) + nearness * (rings - np.abs(across))
    grain += clouds(rng, _X.shape, rng.uniform(30, 120)) * np.float32(rng.uniform(0, 3))
    return _lines(rng, grain / np.float32(rng.uniform(8, 22)))


def _shapes(rng: np.random.Generator) -> np.ndarray:
    canvas = np.full((SIZE, SIZE), 128, np.uint8)
    outlined = rng.random()
    for _ in range(int(np.exp(rng.uniform(1, 6)))):
        centre, grey = rng.integers(SIZE, size=2), int(rng.integers(256))
        radii = np.exp(rng.uniform(1.5, 5) + rng.uniform(-1, 0.5, 2))
        thickness = int(rng.integers(1, 6)) if rng.random() < outlined else cv2.FILLED
        if rng.random() < 0.5:
            cv2.ellipse(canvas, (centre.tolist(), (2 * radii).tolist(), rng.uniform(0, 180)), grey, thickness)
        else:
            corners = (centre + rng.normal(size=(4, 2)) * radii).astype(np.int32)
            cv2.drawContours(canvas, [corners], 0, grey, thickness)
    return canvas / 128 - 1


def _scene(rng: np.random.Generator) -> np.ndarray:
    roughness = rng.uniform(0.4, 1.2)
    texture = np.sum(
        [clouds(rng, _X.shape, grain) * (grain / 128) ** roughness for grain in (2, 6, 16, 48, 128)], 0
    )
    return texture + _shapes(rng) * rng.uniform(0, 3)


def _shading(rng: np.random.Generator) -> np.ndarray:
    """Rounded, softly lit things, out of focus: faces, fruit, folds of cloth."""
    forms = cv2.GaussianBlur(_shapes(rng).astype(np.float32), (0, 0), rng.uniform(0.5, 5))
    bend = [axis + clouds(rng, _X.shape, 120) * np.float32(rng.uniform(5, 40)) for axis in (_X, _Y)]
    light = np.sin(clouds(rng, _X.shape, rng.uniform(80, 400)) * rng.uniform(0.5, 4))
    return cv2.remap(forms, bend[0], bend[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT) + light


def _fibres(rng: np.random.Generator) -> np.ndarray:
    """Hair, grass or the grain of wood."""
    streaks = rng.standard_normal((int(rng.integers(4, 30)), int(rng.integers(60, 250))), np.float32)
    bent = _X + clouds(rng, _X.shape, 300) * np.float32(rng.uniform(0, 30))
    return cv2.remap(
        cv2.resize(streaks, (SIZE, SIZE)), bent, _Y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
    )


_MAKERS: tuple[Callable[[np.random.Generator], np.ndarray], ...] = (
    _text,
    _noise,
    _stripes,
    _stripes,
    _grid,
    _rings,
    _rings,
    _contours,
    _knots,
    _shapes,
    _scene,
    _shading,
    _shading,
    _fibres,
)
