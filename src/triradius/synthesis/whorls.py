"""The flows of the four subtypes of whorl. Places are as in `flow.py`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from triradius.patterns import ACCIDENTAL, CENTRAL_POCKET, DOUBLE_LOOP, PLAIN
from triradius.synthesis.flow import Flow, left_loop


def whorl_flow(subtype: str, rng: np.random.Generator) -> Flow:
    """A flow that is plainly a whorl of this subtype."""
    make: dict[str, Callable[[np.random.Generator], Flow]] = {
        PLAIN: _plain,
        CENTRAL_POCKET: pocket,
        DOUBLE_LOOP: _double_loop,
        ACCIDENTAL: _accidental,
    }
    flow = make[subtype](rng)
    return flow.mirrored() if rng.random() < 0.5 else flow


def pocket(rng: np.random.Generator, sizes: tuple[float, float] = (32, 55)) -> Flow:
    """A loop with a small whorl in its head, whose delta is within this range of pixels from its cores."""
    loop = left_loop(rng, (150, 195))
    [core], [delta] = loop.cores, loop.deltas
    loop = replace(loop, twist=loop.twist + 0.12)
    # Along the loop's own axis, the new core and delta close its innermost ridges into rings.
    axis = np.exp(1j * (loop.opening(core) + rng.uniform(-0.2, 0.2)))
    lower = core + rng.uniform(3, 22) * axis
    inner = lower + rng.uniform(*sizes) * axis
    return replace(loop, cores=(core, lower), deltas=(inner, delta), hairpin=rng.uniform(0.1, 0.3))


def _plain(rng: np.random.Generator) -> Flow:
    """Rings, a spiral or ovals: the ridges between the cores run from one to the other."""
    if rng.random() < 0.55:
        return replace(_two_cores(rng, (2, 14), (-90, 90)), twist=rng.uniform(-0.2, 0.2))
    return _crossing(_two_cores(rng, (20, 85), (-20, 20)), rng.uniform(-0.08, 0.08))


def _double_loop(rng: np.random.Generator) -> Flow:
    """Two loops that open opposite ways, with several ridges running between their cores."""
    return _crossing(_two_cores(rng, (60, 105), (20, 75)), rng.uniform(0.9, 1.4))


def _accidental(rng: np.random.Generator) -> Flow:
    """A loop beside a small whorl, with a third delta between them."""
    flow = _two_cores(rng, (4, 25), (-30, 30))
    shift = rng.uniform(35, 55)
    upper, lower = (core + shift for core in flow.cores)
    loop = lower + complex(-rng.uniform(105, 125), rng.uniform(15, 40))
    middle = lower + complex(-rng.uniform(35, 50), rng.uniform(30, 45))
    left, right = (complex(side * rng.uniform(145, 165), -rng.uniform(55, 80)) for side in (-1, 1))
    return replace(flow, cores=(upper, lower, loop), deltas=(left, middle, right))


def _two_cores(rng: np.random.Generator, gaps: tuple[float, float], tilts: tuple[float, float]) -> Flow:
    """Cores whose distance, and whose line's degrees from upright, are in these ranges, over two deltas."""
    gap, tilt = rng.uniform(*gaps), np.radians(rng.uniform(*tilts))
    half = gap / 2 * complex(np.sin(tilt), np.cos(tilt))
    base, drop = rng.uniform(75, 100), rng.uniform(60, 95) + half.imag
    middle = complex(rng.uniform(-15, 15), -base - drop)
    # One delta farther out and lower than the other makes the tracing inner or outer.
    width, skew = rng.uniform(100, 135) + abs(half.real) / 2, rng.uniform(-1, 1)
    deltas = tuple(complex(side * width + 25 * skew, -base + 16 * side * skew) for side in (-1, 1))
    return Flow(
        centre=middle - half,
        cores=(middle - half, middle + half),
        deltas=deltas,
        rise=rng.uniform(0.5, 1.2),
        crest=rng.uniform(90, 140),
        reach=rng.uniform(90, 120),
        hairpin=rng.uniform(0.2, 0.5),
    )


def _crossing(flow: Flow, angle: float) -> Flow:
    """The flow twisted so that, halfway between its cores, the ridges cross their line at `angle`."""
    upper, lower = flow.cores
    middle = np.array((upper + lower) / 2)
    flow = replace(flow, centre=complex(middle))
    now = np.angle(np.exp(2j * (flow.orientation(middle) - np.angle(lower - upper)))) / 2
    return replace(flow, twist=float(angle - now))
