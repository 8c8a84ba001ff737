"""Where in an image the print lies."""

import cv2
import numpy as np

_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


def find_foreground(clarity: np.ndarray) -> np.ndarray:
    """Which cells belong to the print, given how clear the ridges are in each, from 0 to 1.

    Card lines and writing are too thin to count. A fingertip is convex, so smudges inside it do count.
    """
    ridged = cv2.morphologyEx((clarity > 0.22).astype(np.uint8), cv2.MORPH_OPEN, _DISC)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(ridged, _DISC))
    mask = np.zeros_like(ridged)
    if count > 1:
        largest = ridged * (labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax())
        cv2.fillConvexPoly(mask, cv2.convexHull(cv2.findNonZero(largest)), 1)
    return mask.astype(bool)
