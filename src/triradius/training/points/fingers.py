"""Prints whose cores and deltas are known: synthetic ones, and real ones whose ridges leave no doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from triradius.datasets import load_dataset, read_sample
from triradius.errors import DataError
from triradius.patterns import ARCH, LEFT_LOOP, SUBTYPES, TENTED_ARCH, WHORL
from triradius.reading.prints import Unreadable
from triradius.ridges.flow import ridge_flow, smooth
from triradius.ridges.resampling import STANDARD_PPI, resample
from triradius.ridges.scale import find_scale
from triradius.ridges.winding import CORE, DELTA, find_windings, local_phase
from triradius.synthesis.flow import Flow, left_loop, random_flow
from triradius.synthesis.prints import print_of
from triradius.synthesis.whorls import pocket, whorl_flow

#: Fingers are kept at this resolution, a little over the one that they are shown at.
PPI = 300
#: Blurring moves a core out towards its recurves by about this many cells.
_CORE_DRIFT = 0.6
#: The people of MINEX whose prints are in the tests.
_TESTED = {"1", "9", "11", "23", "29"}


@dataclass(frozen=True, slots=True, eq=False)
class Finger:
    """A print at `PPI` and its points, as x + iy."""

    pixels: np.ndarray
    cores: np.ndarray
    deltas: np.ndarray
    #: 255 where a delta may lie unmarked: along the edge of a real print that lacks one.
    unsure: np.ndarray


def synthetic_fingers(count: int, rng: np.random.Generator) -> Iterator[Finger]:
    """Prints of every kind, with far more small loops and pockets than people have."""
    for _ in range(count):
        made = print_of(_any_flow(rng), "", rng)
        pixels = resample(made.pixels, STANDARD_PPI, PPI)
        cores, deltas = (
            (np.array([complex(*point) for point in points], complex) + 0.5 + 0.5j) * PPI / STANDARD_PPI
            - (0.5 + 0.5j)
            for points in (made.cores, made.deltas)
        )
        yield Finger(pixels, cores, deltas, np.zeros_like(pixels))


def real_fingers(data: Path) -> Iterator[Finger]:
    """Prints from SD4 and MINEX, of people whom no figure or test of the marks is measured on."""
    measured = {sample.person for sample in load_dataset(data / "sd4-rolled")}
    samples = [sample for sample in load_dataset(data / "sd4-small") if sample.person not in measured]
    samples += [s for s in load_dataset(data / "repeats" / "minex") if s.person not in _TESTED]
    for sample in samples:
        image = read_sample(sample)
        if isinstance(image, Unreadable):
            raise DataError(f"{sample.path}: {image.message}")
        ppi = find_scale(image.pixels, image.ppi).ridge_ppi
        if finger := _marked(resample(image.pixels, ppi, PPI), sample.label):
            yield finger


def _any_flow(rng: np.random.Generator) -> Flow:
    kind = rng.choice(7, p=[0.06, 0.07, 0.13, 0.14, 0.33, 0.17, 0.1])
    if kind < 3:
        return random_flow((ARCH, TENTED_ARCH, LEFT_LOOP)[kind], rng)
    if kind == 3:
        return replace(left_loop(rng, (18, 70)), rise=rng.uniform(1.2, 2.4), crest=rng.uniform(40, 100))
    if kind == 4:
        return whorl_flow(rng.choice(SUBTYPES, p=[0.35, 0.15, 0.3, 0.2]), rng)
    if kind == 5:
        return pocket(rng, (12, 36))
    # A second, small loop beside the first.
    loop = left_loop(rng, (120, 190))
    core = loop.cores[0] + rng.uniform(35, 100) * np.exp(1j * np.radians(rng.uniform(100, 190)))
    delta = core + rng.uniform(18, 55) * np.exp(1j * np.radians(rng.uniform(80, 170)))
    return replace(loop, cores=(*loop.cores, core), deltas=(delta, *loop.deltas))


def _marked(pixels: np.ndarray, label: str | None) -> Finger | None:
    """The print with the points that its flow winds around, if these are plain and suit its class."""
    flow = ridge_flow(pixels, PPI)
    inner = cv2.erode(flow.foreground.astype(np.uint8), np.ones((5, 5), np.uint8), borderValue=0)
    broad, fine = (find_windings(smooth(f, 0.8), inner > 0) for f in (flow.broad, flow.fine))
    cores, deltas = ([], []) if label == ARCH else (fine[CORE], fine[DELTA])
    if label != ARCH:
        pairs = 2 if label == WHORL else 1
        plain = all(len(broad[kind]) == len(fine[kind]) for kind in (CORE, DELTA))
        # A point leaves a small gap among the ridged cells, and a punch hole a large one.
        closed = cv2.morphologyEx(flow.ridged.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
        ridged = all(closed[round(place.imag), round(place.real)] for place in cores + deltas)
        if not (plain and ridged and len(deltas) <= len(cores) <= 2) or (label and len(cores) != pairs):
            return None
    points = [(core, CORE) for core in cores] + [(delta, DELTA) for delta in deltas]
    cores = [
        core + _CORE_DRIFT * np.exp(1j * local_phase(flow.fine, core, CORE, set(points) - {(core, CORE)}))
        for core in cores
    ]
    edge = cv2.dilate(flow.foreground.astype(np.uint8), np.ones((3, 3), np.uint8)) - inner
    edge *= np.uint8(255 * (len(deltas) < len(cores)))
    in_pixels = [
        (np.array(p, complex) + 0.5 + 0.5j) * flow.field.step - (0.5 + 0.5j) for p in (cores, deltas)
    ]
    return Finger(pixels, in_pixels[0], in_pixels[1], cv2.resize(edge, pixels.shape[::-1]))
