"""Whether a print's cores and deltas fit its class, and the class that they suggest if not."""

from cmath import rect
from math import copysign

from triradius.marks.records import SingularPoint
from triradius.marks.skin import Skin
from triradius.patterns import ARCH, LEFT_LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL

#: Ridges across the flow from a core to its delta: a loop has at least the first, a tented arch at most the
#: second. The classes overlap, since they turn on whether a single ridge recurves.
_LEAST_LOOP, _MOST_TENTED = 0.3, 3.0
#: A whorl's second core lies within this many ridges of the first, along the way that that one opens.
_SECOND_CORE = 12


def fitting_classes(
    skin: Skin, cores: tuple[SingularPoint, ...], deltas: tuple[SingularPoint, ...], upright: complex
) -> tuple[str, ...]:
    """The classes that these points allow, the likeliest first. `upright` points to the print's right."""
    if len(cores) > 1 or len(deltas) > 1:
        return (WHORL,)
    if not cores:
        return (TENTED_ARCH, ARCH) if deltas else (ARCH, TENTED_ARCH)
    [core] = cores
    opening = rect(1, core.angle)
    hidden = () if skin.shows(core.place + _SECOND_CORE * skin.spacing * opening) else (WHORL,)
    if not deltas:
        loops = (RIGHT_LOOP, LEFT_LOOP) if (opening / upright).real > 0 else (LEFT_LOOP, RIGHT_LOOP)
        return (*loops, TENTED_ARCH, *hidden)
    aside = ridges_aside(skin, core, deltas[0])
    loop = LEFT_LOOP if aside > 0 else RIGHT_LOOP
    if abs(aside) > _MOST_TENTED:
        return (loop, *hidden)
    if abs(aside) < _LEAST_LOOP:
        return (TENTED_ARCH,)
    return (loop, TENTED_ARCH) if abs(aside) > 1.5 else (TENTED_ARCH, loop)


def ridges_aside(skin: Skin, core: SingularPoint, delta: SingularPoint) -> float:
    """How many ridges the delta lies to the right of the loop's axis, with the loop opening downwards."""
    ridges = abs(skin.climb(core.place, delta.place)[-1])
    return copysign(ridges, -((delta.place - core.place) / rect(1, core.angle)).imag)
