"""The embedding: a short vector that two impressions of one finger share.

The direction, frequency and minutiae of the ridges are sampled on a grid that is laid on the pattern's
centre, turned with the print and sized by its ridges. A learned matrix keeps the combinations that differ
between fingers and not between impressions. Stored indexes depend on every number here: a change needs a new
`_VERSION`, with the old one still computed as it is now.
"""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import cv2
import numpy as np

from triradius.errors import ModelError
from triradius.ridges.scale import Scale
from triradius.ridges.waves import (
    DIRECTION,
    FREQUENCY,
    MINUTIAE,
    SEEN,
    STRENGTH,
    WAVE_CELL,
    blurred,
    ridge_waves,
)

#: The numbers in an embedding. The first ones tell fingers apart best.
LENGTH = 192
#: The channels of a view: cos 2θ and sin 2θ, frequency, minutiae across and down; then how well it is seen.
MEASURES = 5

_VERSION = 1
#: The grid is a disc of this radius, in cells, whose middle lies this far below the pattern's centre.
_RADIUS, _BELOW, _PITCH = 27, 3, 3
_SQUARE = np.arange(-22.5, 23, _PITCH) + 1j * np.arange(-21, 28, _PITCH)[:, None]
#: The points of a view, as x + iy in cells from the centre of an upright pattern.
GRID = _SQUARE[np.abs(_SQUARE - 1j * _BELOW) < _RADIUS].astype(np.complex64)
#: The ridges within about this many cells of the centre set the grid's size.
_SIZING_REACH = 11
#: The spread of each measure, over its worth.
_SPREADS = np.array([0.3, 0.3, 0.054, 0.014, 0.014], np.float32)[:, None]
#: A nudge moves the grid (across and down, in cells), turns it (in radians) and enlarges it (as a log).
NO_NUDGE = np.zeros((1, 4))

_STORED = np.dtype(
    [
        ("version", "<u4"),
        ("typical", "<f4", (MEASURES, len(GRID))),
        ("steps", "<f4", LENGTH),
        ("weights", "i1", (MEASURES * len(GRID), LENGTH)),
    ]
)


@dataclass(frozen=True, slots=True, eq=False)
class Pattern:
    """The smoothed `ridge_waves` around a print's centre, ready to be viewed."""

    flow: np.ndarray
    minutiae: np.ndarray
    #: The centre in those cells, the print's angle, and the log of its ridges' frequency there.
    centre: complex
    angle: float
    frequency: float

    def views(self, nudges: np.ndarray = NO_NUDGE) -> np.ndarray:
        """(nudges, MEASURES + 1, points): the ridges at each point of `GRID`, in the grid's own axes."""
        across, down, turn, zoom = nudges.T[..., None]
        upright = np.exp(1j * self.angle - self.frequency)
        origin = (self.centre + upright * (across + 1j * down)).astype(np.complex64)
        points = origin + (upright * np.exp(zoom + 1j * turn)).astype(np.complex64) * GRID
        places = points[..., None].view(np.float32)
        flow, minutiae = (cv2.remap(a, places, None, cv2.INTER_LINEAR) for a in (self.flow, self.minutiae))
        back = np.exp(-1j * (self.angle + turn)).astype(np.complex64)
        strength, seen = flow[..., STRENGTH] + 0.02, minutiae[..., -1]
        direction = flow[..., DIRECTION].view(np.complex64)[..., 0] * (back * back) / strength
        frequency = flow[..., FREQUENCY] / strength + (zoom - self.frequency).astype(np.float32)
        opening = minutiae[..., :2].view(np.complex64)[..., 0] * back / (seen + 0.1)
        return np.stack([direction.real, direction.imag, frequency, opening.real, opening.imag, seen], 1)


def find_pattern(working: np.ndarray, scale: Scale, x: float, y: float, angle: float) -> Pattern:
    """The pattern of a print's `working_image` at its `ridge_ppi`. Its centre is at (x, y) in cells."""
    # A few patches can misjudge the ridges' spacing, and a tag the finger's size: filter half way between.
    zoom = sqrt(scale.ridge_ppi / scale.ppi)
    centre = (complex(x, y) + 0.5 + 0.5j) * WAVE_CELL
    middle = centre + _BELOW * WAVE_CELL * 1j * complex(np.exp(1j * angle)) / zoom
    rows, columns = (
        _span(at, (_RADIUS + 0.9) * WAVE_CELL / zoom, end)
        for at, end in zip((middle.imag, middle.real), working.shape, strict=True)
    )
    waves = ridge_waves(
        cv2.resize(working[rows, columns], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    )
    centre = (centre - complex(columns.start, rows.start)) * zoom / WAVE_CELL - 0.5 - 0.5j
    down, across = (
        np.exp(-np.square((np.arange(length) - at) / _SIZING_REACH) / 2)
        for at, length in zip((centre.imag, centre.real), waves.shape, strict=False)
    )
    frequency, strength = (down @ waves[..., channel] @ across for channel in (FREQUENCY, STRENGTH))
    return Pattern(
        blurred(waves[..., : STRENGTH + 1], 1.3),
        blurred(waves[..., MINUTIAE.start : SEEN + 1], 1.6),
        centre,
        angle,
        float(frequency / (strength + 1e-6)),
    )


def _span(middle: float, reach: float, end: int) -> slice:
    """As much of an axis around `middle` as it has, and never nothing."""
    length = min(int(2 * reach), end)
    start = min(max(round(middle - reach), 0), end - length)
    return slice(start, start + length)


def departures(views: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """(views, numbers): how each view differs from a typical finger's. What is out of sight does not."""
    return ((views[:, :MEASURES] - typical) / _SPREADS * views[:, MEASURES:]).reshape(len(views), -1)


class Embedder:
    """The learned part of the embedding, from the bytes that a model file keeps of it."""

    def __init__(self, data: bytes) -> None:
        if int.from_bytes(data[:4], "little") != _VERSION or len(data) != _STORED.itemsize:
            raise ModelError("The model's embedding is damaged or from a newer release; upgrade Triradius.")
        self.data = data
        self._stored = np.frombuffer(data, _STORED)[0]

    @classmethod
    def of(cls, typical: np.ndarray, matrix: np.ndarray) -> "Embedder":
        """From the mean of each measure at each point, and the matrix that takes departures to embeddings."""
        steps = np.abs(matrix).max(0) / 127 + 1e-12
        return cls(np.array((_VERSION, typical, steps, np.rint(matrix / steps)), _STORED).tobytes())

    def embed(self, pattern: Pattern, nudges: np.ndarray = NO_NUDGE) -> np.ndarray:
        """(nudges, LENGTH) float32, each of length 1."""
        vectors = departures(pattern.views(nudges), self._stored["typical"]) @ self._matrix
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)

    @cached_property
    def _matrix(self) -> np.ndarray:
        return self._stored["weights"] * self._stored["steps"]
