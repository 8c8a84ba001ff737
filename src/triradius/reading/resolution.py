"""Resolution tags, and the caller's figure that overrides them."""

import numbers

from triradius.errors import UsageError

#: Pixels per inch, across and down.
Resolution = tuple[float, float]

CM_PER_INCH = 2.54
MIN_PPI, MAX_PPI = 50, 10_000
#: Programs write 1, 72 or 96 when they don't know, and no scanner of prints is so coarse.
_LEAST_TAG = 100
_MOST_OBLONG = 4


def check_ppi(ppi: float | None) -> None:
    """Refuse a resolution that no print has."""
    if ppi is not None and not (isinstance(ppi, numbers.Real) and MIN_PPI <= ppi <= MAX_PPI):
        raise UsageError(f"The resolution must be from {MIN_PPI} to {MAX_PPI} pixels per inch, not {ppi!r}.")


def tagged(across: float, down: float, units_per_inch: float = 1) -> Resolution | None:
    """A file's tag in pixels per inch, or None if it means nothing."""
    x, y = float(across) * units_per_inch, float(down) * units_per_inch
    if not (_LEAST_TAG <= x <= MAX_PPI and _LEAST_TAG <= y <= MAX_PPI) or max(x / y, y / x) > _MOST_OBLONG:
        return None
    return _nominal(x), _nominal(y)


def tagged_in_units(across: float, down: float, units: int | None) -> Resolution | None:
    """The same for the ANSI/NIST and ISO code: 1 is per inch, 2 per centimetre, 0 only an aspect ratio."""
    return tagged(across, down, CM_PER_INCH if units == 2 else 1) if units in (1, 2) else None


def _nominal(ppi: float) -> float:
    """Undo the rounding of a metric tag: 197 pixels a centimetre stands for 500 ppi."""
    nearest = round(ppi / 50) * 50
    return float(nearest) if abs(ppi - nearest) < 0.002 * ppi else ppi
