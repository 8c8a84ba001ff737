"""Finding cores and deltas. Distances here are in the flow's cells.

A small network, trained by `triradius.training.points`, reads the flow and gives three maps: how like a
core each cell is, how like a delta, and how like a core with a twin close by, as in a round whorl.
"""

from cmath import rect
from functools import cache
from math import pi
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from triradius.marks.clues import clues
from triradius.ridges.flow import RidgeFlow, smooth
from triradius.ridges.foreground import find_covered
from triradius.ridges.winding import CORE, find_windings

#: A place and its strength.
Peak = tuple[complex, float]

#: The strength that a core and a delta need when the class expects them, and any point when it does not.
_FAINT_CORE, _FAINT_DELTA, _PLAIN = 0.08, 0.2, 0.35
#: By an edge or a hole, a point needs up to this much more: the network guesses there at what lies beyond.
_CORE_BY_EDGE, _DELTA_BY_EDGE = 0.2, 0.48
#: The strength that a third core needs without a third delta.
_THIRD_CORE = 0.55
#: The share of a core's strength that the map of twins must have there, likewise.
_FAINT_TWIN, _PLAIN_TWIN = 0.15, 0.6
#: Twins lie within this distance of each other, and all points within the second of the strongest core.
_TWINS, _REACH = 4.0, 42
_MOST = 3
_AROUND = np.arange(-1, 2)[:, None] * 1j + np.arange(-1, 2)


def find_points(
    working: np.ndarray, flow: RidgeFlow, angle: float, pairs: int
) -> tuple[list[Peak], list[Peak]]:
    """The cores and the deltas of a print at `WORKING_PPI`, turned by `angle`, in the print's own pixels.

    Its class has `pairs` of a core and a delta. That admits fainter points, but never hides a plain one.
    """
    if not flow.foreground.any():
        return [], []
    core_map, delta_map, twin_map = _maps(working, flow, round(angle / (pi / 2)))
    near_print = cv2.dilate(flow.foreground.astype(np.uint8), np.ones((3, 3), np.uint8))
    covered = find_covered(flow.ridged & flow.foreground).astype(np.float32)
    support = cv2.GaussianBlur(covered, (0, 0), 2, borderType=cv2.BORDER_CONSTANT)
    bare = np.where(near_print, 1 - support, np.inf)
    cores = _peaks(core_map, _FAINT_CORE + _CORE_BY_EDGE * bare)
    if cores:
        cores = [core for core in cores if abs(core[0] - cores[0][0]) < _REACH]
    cores = _admitted(_with_twins(cores, twin_map / (core_map + 1e-6), flow, pairs), pairs)
    # The delta of a tiny pocket is as faint as its cores.
    pocket = cv2.dilate(twin_map, np.ones((7, 7), np.uint8)) > (_FAINT_CORE if len(cores) > 1 else 1)
    deltas = _peaks(delta_map, np.where(pocket, _FAINT_CORE, _FAINT_DELTA) + _DELTA_BY_EDGE * bare)
    deltas = _admitted(_around(cores, deltas, rect(1, angle)), max(pairs, min(len(cores), 2)))
    # Each core has its delta, though either may be out of view.
    if len(cores) == 3 and len(deltas) < 3 and cores[2][1] < _THIRD_CORE:
        del cores[2]
    del deltas[_MOST if len(cores) > 1 else max(pairs, 1) :]

    def in_pixels(peaks: list[Peak]) -> list[Peak]:
        return [
            ((place + 0.5 + 0.5j) * flow.field.step - (0.5 + 0.5j), strength) for place, strength in peaks
        ]

    return in_pixels(cores), in_pixels(deltas)


@cache
def _network() -> Any:
    from triradius.runtime import open_session

    return open_session(Path(__file__).with_name("points.onnx").read_bytes())


def _maps(working: np.ndarray, flow: RidgeFlow, quarters: int) -> np.ndarray:
    """The network's three maps. It knows only prints within an eighth of a turn of upright."""
    seen = clues(working, flow, quarters)
    channels, rows, columns = seen.shape
    padded = np.zeros((1, channels, rows + -rows % 8, columns + -columns % 8), np.float32)
    padded[0, :, :rows, :columns] = seen
    maps = _network().run(None, {"features": padded})[0][0, :, :rows, :columns]
    return np.ascontiguousarray(np.rot90(maps, -quarters, (1, 2)))


def _peaks(strengths: np.ndarray, least: np.ndarray) -> list[Peak]:
    """A map's peaks above `least`, the strongest first, each placed between cells by its neighbours."""
    highest = (strengths == cv2.dilate(strengths, np.ones((3, 3), np.uint8))) & (strengths > least)
    padded, peaks = np.pad(strengths, 1), []
    for row, column in np.argwhere(highest).tolist():
        weights = padded[row : row + 3, column : column + 3] ** 2
        place = complex(column, row) + 1.2 * complex((weights * _AROUND).sum() / weights.sum())
        peaks.append((place, float(strengths[row, column])))
    return sorted(peaks, key=lambda peak: -peak[1])


def _with_twins(cores: list[Peak], twinned: np.ndarray, flow: RidgeFlow, pairs: int) -> list[Peak]:
    """The cores, with each peak that stands for two split in two."""
    wanted = sum(strength > _PLAIN for _, strength in cores) < pairs == 2
    found: list[Peak] = []
    for place, strength in cores:
        share = float(cv2.getRectSubPix(twinned, (1, 1), (place.real, place.imag))[0, 0])
        alone = sum(abs(place - other) < 1.5 * _TWINS for other, _ in cores) == 1
        if alone and share > (_FAINT_TWIN if wanted else _PLAIN_TWIN):
            first, second = _twins(place, flow)
            found += [(first, strength), (second, strength * min(share, 1))]
        else:
            found.append((place, strength))
    return sorted(found, key=lambda peak: -peak[1])


def _twins(middle: complex, flow: RidgeFlow) -> list[complex]:
    """The two places near `middle` that the flow winds around, or else two all but on it."""
    windings = find_windings(smooth(flow.fine, 0.5), flow.foreground)[CORE]
    near = [place for place in windings if abs(place - middle) < _TWINS]
    # Blurring pushes twins apart.
    half = 0.3 * (near[0] - near[1]) if len(near) == 2 else 0.25j
    return [middle + half, middle - half]


def _admitted(peaks: list[Peak], expected: int) -> list[Peak]:
    return [peak for rank, peak in enumerate(peaks[:_MOST]) if rank < expected or peak[1] > _PLAIN]


def _around(cores: list[Peak], deltas: list[Peak], upright: complex) -> list[Peak]:
    """The deltas that can belong with these cores: near them, not above them, and not another's echo."""
    if not cores:
        return deltas
    middle = sum(place for place, _ in cores) / len(cores)
    top = min((place for place, _ in cores), key=lambda place: (place / upright).imag)
    kept: list[Peak] = []
    for place, strength in deltas:
        offset = (place - top) / upright
        if abs(place - middle) > _REACH or offset.imag < -2 - 0.2 * abs(offset.real):
            continue
        bearings = (abs(np.angle((place - middle) * np.conj(other - middle))) for other, _ in kept)
        if all(abs(place - other) > _TWINS for other, _ in kept) and (
            strength > _PLAIN or all(bearing > 0.7 for bearing in bearings)
        ):
            kept.append((place, strength))
    return kept
