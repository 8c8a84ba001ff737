"""Prints that lie anywhere on a page, turned any way. Lengths are in cells."""

from collections.abc import Sequence

import numpy as np

from triradius.segmentation.hands import Row
from triradius.segmentation.ink import TURNS, Ink
from triradius.segmentation.pads import (
    FAINT_ARCH,
    PLAIN_DEPTH,
    ROLLED_REACH,
    SURE_ARCH,
    Pad,
    Seed,
    at,
    depth,
    grow,
    peaks,
    values_at,
)

#: Two fingertips lie at least this far apart, and no one print has arches further apart than the second.
_NEAREST, _WIDEST = 13, 34
#: Prints that touch are joined by a neck, which is this much shallower than either.
_NECK = 0.8
#: A print with a faint arch is at least this deep.
_LEAST_DEPTH = 4.0
#: A plain finger is no wider than this.
_PLAIN_WIDTH = 27


def find_prints(ink: Ink) -> list[Pad]:
    """Every fingertip on a map, in the order of reading."""
    strongest, deep = ink.arch.max(0), depth(ink.mask)
    seeds: list[Seed] = []
    for place in peaks(strongest, SURE_ARCH, 4):
        seed = Seed(place, _turn(ink, place), at(strongest, place))
        if not any(_same_finger(seed, other, deep) for other in seeds):
            seeds.append(seed)
    # Beside one sure fingertip, a print of their size is one too, though it be an arch or a smudge.
    for place in peaks(strongest, FAINT_ARCH, 4) if seeds else ():
        seed = Seed(place, seeds[0].angle, at(strongest, place))
        if at(deep, place) > _LEAST_DEPTH and all(_stands_apart(seed, other, deep) for other in seeds):
            seeds.append(seed)
    lines: list[list[Pad]] = []
    for pad in sorted(grow(ink.mask, seeds, ROLLED_REACH), key=lambda pad: pad.middle.imag):
        if not lines or pad.middle.imag - lines[-1][0].middle.imag > 20:
            lines.append([])
        lines[-1].append(pad)
    return [pad for line in lines for pad in sorted(line, key=lambda pad: pad.middle.real)]


def accounts_for(row: Row, prints: Sequence[Pad], ink: Ink) -> bool:
    """Whether a row of plain fingers, with their lower joints, is all that the page's prints are."""
    arched = [pad for pad in row.pads if pad.seed.arch > FAINT_ARCH]
    if not arched or np.median([pad.width for pad in arched]) > _PLAIN_WIDTH:
        return False
    if any(map(_is_side_of, row.pads, row.pads[1:])) and np.diff(row.tips.real).max() > _WIDEST:
        return False
    # A row would split a rolled print. Plain fingers are as deep only where they touch, and then each arches.
    deep = depth(ink.mask)
    depths = [at(deep, pad.seed.place) for pad in (*arched, *prints)]
    if row.is_hand:
        if np.median(depths) > PLAIN_DEPTH and sum(pad.seed.arch > SURE_ARCH for pad in arched) < 3:
            return False
    elif max(depths) > PLAIN_DEPTH + 1:
        return False
    joints = [own for own in prints if not any(_lies_on(own.seed, pad, 0) for pad in row.pads)]
    weakest = np.inf if row.is_hand else SURE_ARCH
    return all(
        own.seed.arch < weakest and any(_lies_on(own.seed, pad, 30) for pad in row.pads) for own in joints
    )


def _is_side_of(pad: Pad, next_pad: Pad) -> bool:
    """Whether two pads meet, and one has no sure arch. In a row with wide gaps, those two are one print."""
    apart = ((next_pad.middle - pad.middle) * np.exp(-1j * pad.seed.angle)).real
    return bool(
        apart < (pad.width + next_pad.width) / 2 + 1 and min(pad.seed.arch, next_pad.seed.arch) < SURE_ARCH
    )


def _lies_on(seed: Seed, pad: Pad, below: float) -> bool:
    offset = (seed.place - pad.middle) * np.exp(-1j * pad.seed.angle)
    return bool(
        abs(offset.real) < pad.width / 2 + 1 and -pad.height / 2 < offset.imag < pad.height / 2 + below
    )


def _turn(ink: Ink, place: complex) -> float:
    """The quarter turn of the print at a place: none, unless its arch plainly says otherwise."""
    row, column = round(place.imag), round(place.real)
    fits = ink.arch[:, max(0, row - 6) : row + 7, max(0, column - 6) : column + 7].max((1, 2))
    best = TURNS[(fits * np.where(np.cos(TURNS) > 0.7, 1.25, 1)).argmax()]
    return 0.0 if np.cos(best) > 0.7 else float(round(best / (np.pi / 2)) * np.pi / 2)


def _same_finger(seed: Seed, stronger: Seed, deep: np.ndarray) -> bool:
    """Whether a seed is a delta, the foot of a whorl or the joint of a finger that has been found."""
    offset = (seed.place - stronger.place) * np.exp(-1j * stronger.angle)
    if abs(offset) < _NEAREST:
        return True
    if abs(offset.real) < 10 and 0 < offset.imag < _WIDEST and seed.arch < 0.8 * stronger.arch:
        return True
    between = values_at(deep, np.linspace(seed.place, stronger.place, 24))
    return bool(abs(offset) < _WIDEST and between.min() > _NECK * min(between[0], between[-1]))


def _stands_apart(seed: Seed, other: Seed, deep: np.ndarray) -> bool:
    """Whether a faint arch is on a print of its own, and not on the side or the joint of another."""
    offset = (seed.place - other.place) * np.exp(-1j * other.angle)
    paper = abs(offset) * np.mean(values_at(deep, np.linspace(seed.place, other.place, 48)) == 0)
    if abs(offset.real) < 16 and offset.imag > 0:
        return bool(paper > 10 or offset.imag > 50)
    return bool(abs(offset) > (20 if paper else 28))
