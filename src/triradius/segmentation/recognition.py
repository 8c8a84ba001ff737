"""Telling a photograph of a finger from an impression. The one is the mirror image of the other.

Ink and scanners give bold ridges on a light ground. Skin gives faint ones, under shading far stronger than
they are. Contrast here is a share of the brightness, so that exposure and skin tone do not matter.
"""

from enum import Enum, auto
from math import log2
from typing import TYPE_CHECKING

import cv2
import numpy as np

from triradius.reading.prints import Print
from triradius.ridges.resampling import halved

if TYPE_CHECKING:
    from triradius.segmentation.silhouettes import Silhouette

#: The contrast of ridges that skin seldom shows, and that it never shows even where a flash glints on it.
_BOLD, _GLOSSY = 0.125, 0.2
#: Glints on grey skin are small, so the whole middle of an image is bold from a lower contrast.
_BOLD_THROUGHOUT = 0.09
#: The limit for the usual `_texture` of a whole finger.
_INKED = 0.075
#: The red of a finger varies more than this, and a finger without a tip fills this share of its picture.
_FLAT, _FILLS = 0.035, 0.6
#: An outline that is this many times as long as when it is smoothed is frayed.
_FRAYED = 1.7
#: The red at the rim of a finger, at most, as a share of that in its middle.
_RIM = 0.9
#: The depth of shading, by the darkness of a shape, over the contrast of its ridges.
_LIKE_SKIN, _VERY_LIKE_SKIN = 1.7, 4.0
#: In grey, skin has shadows this many times as deep as its ridges.
_SHADING = 5.5
#: Added to every grey level, so that noise in the dark does not pass for contrast.
_FLARE = 20


class Kind(Enum):
    IMPRESSION = auto()
    SKIN = auto()
    UNSURE = auto()


