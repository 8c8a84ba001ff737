"""What each format's reader yields: records that are decoded only when they are wanted."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, NoReturn

from triradius.reading.faults import Fault
from triradius.reading.prints import Box
from triradius.reading.rasters import Raster
from triradius.reading.resolution import Resolution


class Picture(NamedTuple):
    """8-bit grey pixels, and the resolution that the file claims for them."""

    raster: Raster
    resolution: Resolution | None = None


class Record(NamedTuple):
    """One image in a file. `decode` raises `Fault`, which loses this record alone."""

    decode: Callable[[], Picture]
    finger: int | None = None
    impression: int | None = None
    boxes: tuple[tuple[int, Box], ...] = ()


def broken(reason: str, finger: int | None = None, message: str | None = None) -> Record:
    """A record that is known to be there but cannot be read."""
    return Record(partial(_fail, reason, message), finger)


def _fail(reason: str, message: str | None) -> NoReturn:
    raise Fault(reason, message)
