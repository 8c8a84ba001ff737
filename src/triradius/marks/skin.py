"""A print's ridges as the rules need them: their direction at any place, and the ink along any path."""

from cmath import phase, rect
from functools import cached_property
from math import log2

import cv2
import numpy as np

from triradius.marks.records import SingularPoint
from triradius.reading.prints import Print
from triradius.ridges.flow import RidgeFlow, smooth
from triradius.ridges.foreground import find_covered
from triradius.ridges.orientation import CELL
from triradius.ridges.spacing import TYPICAL_SPACING
from triradius.ridges.winding import CORE, DELTA


class Skin:
    """The flow is blurred where it turns fastest, at cores and deltas. Knowing these makes it sharp again.

    Their turning is taken out of the flow, what remains is smoothed, and the turning is put back exactly.
    """

    def __init__(
        self,
        image: Print,
        flow: RidgeFlow,
        cores: tuple[SingularPoint, ...],
        deltas: tuple[SingularPoint, ...],
    ) -> None:
        self._image, self._flow = image, flow
        #: The print's pixels to one at 500 ppi, and from one ridge to the next.
        self.unit = flow.field.step / CELL
        self.spacing = TYPICAL_SPACING * self.unit
        self._points = [(core.place, CORE) for core in cores] + [(delta.place, DELTA) for delta in deltas]
        rows, columns = flow.field.to_pixels(np.indices(flow.fine.shape)).astype(np.float32)
        self._rest = smooth(flow.fine * self._turning(columns + 1j * rows).conj(), 1.2)

    def ink(self, places: np.ndarray) -> np.ndarray:
        """The greys at a grid of places, from the print at about 500 ppi if it is finer."""
        times = int(max(0, log2(self.unit) + 0.4))
        halved = _pairs((places + (0.5 + 0.5j)) / 2**times - (0.5 + 0.5j))
        pixels = self._image.halved(times)
        return cv2.remap(pixels, halved, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)

    def directions(self, places: np.ndarray) -> np.ndarray:
        """exp(2iθ) at a grid of places, with a length that says how clear the ridges are."""
        cells = self._flow.field.to_cells(_pairs(places)).astype(np.float32)
        rest = cv2.remap(_pairs(self._rest), cells, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return rest.view(np.complex64)[..., 0] * self._turning(places)

    def shows(self, place: complex) -> bool:
        """Whether there are ridges to see at a place."""
        cell = self._cell(place)
        return cell is not None and bool(self._covered[cell])

    @property
    def is_whole(self) -> bool:
        """Whether nearly all of the print shows ridges."""
        return bool(self._covered.sum() > 0.9 * self._flow.foreground.sum())

    def onward(self, place: complex, heading: complex) -> complex | None:
        """The ridge's direction at a place, the way nearer to `heading`; None beyond the image."""
        cell = self._cell(place)
        if cell is None:
            return None
        doubled = phase(self._rest[cell]) + sum(kind * phase(place - point) for point, kind in self._points)
        step = rect(1, doubled / 2)
        return step if (step / heading).real > 0 else -step

    def climb(self, start: complex, end: complex) -> np.ndarray:
        """At 48 places along a line, how many ridges it has crossed by the flow alone.

        They count up where the line bears clockwise from the ridges that it starts along, and down again
        where it crosses back.
        """
        places = start + (end - start) * (np.arange(48) + 0.5) / 48
        doubled = np.angle(self.directions(places[None])[0] * np.exp(-2j * phase(end - start)))
        return np.cumsum(-np.sin(np.unwrap(doubled) / 2)) * abs(end - start) / 48 / self.spacing

    @cached_property
    def _covered(self) -> np.ndarray:
        return find_covered(self._flow.ridged & self._flow.foreground)

    def _cell(self, place: complex) -> tuple[int, int] | None:
        step, (rows, columns) = self._flow.field.step, self._rest.shape
        row, column = int((place.imag + 0.5) // step), int((place.real + 0.5) // step)
        return (row, column) if 0 <= row < rows and 0 <= column < columns else None

    def _turning(self, places: np.ndarray) -> np.ndarray:
        places = places.astype(np.complex64)
        product = np.ones_like(places)
        for point, kind in self._points:
            product *= places - point if kind == CORE else (places - point).conj()
        return product / (np.abs(product) + 1e-9)


def _pairs(places: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(places, np.complex64)[..., None].view(np.float32)
