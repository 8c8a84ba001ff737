"""Cores, deltas and the reference point, found without a model or a class.

python benchmarks/singular_points.py    (the part on SD4 needs TRIRADIUS_DATA)
"""

import os
from collections import defaultdict
from math import degrees, dist
from pathlib import Path

import cv2
import numpy as np

from triradius.datasets import load_dataset, read_sample
from triradius.patterns import ARCH, LEFT_LOOP, PATTERNS, RIGHT_LOOP, TENTED_ARCH, WHORL
from triradius.ridges.flow import ridge_flow, smooth, unit
from triradius.ridges.singular import find_landmarks
from triradius.synthesis import synthesize

SYNTHETIC, WITHIN = 250, 16


def against_synthetic_truth():
    rng = np.random.default_rng(2027)
    prints = [synthesize(PATTERNS[n % 5], rng) for n in range(SYNTHETIC)]
    print(f"{SYNTHETIC} synthetic prints; distances in pixels at 500 ppi")
    for ppi, turned in (500, False), (500, True), (200, True), (1000, True):
        errors, false, upright = [], 0, 0
        for made in prints:
            angle, scale = rng.uniform(-np.pi, np.pi) * turned, ppi / 500
            matrix = cv2.getRotationMatrix2D((255.5, 255.5), -degrees(angle), 1)
            matrix[:, 2] += 64
            pixels = cv2.warpAffine(
                made.pixels, matrix, (640, 640), flags=cv2.INTER_CUBIC, borderValue=int(made.pixels.max())
            )
            pixels = cv2.resize(
                pixels,
                None,
                fx=scale,
                fy=scale,
                interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC,
            )
            found = find_landmarks(ridge_flow(pixels, ppi))
            for truths, points in (made.cores, found.cores), (made.deltas, found.deltas):
                truths = [matrix @ (*truth, 1) for truth in truths]
                places = [((p.x + 0.5) / scale - 0.5, (p.y + 0.5) / scale - 0.5) for p in points]
                errors += matched_distances(truths, places)
                false += len(places) - sum(d <= WITHIN for d in matched_distances(truths, places))
            upright += np.cos(found.reference.angle - angle - made.angle) > np.cos(np.radians(20))
        print(
            f"  {ppi:4} ppi, {'any rotation' if turned else 'as made':12}: "
            f"{np.mean(np.array(errors) <= WITHIN):.1%} of {len(errors)} points within {WITHIN}, "
            f"median {np.median(errors):.1f}, {false} false; upright within 20°: {upright / SYNTHETIC:.1%}"
        )


def matched_distances(truths, places):
    """For each of up to two true points, the distance to a found point of its own."""
    padded = [*places, (np.inf, np.inf), (np.inf, np.inf)][:2]
    pairings = ([dist(t, p) for t, p in zip(truths, order, strict=False)] for order in (padded, padded[::-1]))
    return min(pairings, key=lambda distances: sum(min(d, 999) for d in distances))


def fits(found, label):
    """Whether the number of points, and a loop's side, are those of the class."""
    pairs = {ARCH: 0, WHORL: 2}.get(label, 1)
    numbers = len(found.cores), len(found.deltas)
    if label == TENTED_ARCH and numbers == (0, 0):
        return True
    if numbers != (pairs, pairs):
        return False
    if label not in (LEFT_LOOP, RIGHT_LOOP):
        return True
    [core], [delta] = found.cores, found.deltas
    side = np.sin(np.arctan2(delta.y - core.y, delta.x - core.x) - core.angle)
    return bool(side < 0) == (label == LEFT_LOOP)


def aligned(flow, reference):
    """The flow, upright, on 49×49 cells around the reference point."""
    centre = flow.field.to_cells(np.array([reference.x, reference.y]))
    matrix = cv2.getRotationMatrix2D(tuple(centre), degrees(reference.angle), 1)
    matrix[:, 2] += 24 - centre
    directions = unit(smooth(flow.fine, 1)) * flow.foreground * np.exp(-2j * reference.angle)
    return cv2.warpAffine(np.dstack([directions.real, directions.imag]).astype(np.float32), matrix, (49, 49))


def on_sd4(folder):
    fit, fingers, upright = defaultdict(list), defaultdict(list), []
    for sample in load_dataset(folder):
        flow = ridge_flow(read_sample(sample).pixels, 500)
        found = find_landmarks(flow)
        fit[sample.label].append(fits(found, sample.label))
        fingers[sample.label, sample.finger_id].append(aligned(flow, found.reference))
        upright.append(abs(found.reference.angle) < np.radians(45))
    shifts = defaultdict(list)
    for (label, _), impressions in fingers.items():
        if len(impressions) == 2:
            match = cv2.matchTemplate(impressions[0], impressions[1][10:-10, 10:-10], cv2.TM_SQDIFF_NORMED)
            shifts[label].append(8 * dist(cv2.minMaxLoc(match)[2], (10, 10)))
    print("sd4-rolled; the shift is what still brings two impressions' flows together best after aligning")
    for name, labels in *((label, [label]) for label in PATTERNS), ("all", PATTERNS):
        fitting, shift = (np.concatenate([table[label] for label in labels]) for table in (fit, shifts))
        print(
            f"  {name:11}: points fit {fitting.mean():.1%} of {len(fitting)}; "
            f"shift at most {WITHIN} px for {np.mean(shift <= WITHIN):.1%} of {len(shift)} fingers"
        )
    print(f"  upright within 45°: {np.mean(upright):.1%}")


if __name__ == "__main__":
    against_synthetic_truth()
    if data := os.environ.get("TRIRADIUS_DATA"):
        on_sd4(Path(data) / "sd4-rolled")
