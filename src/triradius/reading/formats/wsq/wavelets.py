"""WSQ's tree of subbands, and the inverse wavelet transform that joins them.

A split makes four quarters: top left, top right, bottom left, bottom right. The low band is on the left and
at the top, but a quarter on the right or at the bottom holds its frequencies in reverse, so its own split is
reversed along that axis.
"""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

#: A subband's number, or four trees.
Tree: TypeAlias = "int | tuple[Tree, ...]"
#: A subband's coefficients, or only its rows and columns if they are all zero.
Band: TypeAlias = np.ndarray | tuple[int, int]

#: Five splits must leave the filters something to work on.
MIN_SIDE = 33
#: In a level's tree, this stands for the whole of the next level.
COARSER = -1
#: The outputs of one small matrix product.
_TILE = 16


def _fours(start: int, stop: int) -> tuple[Tree, ...]:
    return tuple(tuple(range(first, first + 4)) for first in range(start, stop, 4))


#: The image, its low quarter and its low sixteenth: each one's tree, and the subbands that it adds.
LEVELS: tuple[tuple[Tree, range], ...] = (
    ((COARSER, *_fours(52, 64)), range(52, 64)),
    ((COARSER, _fours(19, 35), _fours(35, 51), 51), range(19, 52)),
    ((((0, 1, 2, 3), 4, 5, 6), *_fours(7, 19)), range(19)),
)


class Filters(NamedTuple):
    """The taps that join a low and a high band. Both filters are of odd length, or both of even."""

    low: tuple[float, ...]
    high: tuple[float, ...]


@lru_cache(maxsize=16)
def subband_shapes(shape: tuple[int, int]) -> list[tuple[int, int]]:
    """The rows and columns of each subband. Of an odd length, the low band gets the larger half."""
    shapes = {COARSER: shape}

    def split(tree: Tree, rows: int, columns: int, place: int) -> None:
        if isinstance(tree, int):
            shapes[tree] = rows, columns
            return
        top, left = (rows + (place < 2)) // 2, (columns + (place % 2 == 0)) // 2
        for quarter, branch in enumerate(tree):
            split(
                branch, rows - top if quarter >= 2 else top, columns - left if quarter % 2 else left, quarter
            )

    for tree, _ in LEVELS:
        split(tree, *shapes[COARSER], 0)
    return [shapes[number] for number in range(len(shapes) - 1)]


def synthesise(tree: Tree, bands: dict[int, Band], filters: Filters) -> np.ndarray:
    """Join the subbands of a tree. Each is taken out of `bands`, to free its memory early."""
    image = _join(tree, bands, filters, 0)
    return np.zeros(image, np.float32) if isinstance(image, tuple) else image


def as_block_means(low: np.ndarray, filters: Filters, times: int) -> np.ndarray:
    """From the low band after so many splits, the means of blocks of 2**times a side in its image."""
    kernel = _block_kernel(filters, times)
    return cv2.sepFilter2D(low, -1, kernel, kernel)


def _join(tree: Tree, bands: dict[int, Band], filters: Filters, place: int) -> Band:
    if isinstance(tree, int):
        return bands.pop(tree)
    quarters = [_join(branch, bands, filters, quarter) for quarter, branch in enumerate(tree)]
    (top, left), (bottom, right) = (q if isinstance(q, tuple) else q.shape for q in quarters[::3])
    rows, columns = top + bottom, left + right
    if all(isinstance(quarter, tuple) for quarter in quarters):
        return rows, columns
    # Each pass takes low and high rows in turn, and gives its result transposed, ready for the next.
    mixed, inner = _with_margins(rows, columns, filters)
    for quarter in range(4):
        if not isinstance(band := quarters.pop(0), tuple):
            inner[(quarter ^ place) // 2 :: 2, slice(left, None) if quarter % 2 else slice(left)] = band
    across = _filter(mixed, rows, filters)
    del band, mixed, inner
    mixed, inner = _with_margins(columns, rows, filters)
    inner[place % 2 :: 2], inner[1 - place % 2 :: 2] = across[:left], across[left:]
    del across
    return _filter(mixed, columns, filters)


def _with_margins(rows: int, columns: int, filters: Filters) -> tuple[np.ndarray, np.ndarray]:
    """Zeros with spare rows for `_filter` to reach into, and the view of them without."""
    margin = _margin(filters)
    array = np.zeros((-(-rows // _TILE) * _TILE + 2 * margin, columns), np.float32)
    return array, array[margin : margin + rows]


def _filter(mixed: np.ndarray, rows: int, filters: Filters) -> np.ndarray:
    """Filter down the columns, as one stack of small matrix products, and transpose."""
    matrices = _matrices(rows, filters)
    tiles, reach, _ = matrices.shape
    columns, (row_step, step) = mixed.shape[1], mixed.strides
    windows = np.ndarray((tiles, columns, reach), np.float32, mixed, 0, (_TILE * row_step, step, row_step))
    result = np.empty((columns, tiles, _TILE), np.float32)
    np.matmul(windows, matrices, out=result.swapaxes(0, 1))
    return result.reshape(columns, -1)[:, :rows]


def _margin(filters: Filters) -> int:
    return max(len(filters.low), len(filters.high)) // 2


@lru_cache(maxsize=1024)
def _matrices(length: int, filters: Filters) -> np.ndarray:
    """For each tile of outputs, the weights (inputs, outputs) of the low and high inputs around it.

    The signal is taken to be mirrored at its ends: about the end samples for filters of odd length, and just
    beyond them for even ones, whose high band then changes its sign.
    """
    margin, even = _margin(filters), 1 - len(filters.low) % 2
    matrices = np.zeros((-(-length // _TILE), _TILE + 2 * margin, _TILE), np.float32)
    for high, taps in enumerate(filters):
        # Places are in half samples, from the axis at the start. Even filters centre between two samples.
        outputs, which = np.indices((length, len(taps))).reshape(2, -1)
        centres = 2 * outputs + even - (2 * which - len(taps) + 1)
        met = centres % 4 == (2 if even or high else 0)
        outputs, weights, centres = outputs[met], np.array(taps)[which[met]], centres[met]
        far_axis = 2 * (length - 1 + even)
        from_far = centres % (2 * far_axis) - far_axis
        inputs = (far_axis - np.abs(from_far)) // 2 - (even and not high)
        if even and high:
            weights *= -np.sign(from_far)
        tiles, kept = outputs // _TILE, inputs < length
        places = tiles, inputs + margin - tiles * _TILE, outputs % _TILE
        np.add.at(matrices, tuple(axis[kept] for axis in places), weights[kept])
    return matrices


@lru_cache(maxsize=16)
def _block_kernel(filters: Filters, times: int) -> np.ndarray:
    """Found by passing one low coefficient through the joins, and taking block means of the result."""
    reach, wave = _margin(filters) // 2 + 1, np.zeros(4 * _margin(filters) + 5)
    middle = len(wave) // 2
    wave[middle] = 1
    for _ in range(times):
        spread = np.column_stack([wave, np.zeros_like(wave)]).ravel()
        wave = np.convolve(spread, filters.low)[(len(filters.low) - 1) // 2 :][: len(spread)]
    return wave.reshape(-1, 2**times).mean(1)[middle - reach : middle + reach + 1][::-1].astype(np.float32)
