"""Fingers in a photograph, by the outline of what has the colour of skin.

Everything here is in the pixels of a thumbnail, and places are complex numbers, x + iy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from triradius.reading.prints import Print
from triradius.segmentation.pads import peaks, values_at

_SIDE = 320
#: The share of a half circle that the end of a finger shows: alone, and when it lies against a longer one.
_ROUND, _PARTLY_ROUND = 0.62, 0.36
#: Skin covers at least this share of a photograph that can show its ridges.
_LEAST_SKIN = 0.01
#: The step, in logarithms of brightness and colour, at the edge of a finger.
_LEAST_EDGE = 0.25
#: The `redness` of the logarithms of the palest skin.
_LEAST_HUE = 0.035


class Tip(NamedTuple):
    """The circle that fits the end of a finger, and the direction that the finger points in (of length 1)."""

    middle: complex
    radius: float
    heading: complex
    roundness: float


@dataclass(frozen=True, slots=True, eq=False)
class Silhouette:
    """The skin in a photograph, and its fingertips in a row, clockwise."""

    mask: np.ndarray
    tips: list[Tip]

    def flipped(self) -> "Silhouette":
        last = self.mask.shape[1] - 1
        tips = [
            tip._replace(middle=last - tip.middle.conjugate(), heading=-tip.heading.conjugate())
            for tip in reversed(self.tips)
        ]
        return Silhouette(cv2.flip(self.mask, 1), tips)


def thumbnail(image: Print) -> np.ndarray:
    """The colours of an image that has some, at the size at which skin is sought."""
    colours = image.colour
    assert colours is not None
    stride = max(1, max(image.shape) // (3 * _SIDE))
    size = [max(8, round(side * _SIDE / max(image.shape))) for side in image.shape[::-1]]
    return cv2.resize(colours[::stride, ::stride], size, interpolation=cv2.INTER_AREA)


def redness(channels: np.ndarray) -> np.ndarray:
    """Blood makes skin of every tone redder than the yellows of wood and paper, or a stamp pad's violet."""
    red, green, blue = np.moveaxis(channels, -1, 0)
    return red - green - 0.5 * np.abs(green - blue)


def find_silhouette(colours: np.ndarray) -> Silhouette | None:
    """Of several ways to tell skin from its ground, the one that gives the best fingers."""
    found: list[Silhouette] = []
    for mask in _skin_masks(colours):
        if not any(np.count_nonzero(mask != other.mask) < 0.015 * mask.sum() for other in found):
            found.append(Silhouette(mask, _fingertips(mask, colours)))
    best = max(found, key=_merit, default=None)
    if best is None or not best.tips:
        return best
    # Whatever else has the colour of skin is part of the ground.
    labels = cv2.connectedComponents(best.mask)[1]
    own = values_at(labels, np.array([tip.middle for tip in best.tips]))
    return Silhouette(best.mask * np.isin(labels, own), best.tips) if own.any() else best


def _merit(silhouette: Silhouette) -> float:
    tips = silhouette.tips
    return (
        sum(tip.roundness * tip.radius**0.5 for tip in tips) / 4
        + (len(tips) == 4)
        + 0.5 * silhouette.mask.mean()
    )


