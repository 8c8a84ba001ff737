"""The prints on a ten-print card: ten rolled ones in two rows, and below them the plain ones."""

from collections.abc import Iterator, Sequence

import numpy as np

from triradius.fingers import LEFT_SLAP, PLAIN, RIGHT_SLAP, ROLLED
from triradius.segmentation.grid import Grid
from triradius.segmentation.hands import name_fingers, right_hand_odds
from triradius.segmentation.ink import Ink
from triradius.segmentation.pads import (
    FAINT_ARCH,
    PLAIN_REACH,
    ROLLED_REACH,
    SURE_ARCH,
    Found,
    Pad,
    Seed,
    arch_towards,
    at,
    depth,
    grow,
    peaks,
)
from triradius.segmentation.pages import find_prints
from triradius.segmentation.slaps import find_row

#: The evidence that settles which way up a card is; one loop gives about this much.
_SURE_WAY_UP = 1.5
#: A print whose middle is this near to a line, in boxes, is in neither box.
_ON_THE_LINE = 0.06
#: The log odds from a slap's shape that outweigh the box that it is in.
_OTHER_HAND = 6.5
#: The plain thumbs' positions, and the middles of their boxes.
_THUMBS = {12: 2.25, 11: 2.75}


def read_card(ink: Ink, grid: Grid) -> list[Found]:
    """The rolled prints by position, and then the plain ones from the left. An empty box gives nothing."""
    rows, columns = np.indices(ink.mask.shape)
    points = np.asarray(columns + 0.5 + 1j * (rows + 0.5)) * ink.step
    evidence = _way_up(ink, grid, grid.to_boxes(points))
    grid = grid if evidence > 0 else grid.upside_down()
    boxes = grid.to_boxes(points)
    found = list(_rolled(ink, grid, boxes))
    rest = ink.within(~_covered(ink, found))
    found += _plain(rest.within((boxes.imag > 1.9) & (np.abs(boxes.real - 2.5) < 2.8)), grid, boxes)
    found += [Found(pad, None, None) for pad in find_prints(rest.within(~_covered(ink, found, joints=True)))]
    return found if abs(evidence) > _SURE_WAY_UP else [one._replace(finger=None) for one in found]


def _way_up(ink: Ink, grid: Grid, boxes: np.ndarray) -> float:
    """Above 0 if the grid is upright: the rolled prints arch upwards, and the plain ones lie below."""
    up, down = arch_towards(ink, grid.angle), arch_towards(ink, grid.angle + np.pi)
    corners = np.floor(boxes.real) + 1j * np.floor(boxes.imag)
    areas = [corners == complex(column, row) for row in range(2) for column in range(5)]
    arches = sum(up.max(initial=0, where=area) - down.max(initial=0, where=area) for area in areas)
    below = len(peaks(up * (boxes.imag > 2), SURE_ARCH, 7)) - len(
        peaks(down * (boxes.imag < 0), SURE_ARCH, 7)
    )
    return float(arches / 0.12 + 0.7 * np.clip(below, -4, 4) + 2 * grid.thumbs)


def _rolled(ink: Ink, grid: Grid, boxes: np.ndarray) -> Iterator[Found]:
    in_rows = (np.abs(boxes.real - 2.5) < 2.6) & (np.abs(boxes.imag - 0.95) < 1.05)
    # A smudged print has no arch, but in the middle of a box it still deserves its row.
    central = in_rows & (np.abs(boxes.real % 1 - 0.5) < 0.3) & (np.abs(boxes.imag % 1 - 0.5) < 0.3)
    seeds = _seeds(ink, grid.angle, in_rows, central, 0.55 * abs(grid.across) / ink.step)
    by_position: dict[int, Pad] = {}
    unplaced = []
    for pad in grow(ink.mask, seeds, ROLLED_REACH):
        middle = complex(grid.to_boxes(np.array(ink.to_pixels((pad.middle + pad.seed.place) / 2))))
        column, row = int(np.clip(middle.real, 0, 4)), int(np.clip(middle.imag, 0, 1))
        to_line = min(abs(middle.imag - 1), *(abs(middle.real - line) for line in range(1, 5)))
        if to_line > _ON_THE_LINE and 5 * row + column + 1 not in by_position:
            by_position[5 * row + column + 1] = pad
        elif pad.seed.arch > SURE_ARCH:
            unplaced.append(pad)
    yield from (Found(by_position[finger], finger, ROLLED) for finger in sorted(by_position))
    yield from (Found(pad, None, ROLLED) for pad in unplaced)


def _plain(ink: Ink, grid: Grid, boxes: np.ndarray) -> list[Found]:
    thumbs = {}
    deep = depth(ink.mask)
    for position, middle in _THUMBS.items():
        box = (np.abs(boxes.real - middle) < 0.19) & (boxes.imag > 2.1)
        if seeds := _seeds(ink, grid.angle, box, box, np.inf):
            thumbs[position] = seeds[0]
    # The slaps' fingers compete for the cells, since they often cross into the thumbs' boxes.
    beside = [
        Seed(place, grid.angle, 0)
        for place in peaks(deep, 4, 3)
        if all(abs(((place - seed.place) / np.exp(1j * grid.angle)).real) > 15 for seed in thumbs.values())
    ]
    pads = grow(ink.mask, [*thumbs.values(), *beside], PLAIN_REACH)
    # Forms without the FD-258's line between the thumbs may put them in either order.
    middle_ones = [
        Found(pad, position if grid.thumbs > 0 else None, PLAIN)
        for position, pad in zip(thumbs, pads, strict=False)
    ]
    rest = ink.within(~_covered(ink, middle_ones, joints=True, margin=0))
    left = _slap(rest.within(boxes.real < 2.2), grid, LEFT_SLAP)
    return [*left, *middle_ones, *_slap(rest.within(boxes.real > 2.8), grid, RIGHT_SLAP)]


def _slap(ink: Ink, grid: Grid, position: int) -> list[Found]:
    row = find_row(ink, about=grid.angle)
    if not any(pad.seed.arch for pad in row.pads):
        return []
    other_hand = row.is_hand and right_hand_odds(row) * (1 if position == LEFT_SLAP else -1) > _OTHER_HAND
    fingers = [None] * 4 if other_hand else name_fingers(row, position)
    return [Found(pad, finger, PLAIN) for pad, finger in zip(row.pads, fingers, strict=True)]


def _seeds(ink: Ink, angle: float, for_arches: np.ndarray, for_blots: np.ndarray, apart: float) -> list[Seed]:
    """The best arches in one area, and then the deepest prints in another, each `apart` from those before."""
    arch, deep = arch_towards(ink, angle), depth(ink.mask)
    crowns = [Seed(p, angle, at(arch, p)) for p in peaks(arch, FAINT_ARCH, 4) if at(for_arches, p)]
    blots = [Seed(p, angle, 0) for p in peaks(deep, 5, 3) if at(for_blots, p)]
    seeds: list[Seed] = []
    for seed in crowns + blots:
        counts = seed.arch > SURE_ARCH or at(for_blots, seed.place)
        if counts and all(abs(seed.place - other.place) > apart for other in seeds):
            seeds.append(seed)
    return seeds


def _covered(ink: Ink, found: Sequence[Found], joints: bool = False, margin: float = 1) -> np.ndarray:
    """The cells of these prints, and if asked those of the joints below them."""
    covered = np.zeros_like(ink.mask)
    for one in found:
        one.pad.paint(covered, margin, 30 if joints else 0)
    return covered > 0
