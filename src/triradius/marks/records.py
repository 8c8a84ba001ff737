"""The marks of one print, as plain values. Points are (x, y) in `Print.pixels`."""

from dataclasses import dataclass

from triradius.ridges.flow import RidgeFlow

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class SingularPoint:
    """A core or a delta."""

    x: float
    y: float
    #: The way that a core's loop opens; for a delta, the one of its three arms that points most nearly up.
    angle: float
    #: How plainly the ridges around it show such a point, from 0 to 1.
    strength: float

    @property
    def place(self) -> complex:
        """The point as x + iy."""
        return complex(self.x, self.y)


@dataclass(frozen=True, slots=True)
class RidgeCount:
    """A line from a delta to a core, with the place of each ridge on it."""

    delta: Point
    core: Point
    crossings: tuple[Point, ...]
    #: Whether this is the `left` or the `right` delta of the upright print.
    side: str

    @property
    def count(self) -> int:
        """The ridges crossed, counting neither point."""
        return len(self.crossings)


@dataclass(frozen=True, slots=True)
class Trace:
    """The ridge that leaves a whorl's left delta, followed to its nearest approach to the right one."""

    path: tuple[Point, ...]
    #: The right delta, and the ridges between it and the end of the path.
    delta: Point
    crossings: tuple[Point, ...]
    #: Whether the path passes between the right delta and the core.
    inside: bool

    @property
    def ridges(self) -> int:
        """The ridges between the path and the right delta: positive inside it, negative outside."""
        return len(self.crossings) * (1 if self.inside else -1)


@dataclass(frozen=True, slots=True, eq=False)
class Marks:
    """Left and right are those of the upright, unmirrored print. None means that it does not show enough."""

    flow: RidgeFlow | None = None
    #: The upper core first, and the left delta first.
    cores: tuple[SingularPoint, ...] = ()
    deltas: tuple[SingularPoint, ...] = ()
    counts: tuple[RidgeCount, ...] = ()
    #: The count from each side's delta. It is 0 on a side where the class has no delta, and for arches.
    left_count: int | None = None
    right_count: int | None = None
    #: The counts may be off by this many either way.
    count_doubt: int = 1
    #: A whorl's subtype and tracing, each with the others that it could be.
    subtype: str | None = None
    other_subtypes: tuple[str, ...] = ()
    trace: Trace | None = None
    tracing: str | None = None
    other_tracings: tuple[str, ...] = ()
    #: False where the points contradict the class; then there are no counts and no tracing. A point that is
    #: out of view contradicts nothing. None for a print without a class.
    agree: bool | None = None
    #: The class that the points suggest instead, if they show one.
    suggested: str | None = None

    @property
    def ridge_count(self) -> int | None:
        """The finger's one count. One of a whorl's two cannot say which is the larger."""
        if self.left_count is None or self.right_count is None:
            return None
        return max(self.left_count, self.right_count)


def as_point(place: complex) -> Point:
    """A place x + iy as (x, y)."""
    return float(place.real), float(place.imag)
