"""Finding fingers that were pressed side by side: slaps and pairs of thumbs. Lengths are in cells."""

from collections.abc import Sequence
from dataclasses import replace
from math import tanh

import numpy as np

from triradius.segmentation.hands import LEAST_ARC, Row
from triradius.segmentation.ink import TURNS, Ink
from triradius.segmentation.pads import (
    FAINT_ARCH,
    PLAIN_DEPTH,
    PLAIN_REACH,
    SURE_ARCH,
    Pad,
    Seed,
    arch_towards,
    at,
    cells_of,
    depth,
    grow,
    peaks,
    values_at,
)
from triradius.segmentation.sides import Sides

#: The middles of two fingers lie at least this far apart across the hand.
_NEAREST = 11.0
#: A print without an arch must be this deep to count as a finger.
_LEAST_DEPTH = 3.9
#: A hand is turned less than this, as a cosine, from the way that it is expected to point.
_USUAL_TURN = 0.6
#: Most slaps come upright, and a whorl arches nearly as well upside down.
_UPRIGHT_BONUS = 0.12


def find_row(ink: Ink, most: int = 4, about: float | None = None) -> Row:
    """The fingertips on a map of one hand. `most` are expected, and `about` is its turn if that is known."""
    sides = Sides(ink.mask, ink.mask > 0)
    usual = np.cos(TURNS - (about or 0)) > _USUAL_TURN
    fits = _fits(ink, most, usual | (about is None)) * sides.support(TURNS, 3) ** 0.5
    rough = TURNS[(fits * usual).argmax()] if fits[usual].any() else about or 0
    row = _row_towards(ink, sides.along(rough), most)
    is_whole = len(row.pads) == most and (most != 4 or row.arc > LEAST_ARC)
    if about is not None or (is_whole and fits[usual].max() > 0.8 * fits.max()):
        return replace(row, expected=about or 0)
    best = TURNS[fits.argmax()]
    others = [angle for angle in (best, best + np.pi) if np.cos(angle - row.angle) < 0.9]
    rows = [row, *(_row_towards(ink, sides.along(angle), most) for angle in others)]
    return max(rows, key=lambda own: _likeness_to_hand(own, most))


def _likeness_to_hand(row: Row, most: int) -> float:
    arches = sum(sorted(pad.seed.arch for pad in row.pads)[-most:])
    shape = 0.2 * tanh(row.arc / 4) if len(row.pads) == 4 else 0
    return arches * (1 + shape + _UPRIGHT_BONUS * min(0.7, np.cos(row.angle)))


def _fits(ink: Ink, most: int, tried: np.ndarray) -> np.ndarray:
    """For each of the turns that are `tried`, how well the best arches fit it."""
    fits = np.zeros(len(TURNS))
    for turn in np.flatnonzero(tried):
        arch = ink.arch[turn, ::2, ::2].copy()
        fits[turn] = sum(at(arch, place) ** 2 for place in peaks(arch, FAINT_ARCH, 3)[:most])
    return 2 * fits + np.roll(fits, 1) + np.roll(fits, -1)


def _row_towards(ink: Ink, angle: float, most: int) -> Row:
    turn = complex(np.exp(1j * angle))
    pads = _grown(ink, ink.mask, _tip_seeds(ink, angle))
    if max(2, most / 2) <= len(pads) < most:
        pads = _with_hidden(ink, pads, most)
    pads.sort(key=_worth, reverse=True)
    while len(pads) > most and _is_spare(pads[-1], pads[most - 1]):
        pads.pop()
    pads = _without_joints(sorted(pads, key=lambda pad: (pad.middle / turn).real), turn)
    return Row(pads, angle, _slant(ink, pads, turn))


def _tip_seeds(ink: Ink, angle: float) -> list[Seed]:
    """A seed for each column of prints."""
    turn = complex(np.exp(1j * angle))
    arch, deep = arch_towards(ink, angle), depth(ink.mask)
    crowns = [
        Seed(_centred(deep, place, turn), angle, at(arch, place)) for place in peaks(arch, FAINT_ARCH, 4)
    ]
    blots = [Seed(place, angle, 0) for place in peaks(deep, _LEAST_DEPTH, 3)]
    # Sure fingertips come first. Of the rest, the highest in its column is the tip, and the others joints.
    sure = [seed for seed in crowns if seed.arch > SURE_ARCH]
    others = sorted(crowns[len(sure) :] + blots, key=lambda seed: (seed.place / turn).imag - 40 * seed.arch)
    seeds: list[Seed] = []
    for seed in sure + others:
        if at(deep, seed.place) > 2 and not any(_in_line(seed, other) for other in seeds):
            seeds.append(seed)
    return list(dict.fromkeys(_tip_above(seed, crowns) for seed in seeds))


