"""Measures of a finger's size and skin, for dark ridges about three pixels apart on a light ground.

None of them looks outside the print, or at where it lies on the sensor.
"""

from functools import cache, lru_cache

import cv2
import numpy as np

_QUANTILES = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9])
#: Rows below the tip at which the finger's width is taken.
_WIDTH_ROWS = np.array([4, 8, 14, 22, 32, 44])
_RINGS, _SECTORS = 24, 3
_NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))


def find_outline(ink: np.ndarray) -> np.ndarray:
    """1 inside the print and 0 outside, given ink from 0 to 1; all 1 where no print stands out."""
    dark = _blur(ink, 2)
    inked = (dark > 0.15) & ((_contrast(ink)[1] > 0.04) | (dark > 0.5))
    solid = cv2.morphologyEx(inked.astype(np.uint8), cv2.MORPH_OPEN, _square(7))
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return np.ones_like(solid)
    return cv2.drawContours(np.zeros_like(solid), [max(contours, key=cv2.contourArea)], -1, (1,), cv2.FILLED)


def measure_skin(pixels: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """A vector of fixed length for an 8-bit image and its outline."""
    inside = outline > 0
    core = cv2.erode(outline, _square(5)) > 0
    ink = 1 - pixels.astype(np.float32) / 255
    band, contrast = _contrast(ink)
    wave = band / (contrast + 0.03) * _blur(outline.astype(np.float32), 1.5)
    depth = cv2.distanceTransform(
        cv2.copyMakeBorder(outline, 1, 1, 1, 1, cv2.BORDER_CONSTANT), cv2.DIST_L2, 3
    )
    ridges = wave[core]
    parts = [
        _size(outline),
        np.array([depth.max(), (ridges * ridges * ridges).mean(), np.square(ridges * ridges).mean()]),
        np.sqrt(np.bincount(pixels[inside] >> 5, minlength=8) / inside.sum()),
        *(_quantiles(values[inside]) for values in (ink, contrast, _blur(ink, 3))),
        _spectrum(wave),
        _ridges_by_zone(wave, ink, core, depth[1:-1, 1:-1]),
        *(_local_patterns(pixels, inside, reach, step) for reach, step in ((1, 4), (2, 4), (1, 40))),
        _widths(pixels, core, contrast[core].mean()),
    ]
    return np.concatenate(parts)


def _size(outline: np.ndarray) -> np.ndarray:
    """Area, axes, widths below the tip, and how much of the print the image's edges cut off."""
    widths = np.trim_zeros(outline.sum(1))
    m = cv2.moments(outline, True)
    axes = np.linalg.eigvalsh([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]]) / m["m00"]
    cut = [outline[0].sum(), outline[-1].sum(), outline[:, 0].sum() + outline[:, -1].sum()]
    whole = [m["m00"], m["m00"] ** 0.5, widths.max(), len(widths)]
    return np.concatenate([whole, np.sqrt(axes), widths.take(_WIDTH_ROWS, mode="clip"), cut])


