"""Ridge flow with known cores and deltas: a zero-pole field laid over an arch.

Places are complex numbers, x + iy, on an upright finger whose origin is the middle of the joint's
crease. So the pad has negative y.
"""

from dataclasses import dataclass, replace

import numpy as np

from triradius.patterns import ARCH, LEFT_LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL


@dataclass(frozen=True, slots=True, kw_only=True)
class Flow:
    """The way that the ridges of one finger run."""

    #: The middle of the pattern: the upper core, or where an arch bends most.
    centre: complex
    cores: tuple[complex, ...] = ()
    deltas: tuple[complex, ...] = ()
    #: How steeply the ridges fall from the arch's crest, and within what distance of it.
    rise: float
    crest: float
    #: The x that the crest moves for each step down.
    lean: float = 0.0
    #: A turn of the ridges that is greatest at `centre` and fades over `reach`.
    twist: float = 0.0
    reach: float = 100.0
    #: How far the ridges around a core close from a parabola (0) to a hairpin with parallel legs (0.6).
    hairpin: float = 0.0

    def orientation(self, places: np.ndarray) -> np.ndarray:
        """The ridges' angle at each place."""
        angle = self._zero_pole(places)
        for core in self.cores:
            opening = self.opening(core)
            room = min(abs(core - other) for other in self.cores + self.deltas if other != core)
            offset = places - core
            angle -= (
                self.hairpin * np.sin(np.angle(offset) - opening) * np.exp(-((np.abs(offset) / room) ** 2))
            )
        return angle

    def opening(self, core: complex) -> float:
        """The way that the loop around a core opens."""
        return 2 * float(self._zero_pole(np.array(core + 1e-3)))

    def _zero_pole(self, places: np.ndarray) -> np.ndarray:
        offset = places - self.centre
        angle = self._arch(offset) + self.twist * np.exp(-((np.abs(offset) / self.reach) ** 2))
        # Each point has a twin mirrored in the crease, which lays the ridges flat along it.
        for half, points in (0.5, self.cores), (-0.5, self.deltas):
            for point in points:
                angle += half * np.angle((places - point) * (places - point.conjugate()))
        return angle

    def _arch(self, offset: np.ndarray) -> np.ndarray:
        height = np.maximum(1 + offset.imag / self.centre.imag, 0)  # 0 at the crease, 1 at the centre
        width = self.crest + 110 * (height - 1) ** 2
        across = (offset.real - self.lean * offset.imag) / width
        # Singular points bend the ridges around them already; there the arch shapes only the tip.
        growth = height**3 / (2 + height**3) if self.cores else np.tanh(1.1 * height**1.6)
        flank = np.exp(-((offset.real / (90 + 140 * height)) ** 2))
        return np.arctan(self.rise * growth * np.tanh(across) * (0.25 + 0.75 * flank))

    def mirrored(self) -> "Flow":
        """The flow with left and right exchanged."""
        return replace(
            self,
            centre=-self.centre.conjugate(),
            cores=tuple(-core.conjugate() for core in self.cores),
            deltas=tuple(-delta.conjugate() for delta in self.deltas),
            lean=-self.lean,
            twist=-self.twist,
        )


def random_flow(pattern: str, rng: np.random.Generator) -> Flow:
    """A flow that is plainly of the class `pattern`."""
    if pattern in (LEFT_LOOP, RIGHT_LOOP):
        loop = left_loop(rng)
        return loop if pattern == LEFT_LOOP else loop.mirrored()
    flow = {ARCH: _arch, TENTED_ARCH: _tented_arch, WHORL: _whorl}[pattern](rng)
    return flow.mirrored() if rng.random() < 0.5 else flow


def _arch(rng: np.random.Generator) -> Flow:
    return Flow(
        centre=complex(rng.uniform(-15, 15), -rng.uniform(140, 210)),
        rise=rng.uniform(0.7, 1.8),
        crest=rng.uniform(20, 60),
        lean=rng.uniform(-0.15, 0.15),
    )


def _tented_arch(rng: np.random.Generator) -> Flow:
    delta = complex(rng.uniform(-15, 15), -rng.uniform(85, 140))
    core = delta + complex(rng.uniform(-2, 2), -rng.uniform(35, 85))
    return Flow(
        centre=core,
        cores=(core,),
        deltas=(delta,),
        rise=rng.uniform(1.4, 2.6),
        crest=rng.uniform(35, 80),
        hairpin=rng.uniform(0.1, 0.4),
    )


def left_loop(rng: np.random.Generator, lengths: tuple[float, float] = (70, 185)) -> Flow:
    """A left loop whose core is within this range of pixels from its delta."""
    length, bearing = rng.uniform(*lengths), np.radians(rng.uniform(22, 50))
    span = length * complex(np.sin(bearing), np.cos(bearing))
    delta = complex(0.85 * span.real + rng.uniform(-15, 10), -rng.uniform(60, 115))
    core = delta - span
    # The points alone open the loop this far left of straight down; a twist sets a natural slant.
    opening = bearing + np.angle((core - core.conjugate()) / (core - delta.conjugate()))
    return Flow(
        centre=core,
        cores=(core,),
        deltas=(delta,),
        rise=rng.uniform(0.9, 1.7),
        crest=rng.uniform(70, 120),
        lean=-rng.uniform(0, 0.25),
        twist=(np.radians(rng.uniform(18, 45)) - opening) / 2,
        reach=length * rng.uniform(0.8, 1.1),
        hairpin=rng.uniform(0.35, 0.6),
    )


def _whorl(rng: np.random.Generator) -> Flow:
    """A round or spiral whorl, an elongated one, or a double loop."""
    gaps, tilts, twists = (
        ((2, 14), (-90, 90), (-0.2, 0.2)),
        ((30, 85), (-25, 25), (-0.12, 0.12)),
        ((45, 85), (15, 55), (0.4, 0.7)),
    )[rng.choice(3, p=[0.4, 0.35, 0.25])]
    gap, tilt = rng.uniform(*gaps), np.radians(rng.uniform(*tilts))
    half = gap / 2 * complex(np.sin(tilt), np.cos(tilt))
    base, drop = rng.uniform(65, 105), rng.uniform(65, 110) + half.imag
    middle = complex(rng.uniform(-15, 15), -base - drop)
    width = rng.uniform(95, 150)
    deltas = tuple(
        complex(side * (width + rng.uniform(-20, 20)), -base + rng.uniform(-15, 15)) for side in (-1, 1)
    )
    return Flow(
        centre=middle - half,
        cores=(middle - half, middle + half),
        deltas=deltas,
        rise=rng.uniform(0.5, 1.2),
        crest=rng.uniform(90, 140),
        twist=rng.uniform(*twists),
        reach=rng.uniform(90, 120),
        hairpin=rng.uniform(0.2, 0.5),
    )