def is_bold(image: Print) -> bool:
    """Whether the middle of an image has ridges as bold as only an impression's are. This is quick."""
    grey = _ridge_level(image)
    top, left = (max(0, side // 2 - 32) for side in grey.shape)
    contrast = cv2.mean(_contrast(grey[top : top + 64, left : left + 64])[0])[0]
    return contrast > (_GLOSSY if image.has_colour else _BOLD_THROUGHOUT)


def is_shaded_as_skin(image: Print) -> bool:
    """Whether a grey image has faint ridges beside deep shadows. Without colour, that is only a doubt."""
    contrast, brightness = _contrast(_ridge_level(image))
    boldest = _ranked(contrast.ravel(), -min(20, 1 + contrast.size // 32))
    if not 0 < boldest < _BOLD:
        return False
    ridged = contrast > 0.4 * boldest
    near = brightness[cv2.dilate(ridged.view(np.uint8), np.ones((9, 9), np.uint8)) > 0]
    # A punch hole or a scanner's black border is no shadow.
    black = np.count_nonzero(near < _FLARE + 25)
    darkest = _ranked(near, len(near) // 32 + (round(1.6 * black) if black < len(near) / 5 else 0))
    return bool(np.log(_ranked(brightness[ridged], ridged.sum() // 2) / darkest) > _SHADING * boldest)


def kind_by_colour(image: Print, colours: np.ndarray, silhouette: "Silhouette") -> Kind | None:
    """What the skin-coloured part of a picture is: skin, red ink, or ink on tinted paper.

    `colours` is the thumbnail that the silhouette was found in. None if that part is only a desk or a wall.
    """
    mask = silhouette.mask
    inside = cv2.erode(mask, np.ones((7, 7), np.uint8)) > 0
    enters = _enters(mask)
    fills = enters and mask.mean() > _FILLS
    if not inside.any() or not (silhouette.tips or fills):
        return None
    usual, boldest = np.percentile(_texture(image, mask.shape)[inside], (50, 98))
    # Paper is smooth but for its print, and skin is ridged all over.
    if usual > _INKED or usual < 0.21 * boldest:
        return Kind.IMPRESSION
    # Ink on pink paper frays the outline of what is red. A finger as bold as that has a clean one.
    if usual > _INKED / 2 and _length(mask) > _FRAYED * _length(cv2.medianBlur(mask, 11)):
        return Kind.IMPRESSION
    # A finger is round, so even its red varies with the light. Red ink leaves the paper's red as it is.
    shading = float(np.log(colours[inside][:, 0] + np.float32(_FLARE)).std())
    around = cv2.dilate(mask, np.ones((15, 15), np.uint8)) > cv2.dilate(mask, np.ones((5, 5), np.uint8))
    if shading < _FLAT:
        return Kind.IMPRESSION
    if around.sum() < 50:
        return Kind.UNSURE if 0.01 < usual < 0.045 else None
    red, green, blue = np.log(
        (np.median(colours[around], 0) + _FLARE) / (np.median(colours[inside], 0) + _FLARE)
    )
    if min(red, green, blue) < -0.1:
        # No ink is lighter than its paper. But tinted paper is lighter than the red ink around it.
        return Kind.SKIN if red - green < 0.2 or red < -0.6 else None
    if enters and silhouette.tips and _darkens_to_rim(colours, mask):
        return Kind.SKIN
    # Much of the darkness of ink comes and goes from one ridge to the next, and little of that of skin.
    likeness = shading * green / max(usual, 1e-3)
    if enters and likeness > (_LIKE_SKIN if silhouette.tips else _VERY_LIKE_SKIN):
        return Kind.SKIN
    return Kind.UNSURE if likeness > _LIKE_SKIN or (enters and usual < 0.015) else Kind.IMPRESSION


def _darkens_to_rim(colours: np.ndarray, mask: np.ndarray) -> bool:
    """Whether a shape is darker at its outline, as a finger is where it turns away. A print fades there."""
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    rim, middle = (depth > 1.5) & (depth < 5), depth > 9
    if not (rim.any() and middle.any()):
        return False
    return bool(np.median(colours[rim][:, 0]) + _FLARE < _RIM * (np.median(colours[middle][:, 0]) + _FLARE))


def _length(mask: np.ndarray) -> int:
    """About the length of a mask's outline, without the picture's edge."""
    return cv2.countNonZero(cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)))


def _enters(mask: np.ndarray) -> bool:
    """Whether a shape comes in from the picture's edge, as a finger must and a print need not."""
    return bool(mask[[0, -1]].sum() + mask[:, [0, -1]].sum() > 0.6 * np.sqrt(mask.sum()))


def _texture(image: Print, shape: tuple[int, ...]) -> np.ndarray:
    """The contrast of all that is as fine as ridges, but not of lone edges, at the size of a thumbnail."""
    level = max(0, int(log2(max(image.shape) / 1200)))
    light = cv2.log(image.halved(level) + np.float32(_FLARE))
    wave = cv2.absdiff(cv2.blur(light, (2, 2)), cv2.blur(light, (15, 15)))
    small = cv2.resize(wave, shape[::-1], interpolation=cv2.INTER_AREA)
    return cv2.erode(cv2.blur(small, (5, 5)), np.ones((9, 9), np.uint8))


def _ridge_level(image: Print) -> np.ndarray:
    return image.halved(1 if max(image.shape) > 300 else 0)


def _contrast(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell of eight pixels a side: the contrast of the ridges around it, and its brightness."""
    rows, columns = (side // 8 for side in grey.shape)
    grey = grey[: 8 * rows, : 8 * columns]
    mean = cv2.blur(grey, (7, 7))
    wave = halved(cv2.absdiff(grey, mean).astype(np.float32), 3)
    brightness = mean[4::8, 4::8] + np.float32(_FLARE)
    return cv2.erode(wave, np.ones((3, 3), np.uint8)) / brightness, brightness


def _ranked(values: np.ndarray, rank: int) -> float:
    return float(np.partition(values, rank)[rank])
