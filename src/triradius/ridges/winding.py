"""The places that a field of directions winds around. Places are complex: column + i row."""

from collections.abc import Iterable

import numpy as np

CORE, DELTA = 1, -1
_RING = np.arange(-6, 7)


def find_windings(directions: np.ndarray, inside: np.ndarray) -> dict[int, list[complex]]:
    """The `CORE` and `DELTA` places of a smooth field, by Poincaré index, among cells that are `inside`."""
    across = np.angle(directions[:, 1:] * directions[:, :-1].conj())
    down = np.angle(directions[1:] * directions[:-1].conj())
    index = np.rint((across[:-1] + down[:, 1:] - across[1:] - down[:, :-1]) / (2 * np.pi))
    index *= inside[:-1, :-1] & inside[1:, 1:] & inside[1:, :-1] & inside[:-1, 1:]
    return {
        kind: [_zero(directions, row, column) for row, column in np.argwhere(index == kind).tolist()]
        for kind in (CORE, DELTA)
    }


def local_phase(
    directions: np.ndarray, place: complex, kind: int, others: Iterable[tuple[complex, int]]
) -> float:
    """How the flow around a core or a delta is turned, allowing for the pull of the `others` and their kinds.

    A core's loop opens at this angle, and one of a delta's arms lies at a third of it.
    """
    rows, columns = round(place.imag) + _RING[:, None], round(place.real) + _RING
    height, width = directions.shape
    cells = columns + 1j * rows
    distance = np.abs(cells - place) / 3
    weights = (
        distance * np.exp(-(distance**2)) * (rows >= 0) * (rows < height) * (columns >= 0) * (columns < width)
    )
    turning = kind * np.angle(cells - place)
    for other, its_kind in others:
        turning = turning + its_kind * (np.angle(cells - other) - np.angle(place - other))
    return float(
        np.angle((weights * directions[rows % height, columns % width] * np.exp(-1j * turning)).sum())
    )


def _zero(directions: np.ndarray, row: int, column: int) -> complex:
    """Where the plane through a square of four cells crosses zero."""
    (a, b), (c, d) = directions[row : row + 2, column : column + 2].tolist()
    middle, across, down = (a + b + c + d) / 4, (b + d - a - c) / 2, (c + d - a - b) / 2
    area = (across.conjugate() * down).imag or 1.0
    x, y = (down.conjugate() * middle).imag / area, (middle.conjugate() * across).imag / area
    return complex(column + 0.5 + min(max(x, -0.5), 0.5), row + 0.5 + min(max(y, -0.5), 0.5))