def _centred(deep: np.ndarray, place: complex, turn: complex) -> complex:
    """The deepest place nearby across the finger: a core can lie well to one side."""
    shifts = np.arange(-4, 5)
    places = np.round(place + shifts * turn)
    return complex(places[(values_at(deep, places) - 0.3 * np.abs(shifts)).argmax()])


def _in_line(seed: Seed, other: Seed) -> bool:
    """Whether two seeds lie on one finger. Fingers fan out, so the allowance grows along it."""
    offset = (seed.place - other.place) * np.exp(-1j * seed.angle)
    return bool(abs(offset.real) < _NEAREST + min(2, 0.06 * abs(offset.imag)))


def _tip_above(seed: Seed, crowns: Sequence[Seed]) -> Seed:
    """The seed itself, unless it is on a joint below a fingertip that arches nearly as well."""
    for crown in crowns:
        offset = (crown.place - seed.place) * np.exp(-1j * seed.angle)
        if offset.imag < -18 and abs(offset.real) < 8 and crown.arch > 0.7 * seed.arch:
            return crown
    return seed


def _grown(ink: Ink, mask: np.ndarray, seeds: Sequence[Seed]) -> list[Pad]:
    return [pad for pad in grow(mask, seeds, PLAIN_REACH) if not _is_stray(pad, ink)]


def _with_hidden(ink: Ink, pads: list[Pad], most: int) -> list[Pad]:
    """The pads, and those without an arch that touch them, or lie faintly between two of them."""
    seeds = [pad.seed for pad in pads]
    # What lies beside the middle of a broad print is its own side.
    if np.median(values_at(depth(ink.mask), np.array([seed.place for seed in seeds]))) > PLAIN_DEPTH + 1:
        return pads
    angle, cells = seeds[0].angle, cells_of(ink.marks)
    rows, columns = cells.imag.astype(int), cells.real.astype(int)
    upright = cells * np.exp(-1j * angle)
    while len(seeds) < most:
        taken = np.array([seed.place for seed in seeds]) * np.exp(-1j * angle)
        across = upright.real - taken.real[:, None]
        between = (across.min(0) < 0) & (across.max(0) > 0)
        level = np.abs(upright.imag - taken.imag[np.abs(across).argmin(0)]) < 30
        free = np.zeros_like(ink.mask)
        free[rows, columns] = (np.abs(across).min(0) > 8) & level & (between | (ink.mask[rows, columns] > 0))
        if not (places := peaks(depth(free), _LEAST_DEPTH, 3)):
            break
        seeds.append(Seed(min(places, key=lambda place: (place * np.exp(-1j * angle)).imag), angle, 0))
    return pads if len(seeds) == len(pads) else _grown(ink, ink.marks, seeds)


def _without_joints(pads: list[Pad], turn: complex) -> list[Pad]:
    """Where an inner finger left only its joint, look at the place of its tip: a joint passes for an arch."""
    found = list(pads)
    for place, (left, pad, right) in enumerate(zip(pads, pads[1:], pads[2:], strict=False), 1):
        levels = [(one.middle / turn).imag for one in (left, pad, right)]
        drop = levels[1] - min(levels[0], levels[2])
        if pad.seed.arch < FAINT_ARCH and drop > 18 and levels[1] > (levels[0] + levels[2]) / 2 + 8:
            found[place] = replace(pad, middle=pad.middle - 1j * turn * (drop + 3), width=17, height=26)
    return found


def _is_stray(pad: Pad, ink: Ink) -> bool:
    """Whether a pad is the edge of a print in the next box, or too small for a finger."""
    if pad.seed.arch > SURE_ARCH:
        return False
    across = pad.width * np.exp(1j * pad.seed.angle) / 2
    beside = pad.middle + np.array([-1, 1]) * across * (1 + 2 / pad.width)
    at_edge = not values_at(np.ones_like(ink.mask), beside).all()
    return (at_edge and pad.width < 10) or pad.area < (50 if pad.seed.arch else 90)


def _is_spare(pad: Pad, weakest_finger: Pad) -> bool:
    return pad.seed.arch < SURE_ARCH and _worth(pad) < 0.7 * _worth(weakest_finger)


def _worth(pad: Pad) -> float:
    return min(pad.area, 300) * (0.3 + pad.seed.arch)


def _slant(ink: Ink, pads: Sequence[Pad], turn: complex) -> float:
    """How the ridges below the pads' crowns run: towards 1 if down to the right, and −1 if to the left."""
    below = (np.arange(-6, 7) + 1j * np.arange(10)[:, None]).ravel() * turn
    places = np.array([pad.seed.place for pad in pads])[:, None] + below
    flow = values_at(ink.flow.view(np.complex64)[..., 0], places)
    return float((flow / turn**2).imag.mean()) if pads else 0.0
