"""The resolution of an image, from its tag and its ridges."""

from dataclasses import dataclass

import numpy as np

from triradius.ridges.resampling import STANDARD_PPI, Pyramid
from triradius.ridges.spacing import TYPICAL_SPACING, ridge_spacing

#: How far, as a ratio, the ridges may stray from a tag before they overrule it.
_TAG_TOLERANCE = 1.4
#: Ridges this near to a usual scanner's resolution are taken to come from one.
_USUAL_TOLERANCE = 1.28
_USUAL = (500, 1000)
#: Beyond this range an estimate says that the pattern is not made of ridges, not how it was scanned.
_LOWEST, _HIGHEST = 150, 1500


@dataclass(frozen=True, slots=True)
class Scale:
    """The resolution to work with, and the evidence for it."""

    ppi: float
    #: Image pixels from one ridge to the next; None where no ridges were found.
    spacing: float | None

    @property
    def ridge_ppi(self) -> float:
        """The resolution at which these ridges would be typical, within the range of real fingers.

        Working at it makes fingers of all sizes alike: the classes are defined in ridges, not in millimetres.
        """
        typical = STANDARD_PPI * self.spacing / TYPICAL_SPACING if self.spacing else self.ppi
        return min(max(typical, self.ppi / _TAG_TOLERANCE), self.ppi * _TAG_TOLERANCE)


def find_scale(pixels: np.ndarray | Pyramid, ppi: float | None = None, given: bool = False) -> Scale:
    """Decide an image's resolution. `ppi` is its tag, or the caller's word if `given`."""
    spacing = ridge_spacing(pixels, TYPICAL_SPACING * (ppi or STANDARD_PPI) / STANDARD_PPI)
    return Scale(ppi if ppi and given else _likeliest_ppi(ppi, spacing), spacing)


def _likeliest_ppi(tag: float | None, spacing: float | None) -> float:
    if tag and not _LOWEST <= tag <= 2 * _HIGHEST:
        tag = None
    if spacing is None:
        return tag or STANDARD_PPI
    estimate = STANDARD_PPI * spacing / TYPICAL_SPACING
    if tag and _within(estimate, tag, _TAG_TOLERANCE):
        return tag
    for usual in _USUAL:
        if _within(estimate, usual, _USUAL_TOLERANCE):
            return usual
    return min(max(round(estimate, -1), _LOWEST), _HIGHEST)


def _within(first: float, second: float, ratio: float) -> bool:
    return 1 / ratio <= first / second <= ratio
