"""Screening for the sex models, which work in the sensor's own pixels.

Ridge spacing and size are their signal, so nothing is rescaled to suit them and a fingertip is a usable
print. In return, a model accepts only images like those that it was trained on.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from triradius.decision.refusals import Refusal
from triradius.reading.prints import Print
from triradius.ridges.orientation import ridge_field
from triradius.ridges.resampling import STANDARD_PPI
from triradius.ridges.spacing import TYPICAL_SPACING, ridge_spacing

#: The lowest and highest value that a model takes of each of `Fingertip.geometry`.
Accepts = Mapping[str, Sequence[float]]

#: Cut from every side, so that a frame such as SOCOFing's never reaches a model.
MARGIN = 4
_SMALLEST_SIDE = 48
#: An image with a shorter side than this may have ridges too fine to measure unless it is enlarged.
_COARSE_SIDE = 200
#: For each measure: the share of training prints at each end that count as strays, and the ratio by
#: which a print may lie beyond the rest.
_TOLERANCES = {"rows": (0.02, 1.15), "columns": (0.02, 1.15), "spacing": (0.02, 1.3)}
#: Ridges must be this clear in this many cells, and be less parallel than ruled lines.
_CLEAR, _FEWEST_CELLS, _RULED = 0.4, 100, 0.975


@dataclass(frozen=True, slots=True, eq=False)
class Fingertip:
    """A print without its margin. `geometry` holds its rows, columns and ridge spacing, in pixels."""

    pixels: np.ndarray
    geometry: dict[str, float]


def fingertip(image: Print, accepts: Accepts | None = None) -> Fingertip:
    """The print in an image; raises `Refusal` if there is none, or it is outside `accepts`."""
    if image.finger in (13, 14, 15):
        raise Refusal("several_fingers")
    if min(image.pixels.shape) < _SMALLEST_SIDE:
        raise Refusal("too_small")
    pixels = image.pixels[MARGIN:-MARGIN, MARGIN:-MARGIN]
    if pixels.min() == pixels.max():
        raise Refusal("blank")
    size: dict[str, float] = {"rows": pixels.shape[0], "columns": pixels.shape[1]}
    if not is_accepted(size, accepts):
        raise Refusal("unlike_training")
    geometry = size | {"spacing": _spacing(pixels)}
    if not is_accepted(geometry, accepts):
        raise Refusal("unlike_training")
    return Fingertip(pixels, geometry)


def is_accepted(geometry: Mapping[str, float], accepts: Accepts | None) -> bool:
    return accepts is None or all(accepts[name][0] <= x <= accepts[name][1] for name, x in geometry.items())


def fit_accepts(geometries: Sequence[Mapping[str, float]]) -> Accepts:
    """The ranges that a model of these training prints can answer for."""
    accepts = {}
    for name, (strays, ratio) in _TOLERANCES.items():
        low, high = np.quantile([own[name] for own in geometries], [strays, 1 - strays], method="nearest")
        accepts[name] = [round(float(low) / ratio, 2), round(float(high) * ratio, 2)]
    return accepts


def _spacing(pixels: np.ndarray) -> float:
    """The distance between ridges; raises `Refusal` unless they look like a finger's."""
    zoom = 1.5 if min(pixels.shape) < _COARSE_SIDE else 1.0
    pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    spacing = ridge_spacing(pixels, TYPICAL_SPACING / zoom**2)
    if spacing is None:
        raise Refusal("not_a_fingerprint")
    vectors = ridge_field(pixels, STANDARD_PPI * spacing / TYPICAL_SPACING).vectors
    vectors = np.stack([cv2.blur(part, (3, 3)) for part in vectors])
    clear = vectors[:, np.hypot(*vectors) > _CLEAR]
    if clear.shape[1] < _FEWEST_CELLS or np.hypot(*clear.sum(1)) > _RULED * np.hypot(*clear).sum():
        raise Refusal("not_a_fingerprint")
    return spacing / zoom
