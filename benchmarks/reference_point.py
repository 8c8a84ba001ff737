"""How well the reference point aligns two impressions of a finger, without a model or a class.

TRIRADIUS_DATA=... python benchmarks/reference_point.py
"""

import os
from collections import defaultdict
from math import degrees, dist
from pathlib import Path

import cv2
import numpy as np

from triradius.datasets import load_dataset, read_sample
from triradius.ridges.flow import ridge_flow, smooth, unit
from triradius.ridges.reference import reference_point

WITHIN = 16


def aligned(flow, reference):
    """The flow, upright, on 49×49 cells around the reference point."""
    centre = flow.field.to_cells(np.array([reference.x, reference.y]))
    matrix = cv2.getRotationMatrix2D(tuple(centre), degrees(reference.angle), 1)
    matrix[:, 2] += 24 - centre
    directions = unit(smooth(flow.fine, 1)) * flow.foreground * np.exp(-2j * reference.angle)
    return cv2.warpAffine(np.dstack([directions.real, directions.imag]).astype(np.float32), matrix, (49, 49))


def shift(first, second):
    """The pixels that still bring two aligned flows together best."""
    match = cv2.matchTemplate(first, second[10:-10, 10:-10], cv2.TM_SQDIFF_NORMED)
    return 8 * dist(cv2.minMaxLoc(match)[2], (10, 10))


if __name__ == "__main__":
    fingers, upright = defaultdict(list), []
    for sample in load_dataset(Path(os.environ["TRIRADIUS_DATA"]) / "sd4-rolled"):
        flow = ridge_flow(read_sample(sample).pixels, 500)
        reference = reference_point(flow)
        fingers[sample.finger_id].append(aligned(flow, reference))
        upright.append(abs(reference.angle) < np.radians(45))
    shifts = np.array([shift(*pair) for pair in fingers.values() if len(pair) == 2])
    print(f"shift at most {WITHIN} px for {np.mean(shifts <= WITHIN):.1%} of {len(shifts)} fingers")
    print(f"upright within 45°: {np.mean(upright):.1%} of {len(upright)} prints")
