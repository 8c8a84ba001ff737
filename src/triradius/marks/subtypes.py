"""A whorl's subtype. Where several fit, the order is accidental, double loop, central pocket, plain."""

from cmath import rect
from math import inf

from triradius.marks.records import SingularPoint
from triradius.marks.skin import Skin
from triradius.patterns import ACCIDENTAL, CENTRAL_POCKET, DOUBLE_LOOP, PLAIN

#: Two loops are separate, rather than the S of a spiral, with this many ridges between their cores.
_SEPARATE, _SEPARATE_DOUBT = 3.0, 0.8
#: The line between the deltas touches a recurve once it is this many ridges into the pattern.
_TOUCHING, _TOUCHING_DOUBT = 0.6, 0.5
#: A core and a delta make a loop, rather than a tented arch, with this many ridges between them.
_LOOP, _LOOP_DOUBT = 0.8, 0.7
#: A whorl with a delta this few ridges from its cores is a pocket, wherever its other delta lies.
_POCKET = 4.0


def subtypes(
    skin: Skin, cores: tuple[SingularPoint, ...], deltas: tuple[SingularPoint, ...]
) -> tuple[str, ...]:
    """The subtype, then any other that it nearly is; nothing where the print does not show enough."""
    if len(deltas) > 2 or len(cores) > 2:
        return (ACCIDENTAL,)
    if len(cores) < 2:
        return ()
    between = abs(skin.climb(cores[0].place, cores[1].place)[-1])
    single = _plain_or_pocket(skin, cores, deltas)
    if between < _SEPARATE:
        return (*single, DOUBLE_LOOP) if single and between > _SEPARATE - _SEPARATE_DOUBT else single
    # A loop without a ridge to count is a tented arch, and that with a loop makes an accidental.
    smallest = min((_loop_size(skin, core, delta) for core in cores for delta in deltas), default=inf)
    if smallest < _LOOP + _LOOP_DOUBT:
        return (ACCIDENTAL, DOUBLE_LOOP) if smallest < _LOOP else (DOUBLE_LOOP, ACCIDENTAL)
    return (DOUBLE_LOOP, *(single or (PLAIN,))) if between < _SEPARATE + _SEPARATE_DOUBT else (DOUBLE_LOOP,)


def _loop_size(skin: Skin, core: SingularPoint, delta: SingularPoint) -> float:
    """The ridges from a core to a delta that lies close by, the way that the core opens; else infinity."""
    ahead = (delta.place - core.place) / rect(skin.spacing, core.angle)
    return abs(skin.climb(core.place, delta.place)[-1]) if ahead.real > 0 and abs(ahead) < _POCKET else inf


def _plain_or_pocket(
    skin: Skin, cores: tuple[SingularPoint, ...], deltas: tuple[SingularPoint, ...]
) -> tuple[str, ...]:
    if len(deltas) == 2:
        depth = _depth(skin, cores, *deltas)
        order = (PLAIN, CENTRAL_POCKET) if depth > _TOUCHING else (CENTRAL_POCKET, PLAIN)
        return order if abs(depth - _TOUCHING) < _TOUCHING_DOUBT else order[:1]
    nearest = min((abs(delta.place - core.place) for delta in deltas for core in cores), default=None)
    return (CENTRAL_POCKET,) if nearest is not None and nearest < _POCKET * skin.spacing else ()


def _depth(skin: Skin, cores: tuple[SingularPoint, ...], left: SingularPoint, right: SingularPoint) -> float:
    """How many recurving ridges the line between the deltas cuts: those that it crosses and crosses back."""
    span = right.place - left.place
    # A line through a core, or above one, cuts all that recurve around it.
    for core in cores:
        offset = (core.place - left.place) / (span or 1)
        if 0 < offset.real < 1 and offset.imag * abs(span) > -skin.spacing / 2:
            return inf
    climb = skin.climb(left.place, right.place)
    return float(max(climb.max() - max(climb[-1], 0), min(climb[-1], 0) - climb.min()))