def _skin_masks(colours: np.ndarray) -> Iterator[np.ndarray]:
    levels = cv2.GaussianBlur(colours.astype(np.float32), (0, 0), 0.8)
    hue = redness(np.log(levels + 30))
    if np.mean(hue > _LEAST_HUE) < _LEAST_SKIN:
        return
    # Hue ignores shading but is noise in the dark, where a flash leaves the hand the brightest thing.
    for measure in hue, redness(levels), levels[..., 0] * (hue > _LEAST_HUE):
        low, high = np.percentile(measure[::2, ::2], (0.5, 99.5))
        scaled = np.clip((measure - max(low, -0.2 * high)) * (255 / max(high - low, 1e-3)), 0, 255).astype(
            np.uint8
        )
        otsu = cv2.threshold(scaled, 0, 1, cv2.THRESH_OTSU)[0]
        for level in otsu, 0.7 * otsu:
            mask = _largest(
                cv2.morphologyEx((scaled > level).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
            )
            if mask.mean() > _LEAST_SKIN and cv2.mean(hue, mask)[0] > _LEAST_HUE:
                yield mask


def _largest(mask: np.ndarray) -> np.ndarray:
    """A mask's large pieces, without their holes. Spread fingers may not meet within the picture."""
    outlines = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = [cv2.contourArea(outline) for outline in outlines]
    large = [outline for outline, area in zip(outlines, areas, strict=True) if area > 0.2 * max(areas)]
    return cv2.drawContours(np.zeros_like(mask), large, -1, (1,), cv2.FILLED)


def _fingertips(mask: np.ndarray, colours: np.ndarray) -> list[Tip]:
    """The best row of round ends of about one size."""
    circles = _circles(mask, *_outline(mask, colours))
    rows = [_row_around(tip, circles) for tip in circles[:6] if tip.roundness > _ROUND]
    return max(rows, key=lambda row: sum(tip.roundness * tip.radius**0.5 for tip in row), default=[])


def _circles(mask: np.ndarray, points: np.ndarray, normals: np.ndarray) -> list[Tip]:
    """The circles that the outline follows in part, the roundest first, by a Hough transform."""
    circles = []
    for radius in np.geomspace(max(6, mask.sum() ** 0.5 / 16), mask.sum() ** 0.5 / 1.6, 14).tolist():
        cell = radius / 6
        centres = (points - radius * normals) / cell + 3 + 3j
        shape = int(mask.shape[0] / cell) + 7, int(mask.shape[1] / cell) + 7
        rows, columns = (
            np.clip(np.rint(axis), 0, side - 1)
            for axis, side in zip((centres.imag, centres.real), shape, strict=True)
        )
        counts = np.bincount((rows * shape[1] + columns).astype(int), minlength=shape[0] * shape[1])
        votes = cv2.boxFilter(counts.reshape(shape).astype(np.float32), -1, (3, 3), normalize=False)
        for place in peaks(votes, _PARTLY_ROUND * np.pi * radius, 3)[:8]:
            voters = np.abs(centres - place) < 1.8
            # Only the spread of the normals tells an arc from a straight edge.
            bearings = np.unique(np.rint(np.angle(normals[voters]) / (np.pi / 18)) % 36)
            roundness = min(len(bearings) / 18, voters.sum() / (np.pi * radius), 1.1)
            heading = complex(np.exp(1j * bearings * np.pi / 18).sum())
            if roundness > _PARTLY_ROUND and abs(heading) > 0.4 * len(bearings):
                middle = complex((centres[voters].mean() - 3 - 3j) * cell)
                circles.append(Tip(middle, radius, heading / abs(heading), float(roundness)))
    inside = [tip for tip in circles if _is_solid(mask, tip)]
    return sorted(inside, key=lambda tip: -tip.roundness)


def _outline(mask: np.ndarray, colours: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points of a mask's outline at which the picture has an edge, and the outward normal at each."""
    light = cv2.split(cv2.log(cv2.blur(colours, (5, 5)) + np.float32(30)))
    points, normals = [], []
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        path = outline[:, 0, 0] + 1j * outline[:, 0, 1]
        chords = sum(np.roll(path, -step) - np.roll(path, step) for step in (2, 3, 4))
        free = (outline[:, 0] > 1).all(1) & (outline[:, 0] < np.subtract(mask.shape[::-1], 2)).all(1)
        outward = np.exp(1j * np.angle(1j * chords))
        steps = [values_at(own, path + 3 * outward) - values_at(own, path - 3 * outward) for own in light]
        # A crease changes the brightness within a finger too, so a change of colour counts for more.
        free &= np.abs(steps[1]) + 2 * np.ptp(steps, axis=0) > _LEAST_EDGE
        points.append(path[free])
        normals.append(outward[free])
    return np.concatenate(points), np.concatenate(normals)


def _is_solid(mask: np.ndarray, tip: Tip) -> bool:
    """Whether a circle is filled with skin, as far as it is in the picture."""
    ring = tip.middle + 0.7 * tip.radius * np.exp(1j * np.arange(16) * np.pi / 8)
    return bool(values_at(1 - mask, ring).sum() <= 1)


def _row_around(first: Tip, circles: list[Tip]) -> list[Tip]:
    """A tip, and up to three more that lie beside it as a hand's other fingers do."""
    row = [first]
    for tip in circles:
        alike = 0.62 < tip.radius / first.radius < 1.35 and (tip.heading / first.heading).real > 0.35
        offsets = [(tip.middle - other.middle) / first.heading / first.radius for other in row]
        if alike and min(abs(offset.imag) for offset in offsets) > 1.15 and abs(offsets[0]) < 12:
            row.append(tip)
    # Of five, the one that lies furthest back is the thumb, which shows only its side.
    row = sorted(row[:5], key=lambda tip: -(tip.middle / sum(own.heading for own in row)).real)[:4]
    heading = sum(tip.heading * tip.roundness for tip in row)
    return sorted(row, key=lambda tip: (tip.middle / heading).imag)
