"""Whether a print's cores and deltas fit its class, and the class that they suggest if not."""

from cmath import rect

from triradius.marks.records import SingularPoint
from triradius.marks.skin import Skin
from triradius.patterns import ARCH, LEFT_LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL

#: Ridges across the flow from a core to its delta: the fewest of any loop and of most, and the most of a
#: tented arch. The classes overlap, since they turn on whether a single ridge recurves.
_LEAST_LOOP, _USUAL_LOOP, _MOST_TENTED = 0.3, 1.5, 4.0
#: A whorl's second core is sought this many ridges from the first, the way that that one opens.
_SECOND_CORE = (4, 8, 12, 16)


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
    # Only a whorl's lower core opens towards the tip.
    if (opening / upright).imag < -0.5:
        return (WHORL,)
    onward = (core.place + ridges * skin.spacing * opening for ridges in _SECOND_CORE)
    hidden = () if all(map(skin.shows, onward)) else (WHORL,)
    if not deltas:
        loops = (RIGHT_LOOP, LEFT_LOOP) if (opening / upright).real > 0 else (LEFT_LOOP, RIGHT_LOOP)
        return (*loops, TENTED_ARCH, *hidden)
    span = deltas[0].place - core.place
    aside = abs(skin.climb(core.place, deltas[0].place)[-1])
    # A loop opens away from its delta. Where the delta is nearly under the core, the core's own axis decides.
    rightward = (span / upright).real / skin.spacing
    loop = (
        LEFT_LOOP
        if (rightward if abs(rightward) > _MOST_TENTED else -(span / opening).imag) > 0
        else RIGHT_LOOP
    )
    if aside > _MOST_TENTED:
        return (loop, *hidden)
    if aside < _LEAST_LOOP:
        return (TENTED_ARCH,)
    return (loop, TENTED_ARCH) if aside > _USUAL_LOOP else (TENTED_ARCH, loop)