def _spectrum(wave: np.ndarray) -> np.ndarray:
    """The log share of power in rings of frequency, then in sectors of wider rings."""
    shape = cv2.getOptimalDFTSize(wave.shape[0]), cv2.getOptimalDFTSize(wave.shape[1])
    power = np.square(np.abs(np.fft.rfft2(wave, shape))).ravel()
    power /= power.sum() + 1e-9
    rings, sectors = _bins(*shape)
    shares = np.bincount(rings, power, _RINGS), np.bincount(sectors, power, _RINGS // 2 * _SECTORS)
    return np.log(np.concatenate(shares) + 1e-4)


@lru_cache(maxsize=8)
def _bins(height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    fy, fx = np.abs(np.fft.fftfreq(height))[:, None], np.fft.rfftfreq(width)
    rings = np.minimum(np.hypot(fx, fy) / 0.025, _RINGS - 1).astype(int)
    sectors = np.minimum(np.arctan2(fy, fx) / (np.pi / 2) * _SECTORS, _SECTORS - 1).astype(int)
    return rings.ravel(), (rings // 2 * _SECTORS + sectors).ravel()


def _ridges_by_zone(wave: np.ndarray, ink: np.ndarray, core: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Ridge frequency, clarity and ink: overall, and by ridge direction, distance from the tip and depth."""
    gx, gy = cv2.Scharr(wave, -1, 1, 0, scale=1 / 32), cv2.Scharr(wave, -1, 0, 1, scale=1 / 32)
    soft = _blur(wave, 0.6)
    xx, yy, xy, bend, power = (
        _blur(product, 2.5)[core]
        for product in (gx * gx, gy * gy, gx * gy, -cv2.Laplacian(soft, -1) * soft, soft * soft)
    )
    direction = np.hypot(xx - yy, 2 * xy)
    clarity = direction / (xx + yy + 1e-3)
    frequency = np.sqrt(np.maximum(bend, 0) / (power + 1e-3))
    sure, every = clarity**2 + 1e-6, np.ones_like(clarity)
    steps = np.clip((frequency - 1) * 10, 0, 11).astype(int)
    parts = [np.sqrt(np.bincount(steps, sure, 12) / sure.sum()), _quantiles(clarity)]
    rows = core.nonzero()[0]
    for place, edges in (
        ((xx - yy) / (direction + 1e-6), (-0.8, -0.3, 0.5)),
        (rows - rows[0], (13, 28, 43, 58)),
        (depth[core], (6, 12, 20, 30)),
    ):
        zones, count = np.searchsorted(edges, place), len(edges) + 1
        parts.append(np.bincount(zones, minlength=count) / len(zones))
        for values, weights in ((frequency, sure), (ink[core], every), (clarity, every)):
            # A zone with few pixels falls back on the whole print.
            sums = np.bincount(zones, values * weights, count) + 5 * (values @ weights) / weights.sum()
            parts.append(sums / (np.bincount(zones, weights, count) + 5))
    return np.concatenate(parts)


def _local_patterns(pixels: np.ndarray, inside: np.ndarray, reach: int, step: int) -> np.ndarray:
    """Local binary patterns: which neighbours, `reach` away, are lighter by more than `step`."""
    height, width = pixels.shape
    padded = cv2.copyMakeBorder(pixels, reach, reach, reach, reach, cv2.BORDER_REPLICATE)
    level = pixels.astype(np.int16) + step
    codes = np.zeros_like(pixels)
    for bit, (dy, dx) in enumerate(_NEIGHBOURS):
        top, left = reach * (1 + dy), reach * (1 + dx)
        codes |= (padded[top : top + height, left : left + width] > level).view(np.uint8) << bit
    return np.sqrt(np.bincount(_pattern_kinds(), np.bincount(codes[inside], minlength=256)) / inside.sum())


@cache
def _pattern_kinds() -> np.ndarray:
    """For each of the 256 patterns, a number that it shares with its turns and mirror images."""
    rings = [f"{code:08b}" for code in range(256)]
    least = [
        min((own * 2)[turn : turn + 8] for own in (ring, ring[::-1]) for turn in range(8)) for ring in rings
    ]
    return np.unique(least, return_inverse=True)[1]


def _widths(pixels: np.ndarray, core: np.ndarray, contrast: float) -> np.ndarray:
    """How much is lost when valleys and creases, or ridges, narrower than each size are filled in."""
    lost = np.array(
        [
            cv2.mean(cv2.morphologyEx(pixels, operation, _square(size)), core.view(np.uint8))[0]
            for size in (2, 3, 4, 6)
            for operation in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
        ]
    )
    return np.concatenate([lost, lost / (contrast + 1e-3)])


def _contrast(ink: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ridges without the ink's slow changes, and their local strength."""
    band = ink - _blur(ink, 1.5)
    return band, np.sqrt(_blur(band * band, 2))


def _quantiles(values: np.ndarray) -> np.ndarray:
    return np.sort(values)[(_QUANTILES * len(values)).astype(int)]


def _blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)
