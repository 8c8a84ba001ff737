"""What reading a file yields."""

import os
from dataclasses import dataclass, field, replace
from math import atan2, cos, sin
from typing import TYPE_CHECKING, TypeAlias, Union, cast

import numpy as np
from numpy.typing import ArrayLike

from triradius.reading.rasters import Decoded, Raster, Warped, scaling

if TYPE_CHECKING:  # Pillow is imported only for the files that need it.
    from PIL.Image import Image

#: Anything that holds prints: a path, a file's bytes, an array of pixels or a Pillow image.
Source: TypeAlias = Union[str, os.PathLike[str], bytes, np.ndarray, "Image"]


#: Left, top, right and bottom in pixels; the right and bottom lie just outside.
Box: TypeAlias = tuple[int, int, int, int]


@dataclass(frozen=True, slots=True, eq=False)
class Print:
    """One image, or one finger cut from an image, with what its file says about it.

    Points are (x, y) in `pixels`, with (0, 0) at the centre of the top left pixel.
    """

    #: An array is taken as 8-bit grey (rows, columns).
    raster: Raster | np.ndarray
    source: str | None = None
    index: int = 0
    #: The file's resolution tag, which may be wrong, or the caller's figure if `ppi_given`.
    ppi: float | None = None
    ppi_given: bool = False
    #: Whether `pixels` are the mirror image of the file's, and whether that was the caller's word.
    mirrored: bool = False
    mirrored_given: bool = False
    #: It may as well be a photograph of a finger as an impression, so its loops may slant either way.
    mirror_unsure: bool = False
    #: It was made from a photograph of skin, not from an impression.
    photographed: bool = False
    person: str | None = None
    #: The ANSI/NIST finger position and impression type.
    finger: int | None = None
    impression: int | None = None
    #: "right" or "left", where a table or a name says so.
    hand: str | None = None
    #: Which finger cut from the image, and where it lies in the file's pixels. None for a whole image.
    part: int | None = None
    box: Box | None = None
    #: The position and box of each finger of a slap, in the file's pixels, as its record claims them.
    record_boxes: tuple[tuple[int, Box], ...] = ()
    #: The 3×3 map from points in `pixels` to points in the file's image, the way up that a viewer shows it.
    placement: np.ndarray = field(default_factory=lambda: np.eye(3), repr=False)
    #: The rows and columns of the file's image.
    file_shape: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        if isinstance(self.raster, np.ndarray):
            object.__setattr__(self, "raster", Decoded(self.raster))
        if self.file_shape == (0, 0):
            object.__setattr__(self, "file_shape", self.shape)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of `pixels`, without decoding them."""
        return self._raster.shape

    @property
    def pixels(self) -> np.ndarray:
        """8-bit grey (rows, columns). It is shared, so do not write to it."""
        return self._raster.halved(0)

    def halved(self, times: int = 1) -> np.ndarray:
        """`pixels`, with each block of 2**times a side made one; spare rows and columns are dropped.

        A WSQ image gives this from its coarse wavelets alone, for a fraction of the cost of `pixels`.
        It then lacks the detail that is too fine for its size, of which block means keep an aliased trace.
        """
        return self._raster.halved(times)

    @property
    def has_colour(self) -> bool:
        """Whether the file stores colour, even if every pixel is grey. This decodes nothing."""
        return self._raster.has_colour

    @property
    def colour(self) -> np.ndarray | None:
        """8-bit RGB (rows, columns, 3) in the frame of `pixels`, if the file stores colour."""
        return self._raster.colour()

    def to_file(self, points: ArrayLike) -> np.ndarray:
        """Points (..., 2) in `pixels`, as points in the file's image."""
        return _mapped(self.placement, points)

    def from_file(self, points: ArrayLike) -> np.ndarray:
        """Points (..., 2) in the file's image, as points in `pixels`."""
        return _mapped(np.linalg.inv(self.placement), points)

    def angle_to_file(self, angle: float) -> float:
        """A direction in `pixels`, in radians clockwise from +x, as a direction in the file's image."""
        x, y = self.placement[:2, :2] @ (cos(angle), sin(angle))
        return atan2(y, x)

    def flipped(self) -> "Print":
        """The mirror image, left to right."""
        to_self = np.array([[-1.0, 0, self.shape[1] - 1], [0, 1, 0], [0, 0, 1]])
        return replace(
            self.with_raster(Warped(self._raster, self.shape, to_self, None), to_self),
            mirrored=not self.mirrored,
        )

    def cut(
        self,
        part: int,
        centre: tuple[float, float],
        size: tuple[int, int],
        angle: float = 0,
        fill: int | None = None,
    ) -> "Print":
        """One finger: the rectangle of `size` (width, height) about `centre`, set upright.

        The finger is turned `angle` radians clockwise from upright. Beyond the image lies the grey `fill`, or
        else the image's edge goes on. The finger's position is unknown until the caller sets it.
        """
        width, height = size
        to_self = np.array([[cos(angle), -sin(angle), 0], [sin(angle), cos(angle), 0], [0, 0, 1]])
        to_self[:2, 2] = np.rint(centre - to_self[:2, :2] @ ((width - 1) / 2, (height - 1) / 2))
        finger = self.with_raster(Warped(self._raster, (height, width), to_self, fill), to_self)
        corners = finger.to_file(np.array([(0, 0), (width, 0), (0, height), (width, height)]) - 0.5) + 0.5
        edges = np.clip(np.rint([corners.min(0), corners.max(0)]), 0, self.file_shape[::-1])
        left, top, right, bottom = edges.astype(int).ravel().tolist()
        return replace(finger, part=part, box=(left, top, right, bottom), finger=None, record_boxes=())

    def with_raster(self, raster: Raster | np.ndarray, to_self: np.ndarray | None = None) -> "Print":
        """The same print with other pixels, such as enhanced or resized ones.

        `to_self` is the 3×3 map of their points to this print's; without it, they cover the same area.
        The caller sets `ppi` if that changes.
        """
        if to_self is None:
            to_self = scaling(self.shape[1] / raster.shape[1], self.shape[0] / raster.shape[0])
        return replace(self, raster=raster, placement=self.placement @ to_self)

    def unreadable(self, reason: str, message: str) -> "Unreadable":
        """The error that takes this print's place when the work on it fails."""
        return Unreadable(
            reason,
            message,
            self.source,
            self.index,
            self.person,
            self.finger,
            self.part,
            self.box,
            self.mirrored,
        )

    @property
    def _raster(self) -> Raster:
        return cast(Raster, self.raster)


def _mapped(matrix: np.ndarray, points: ArrayLike) -> np.ndarray:
    return np.asarray(points, float) @ matrix[:2, :2].T + matrix[:2, 2]


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A file, or one record in it, that gave no pixels."""

    reason: str
    message: str
    source: str | None = None
    index: int = 0
    person: str | None = None
    finger: int | None = None
    part: int | None = None
    box: Box | None = None
    mirrored: bool = False
