"""Where in an image the print lies."""

import cv2
import numpy as np

_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
_CLEAR = 0.22
#: The grain of paper can be as orderly as ridges, but has less than this share of the print's contrast.
_FAINT = 0.2


def find_ridged(clarity: np.ndarray, contrast: np.ndarray) -> np.ndarray:
    """Which cells show ridges, given how clear a direction (0 to 1) and how much contrast each has.

    Card lines and writing are too thin to count.
    """
    clear = clarity > _CLEAR
    if not clear.any():
        return clear
    bold = contrast > _FAINT * np.average(contrast[clear], weights=contrast[clear] + 1e-6)
    return cv2.morphologyEx((clear & bold).astype(np.uint8), cv2.MORPH_OPEN, _DISC).astype(bool)


def find_foreground(ridged: np.ndarray) -> np.ndarray:
    """The cells of the largest print. A fingertip is convex, so smudges inside it belong to it."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(ridged.astype(np.uint8), _DISC))
    mask = np.zeros(ridged.shape, np.uint8)
    if count > 1:
        largest = ridged & (labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
        cv2.fillConvexPoly(mask, cv2.convexHull(cv2.findNonZero(largest.astype(np.uint8))), 1)
    return mask.astype(bool)


def find_covered(ridged: np.ndarray) -> np.ndarray:
    """The ridged cells with their small gaps filled, such as a core leaves. A punch hole stays open."""
    padded = np.pad(ridged, 4).astype(np.uint8)
    return cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))[4:-4, 4:-4].astype(bool)
