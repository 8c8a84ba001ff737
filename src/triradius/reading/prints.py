"""What reading a file yields."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, Union

import numpy as np

if TYPE_CHECKING:  # Pillow is imported only for the files that need it.
    from PIL.Image import Image

#: Anything that holds prints: a path, a file's bytes, an array of pixels or a Pillow image.
Source: TypeAlias = Union[str, os.PathLike[str], bytes, np.ndarray, "Image"]


@dataclass(frozen=True, slots=True, eq=False)
class Print:
    """One image, as 8-bit grey (rows, columns), with what its file says about it."""

    pixels: np.ndarray
    source: str | None = None
    index: int = 0
    #: The file's resolution tag, which may be wrong, or the caller's figure if `ppi_given`.
    ppi: float | None = None
    ppi_given: bool = False
    #: Whether `pixels` were flipped left to right at the caller's request.
    mirrored: bool = False
    person: str | None = None
    #: The ANSI/NIST finger position and impression type.
    finger: int | None = None
    impression: int | None = None
    #: How much the file's columns and rows were stretched to make its pixels square.
    stretch: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file, or one record in it, that gave no pixels."""

    reason: str
    message: str
    source: str | None = None
    index: int = 0
    person: str | None = None
    finger: int | None = None
