"""The ridge count: how many ridges cross the straight line from a delta to a core."""

from dataclasses import dataclass

import cv2
import numpy as np

from triradius.ridges.enhancement import enhance
from triradius.ridges.flow import RidgeFlow, smooth
from triradius.ridges.orientation import CELL
from triradius.ridges.singular import SingularPoint

#: The strip that is enhanced reaches this far beyond the line on every side.
_MARGIN = 20
#: Fainter points lie too unsurely to count between, and a fainter wave has no ridges to count.
_MIN_STRENGTH, _MIN_AMPLITUDE = 0.44, 0.1
#: A ridge within this share of the spacing from the core or the delta is that point's own.
_OWN_RIDGE = 0.3


@dataclass(frozen=True, slots=True)
class RidgeCount:
    """A line from a delta to a core, with the place of each ridge on it, in the image's pixels."""

    delta: tuple[float, float]
    core: tuple[float, float]
    crossings: tuple[tuple[float, float], ...]

    @property
    def count(self) -> int:
        """The ridges crossed, counting neither point."""
        return len(self.crossings)


def count_ridges(
    pixels: np.ndarray, flow: RidgeFlow, delta: SingularPoint, core: SingularPoint
) -> RidgeCount | None:
    """The count between two points, or None where the ridges between them are unreadable."""
    if min(delta.strength, core.strength) < _MIN_STRENGTH:
        return None
    start, span = complex(delta.x, delta.y), complex(core.x - delta.x, core.y - delta.y)
    length = max(1, round(abs(span) * CELL / flow.field.step))
    strip, directions = _strip(pixels, flow, start, span / length, length)
    turns, amplitude = _phase(enhance(strip, directions), directions[_MARGIN])
    if amplitude.min() < _MIN_AMPLITUDE:
        return None
    # A line that grazes a ridge, or crosses back over it, counts it once.
    turns = np.maximum.accumulate(turns if turns[-1] > turns[0] else -turns)
    ridges = np.arange(np.ceil(turns[0] + _OWN_RIDGE), turns[-1] - _OWN_RIDGE)
    places = start + span * np.searchsorted(turns, ridges) / length
    return RidgeCount((delta.x, delta.y), (core.x, core.y), tuple((p.real, p.imag) for p in places.tolist()))


def _phase(wave: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along a strip's line: the wave's phase in turns, whole on each ridge, and its amplitude."""
    normal = 1j * np.exp(0.5j * np.unwrap(np.angle(directions)))
    down, along = np.gradient(wave)
    inner = np.s_[_MARGIN // 2 : -_MARGIN // 2, _MARGIN:-_MARGIN]
    steepness = np.sqrt((down[inner] ** 2 + along[inner] ** 2).sum() / ((wave[inner] ** 2).sum() + 1e-6))
    steepness = np.clip(steepness, 0.3, 0.9)
    signal = wave[_MARGIN] - 1j * (along[_MARGIN] * normal.real + down[_MARGIN] * normal.imag) / steepness
    # The flow and the spacing predict the phase. Only the departure from that is read from the wave, and
    # smoothly, so a crease or a pore neither adds a ridge nor drops one.
    expected = np.cumsum(np.arcsin(steepness) * normal.real)
    window = cv2.getGaussianKernel(2 * _MARGIN + 1, 7).ravel()
    departure = np.convolve(signal * np.exp(-1j * expected), window, "valid")
    turns = (expected[_MARGIN:-_MARGIN] + np.unwrap(np.angle(departure))) / (2 * np.pi)
    return turns, np.convolve(np.abs(signal), window, "valid")


def _strip(
    pixels: np.ndarray, flow: RidgeFlow, start: complex, stride: complex, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """The image and its directions around a line, at 500 ppi, turned so that the line runs left to right."""
    rows, columns = np.mgrid[-_MARGIN : _MARGIN + 1, -_MARGIN : length + _MARGIN + 1]
    places = (start + stride * (columns + 1j * rows)).astype(np.complex64)[..., None].view(np.float32)
    strip = cv2.remap(pixels, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    pairs = smooth(flow.fine, 1.2)[..., None].view(np.float32)
    cells = flow.field.to_cells(places).astype(np.float32)
    directions = cv2.remap(pairs, cells, None, cv2.INTER_LINEAR).view(np.complex64)
    return strip, directions[..., 0] * np.complex64(np.exp(-2j * np.angle(stride)))
