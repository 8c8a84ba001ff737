"""From a photograph of a finger or a hand to the prints that it would leave."""

from dataclasses import replace
from math import log2

import cv2
import numpy as np

from triradius.fingers import PLAIN, shows_several
from triradius.reading.prints import Print
from triradius.ridges.spacing import TYPICAL_SPACING, ridge_spacing
from triradius.segmentation.hands import Row, name_fingers
from triradius.segmentation.pads import Pad, Seed, oval_box
from triradius.segmentation.sides import Sides
from triradius.segmentation.silhouettes import Silhouette, Tip

#: The radius of a fingertip's circle: in ridges, and in the cells that a `Row` is measured in.
_RIDGES, _CELLS = 16.0, 8.0
#: A fingertip's width and its length down to the crease, in radii.
_WIDTH, _LENGTH = 2.9, 4.8
#: The radius of a finger whose tip is out of the picture, as a share of the picture's shorter side.
_FILLING = 0.43


def cut_photograph(image: Print, silhouette: Silhouette) -> list[Print]:
    """A print for each finger, mirrored unless the caller has said which way round the image is."""
    if not image.mirrored_given:
        image, silhouette = image.flipped(), silhouette.flipped()
    if not silhouette.tips:
        return [_as_print(image, image, silhouette.mask, _FILLING * min(image.shape))]
    row = _row(image, silhouette)
    zoom = image.shape[1] / silhouette.mask.shape[1]
    step = np.mean([tip.radius for tip in silhouette.tips]) / _CELLS * zoom
    fingers = name_fingers(row, image.finger if shows_several(image.finger) else None, image.hand)
    prints = []
    for part, (pad, finger) in enumerate(zip(row.pads, fingers, strict=True)):
        middle = pad.middle * step + (zoom - 1) * (0.5 + 0.5j)
        size = round(pad.width * step), round(pad.height * step)
        cut = image.cut(part, (middle.real, middle.imag), size, pad.seed.angle)
        cut = replace(cut, box=oval_box(cut), finger=finger, impression=PLAIN)
        prints.append(
            _as_print(cut, image, silhouette.mask, size[0] / _WIDTH, beside_others=len(row.pads) > 1)
        )
    return prints


def _row(image: Print, silhouette: Silhouette) -> Row:
    """The fingers as a slap's would be measured: in cells, from left to right."""
    tips, mask = silhouette.tips, silhouette.mask
    level = max(0, int(log2(image.shape[1] / mask.shape[1])))
    grey = cv2.resize(image.halved(level), mask.shape[::-1], interpolation=cv2.INTER_AREA)
    # The outline shows a finger's sides, and where fingers lie together so does the shadow between them.
    relief = mask * (60 + 255 * np.sqrt(grey / np.float32(255)))
    heading = np.exp(1j * np.angle(sum(tip.heading for tip in tips)))
    cell = float(np.mean([tip.radius for tip in tips])) / _CELLS
    pads = []
    for tip in tips:
        angle = _turn(relief, tip, heading + 0.5 * tip.heading)
        # One circle is a noisy measure of its finger, so it is drawn towards the others'.
        own = tip.radius / cell
        radius = (own + _CELLS) / 2
        middle = tip.middle / cell + 1j * np.exp(1j * angle) * (_LENGTH * radius / 2 - 1.05 * own)
        seed = Seed(tip.middle / cell, angle, 1.0)
        pads.append(Pad(seed, middle, _WIDTH * radius, _LENGTH * radius, round(np.pi * own**2)))
    angle = float(np.angle(sum(np.exp(1j * pad.seed.angle) for pad in pads)))
    # An outline shows which way the fingers point, however the camera was held.
    return Row(pads, angle, expected=angle)


def _turn(relief: np.ndarray, tip: Tip, heading: complex) -> float:
    """How far a finger is turned from upright, by the sides behind its tip."""
    rows, columns = np.indices(relief.shape)
    behind = tip.middle - 2.5 * tip.radius * heading / abs(heading)
    near = np.abs(columns + 1j * rows - behind) < 2.5 * tip.radius
    return Sides(relief, near).along(float(np.angle(1j * heading)), 0.3)


def _as_print(
    finger: Print, photograph: Print, mask: np.ndarray, radius: float, beside_others: bool = False
) -> Print:
    """A finger's ridges, dark on a plain ground. `radius` is its tip's, and `mask` the photograph's skin."""
    level = max(0, int(log2(radius / _RIDGES / TYPICAL_SPACING)))
    finger = finger.with_raster(finger.halved(level))
    skin = _skin(finger, photograph, mask, radius)
    if beside_others:
        y, x = (np.linspace(-1, 1, side, dtype=np.float32) ** 4 for side in finger.shape)
        skin *= np.clip(5 * (1 - y[:, None] - 1.5 * x), 0, 1)
    expected = radius / _RIDGES / 2**level
    spacing = ridge_spacing(_ridges(finger.pixels, skin, expected), expected) or expected
    pixels = _ridges(finger.pixels, skin, min(max(spacing, 0.7 * expected), 1.4 * expected))
    # A camera's resolution tag says nothing of the finger.
    given = finger.ppi / 2**level if finger.ppi and finger.ppi_given else None
    return replace(finger.with_raster(pixels), ppi=given, photographed=True)


def _skin(finger: Print, photograph: Print, mask: np.ndarray, radius: float) -> np.ndarray:
    """From 0 to 1 over a finger's pixels. The rim is left out, since its shading would pass for ridges."""
    shrink = mask.shape[1] / photograph.shape[1]
    rim = max(1, round(radius * shrink / 25))
    inner = cv2.erode(mask, np.ones((3, 3), np.uint8), iterations=rim, borderValue=(0,))
    origin, across, down = (
        photograph.from_file(finger.to_file([(0, 0), (1, 0), (0, 1)])) + 0.5
    ) * shrink - 0.5
    to_mask = np.column_stack([across - origin, down - origin, origin])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(inner.astype(np.float32), to_mask, finger.shape[::-1], flags=flags)


def _ridges(pixels: np.ndarray, skin: np.ndarray, spacing: float) -> np.ndarray:
    """The ridges without the shading, as bold on dark skin and in shadow as in the light.

    The band is wide and has no direction: a keener filter would make ridges out of a blurred finger's noise.
    """
    band = cv2.GaussianBlur(cv2.log(pixels + np.float32(10)), (0, 0), 0.14 * spacing)
    band -= cv2.GaussianBlur(band, (0, 0), 0.5 * spacing)
    side = round(3 * spacing)
    wave = skin * band / (cv2.blur(np.abs(band), (side, side)) + 0.002)
    # Ridges catch the light in a photograph, and are dark in a print.
    return np.clip(170 - 45 * wave, 0, 255).astype(np.uint8)
