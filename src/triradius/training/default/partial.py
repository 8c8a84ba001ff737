"""Calibrating on partial copies of held-out prints, which show how far a partial view can be trusted."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from triradius.decision.calibration import Calibration, PartialViews, fit_calibration, scores_of
from triradius.decision.conformal import DEFAULT_ERROR_RATE, prints_needed
from triradius.training.recipe import HeldOut

#: The locator's log odds that part a clear view from a partial one, and that from a glimpse.
_GRADES = (6.0, 2.5)
#: Below this it may well have taken something else for the centre, so no class is ruled out.
_LOST = 0.5
#: Among ordinary fingers arches are a tenth as common as in a balanced set. The factor is milder than that,
#: since many a loop that looks tented has that as its second class.
_ARCH_ODDS = 0.4
#: See these fields of `Calibration`.
_WHORL_DOUBT, _LEAST_ALONE = 0.04, 0.8
#: Changes pixels, given how many of them span an inch.
_Change = Callable[[np.ndarray, float, np.random.Generator], np.ndarray]


def calibrate_by_view(prints: HeldOut, copies: HeldOut, classes: tuple[str, ...]) -> Calibration:
    """A temperature from the whole prints, and scores for each grade of view from them and their copies.

    With too few views of some grade, all are scored together.
    """
    whole = replace(
        fit_calibration(prints.logits, prints.truths, classes, _ARCH_ODDS),
        whorl_doubt=_WHORL_DOUBT,
        least_alone=_LEAST_ALONE,
    )
    probabilities = whole.probabilities(np.concatenate([prints.logits, copies.logits]))
    truths = [*prints.truths, *copies.truths]
    grades = np.digitize(np.concatenate([prints.in_view, copies.in_view]), _GRADES)
    places = [np.flatnonzero(grades == grade) for grade in range(len(_GRADES) + 1)]
    if min(map(len, places)) < prints_needed(DEFAULT_ERROR_RATE) * len(classes):
        return whole
    clear, *poorer = (scores_of(probabilities[own], [truths[i] for i in own], classes) for own in places)
    lost = PartialViews(_LOST, scores_of(probabilities[:0], [], classes))
    return replace(whole, scores=clear, partial=(*map(PartialViews, _GRADES, poorer), lost))


def partial_copy(pixels: np.ndarray, ppi: float, rng: np.random.Generator) -> np.ndarray:
    """A print cut on one side, seen through a window or an oval, scarred, blotted or squeezed."""
    return np.ascontiguousarray(_CHANGES[rng.integers(len(_CHANGES))](pixels, ppi, rng))


def _near_middle(pixels: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
    return np.array(pixels.shape[::-1]) / 2 + rng.normal(0, spread, 2)


def _sliced(pixels: np.ndarray, ppi: float, rng: np.random.Generator) -> np.ndarray:
    quarters = int(rng.integers(4))
    turned = np.rot90(pixels, quarters)
    return np.rot90(turned[: max(1, round(len(turned) / 2 + ppi * rng.uniform(-0.18, 0.15)))], -quarters)


def _windowed(pixels: np.ndarray, ppi: float, rng: np.random.Generator) -> np.ndarray:
    size = np.minimum(ppi * rng.uniform(0.3, 0.62) * rng.uniform(0.9, 1.1, 2), pixels.shape[::-1])
    corner = (_near_middle(pixels, 0.11 * ppi, rng) - size / 2).clip(0, pixels.shape[::-1] - size)
    (left, top), (width, height) = corner.astype(int), size.astype(int)
    return pixels[top : top + height, left : left + width]


def _plain(pixels: np.ndarray, ppi: float, rng: np.random.Generator) -> np.ndarray:
    middle = _near_middle(pixels, 0.08 * ppi, rng) - (0, 0.08 * ppi)
    size = ppi * rng.uniform(0.4, 0.7), ppi * rng.uniform(0.55, 0.95)
    inside = cv2.ellipse(np.zeros_like(pixels), (middle.tolist(), size, rng.normal(0, 10)), 1, cv2.FILLED)
    return np.where(inside, pixels, np.uint8(np.percentile(pixels, 85)))


def _scarred(pixels: np.ndarray, ppi: float, rng: np.random.Generator) -> np.ndarray:
    middle, angle = _near_middle(pixels, 0.06 * ppi, rng), rng.uniform(0, np.pi)
    length, width = rng.choice(
        [(rng.uniform(0.15, 0.5), rng.uniform(0.015, 0.07)), (0, rng.uniform(0.1, 0.3))]
    )
    half = ppi * length * np.array([np.cos(angle), np.sin(angle)])
    start, end = np.array([middle - half, middle + half], int).tolist()
    grey = int(np.percentile(pixels, rng.choice([2, 50, 98])))
    return cv2.line(pixels.copy(), start, end, grey, max(1, round(ppi * width)))


def _squeezed(pixels: np.ndarray, _: float, rng: np.random.Generator) -> np.ndarray:
    across, down = rng.permutation([1, rng.uniform(0.6, 0.85)])
    return cv2.resize(pixels, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)


_CHANGES: tuple[_Change, ...] = (*[_sliced] * 3, *[_windowed] * 3, _plain, _scarred, _scarred, _squeezed)
