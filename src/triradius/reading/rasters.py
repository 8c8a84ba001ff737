"""A print's pixels, worked out only as far as they are asked for."""

from collections.abc import Callable

import cv2
import numpy as np

Colour = Callable[[], np.ndarray]


class Raster:
    """8-bit grey pixels, whole or halved, and the colours that they came from.

    A reader checks all of a file's data before it makes a raster, so asking for pixels never finds a fault.
    """

    #: Whether a halved image costs less than the whole one.
    halves_cheaply = False

    def __init__(self, shape: tuple[int, ...], colour: Colour | None = None) -> None:
        self.shape = shape[0], shape[1]
        self.has_colour = colour is not None
        self._colour: Colour | np.ndarray | None = colour
        self._levels: dict[int, np.ndarray] = {}

    def halved(self, times: int) -> np.ndarray:
        if times not in self._levels:
            self._levels[times] = self._compute(times)
        return self._levels[times]

    def colour(self) -> np.ndarray | None:
        if callable(self._colour):
            self._colour = self._colour()
        return self._colour

    def halved_shape(self, times: int) -> tuple[int, int]:
        return max(1, self.shape[0] >> times), max(1, self.shape[1] >> times)

    def _compute(self, times: int) -> np.ndarray:
        """The means of blocks of two by two pixels of the level before. A subclass supplies level 0."""
        rows, columns = self.halved_shape(times)
        finer = self.halved(times - 1)[: 2 * rows, : 2 * columns]
        return cv2.resize(finer, (columns, rows), interpolation=cv2.INTER_AREA)


class Decoded(Raster):
    """Pixels that are already in memory."""

    def __init__(self, pixels: np.ndarray, colour: Colour | None = None) -> None:
        super().__init__(pixels.shape, colour)
        self._levels[0] = pixels


class Warped(Raster):
    """A cut, turned, flipped or stretched view. `to_parent` is the 3×3 map of its points to the parent's."""

    def __init__(
        self, parent: Raster, shape: tuple[int, int], to_parent: np.ndarray, fill: int | None
    ) -> None:
        super().__init__(shape, self._warp_colour if parent.has_colour else None)
        self._parent, self._to_parent, self._fill = parent, to_parent, fill
        self.halves_cheaply = parent.halves_cheaply

    def _compute(self, times: int) -> np.ndarray:
        if times and not self.halves_cheaply:
            return super()._compute(times)
        return self._warp(self._parent.halved(times), times)

    def _warp_colour(self) -> np.ndarray:
        colour = self._parent.colour()
        assert colour is not None
        return self._warp(colour, 0)

    def _warp(self, pixels: np.ndarray, times: int) -> np.ndarray:
        matrix = np.linalg.solve(scaling(2**times), self._to_parent @ scaling(2**times))[:2]
        rows, columns = self.halved_shape(times)
        if np.allclose(matrix[:, :2], np.rint(matrix[:, :2])) and np.isclose(
            abs(np.linalg.det(matrix[:, :2])), 1
        ):
            # Crops, flips and quarter turns move whole pixels, so they need not blur any.
            matrix, method = np.rint(matrix), cv2.INTER_NEAREST
        else:
            # Halved ridges are only a few pixels apart, and linear interpolation would flatten them.
            method = cv2.INTER_CUBIC if times else cv2.INTER_LINEAR
        return cv2.warpAffine(
            pixels,
            matrix,
            (columns, rows),
            flags=method | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE if self._fill is None else cv2.BORDER_CONSTANT,
            borderValue=(self._fill or 0,) * 3,
        )


def scaling(across: float, down: float | None = None) -> np.ndarray:
    """The 3×3 map from an image's points to those of one so many times its size, with the same edges."""
    down = across if down is None else down
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])
