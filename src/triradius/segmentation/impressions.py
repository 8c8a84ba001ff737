"""Deciding what an image of impressions is: one print, a slap, a card or a page."""

from collections.abc import Sequence

import cv2

from triradius.decision.refusals import Reason, Refusal
from triradius.fingers import PLAIN, PLAIN_IMPRESSIONS, SEVERAL_FINGERS, is_stated
from triradius.reading.prints import Print
from triradius.segmentation.boxes import recorded_fingers
from triradius.segmentation.cards import read_card
from triradius.segmentation.grid import Grid, find_grid
from triradius.segmentation.hands import Row, name_fingers
from triradius.segmentation.ink import CELLS_PER_INCH, Ink, map_ink
from triradius.segmentation.pads import SURE_ARCH, Found, cut_out
from triradius.segmentation.pages import accounts_for, find_prints
from triradius.segmentation.resolution import page_resolution
from triradius.segmentation.sizes import may_hold_several
from triradius.segmentation.slaps import find_row

#: A card is eight inches wide, and the largest page to search is A3 with its margins.
_CARD_INCHES, _MOST_SQUARE_INCHES = 5.5, 250
#: Below this resolution, ridges are under three and a half pixels apart.
_LEAST_CARD_PPI = 180
#: An image that is narrower than this, in inches, holds no print worth a search.
_LEAST_INCHES = 0.4
#: Ink that spans no more than this, either way, is taken for one rolled print.
_ROLLED_INCHES = 1.15


def cut_impressions(image: Print, several: bool) -> list[Print]:
    """The fingers in an image of ink or from a scanner; none where the image is best left whole.

    `several` cuts even a lone print from its ground.
    """
    ppi = page_resolution(image)
    if not (several or may_hold_several(image, ppi)):
        return []
    rows, columns = (side / ppi for side in image.shape)
    may_be_card = max(rows, columns) > _CARD_INCHES
    if may_be_card and (grid := find_grid(image)):
        return _cut_card(image, grid, ppi)
    if rows * columns > _MOST_SQUARE_INCHES or min(rows, columns) < _LEAST_INCHES:
        return []
    ink = map_ink(image, ppi)
    if image.finger in SEVERAL_FINGERS:
        found = _stated_fingers(image, ink, image.finger)
    else:
        found = _any_fingers(image, ink)
        # Without ridges the resolution was a guess, and this may be a card after all.
        known = is_stated(image.finger) or _are_clear(found, ink)
        if not (may_be_card or known) and (grid := find_grid(image)):
            return _cut_card(image, grid, ppi)
        if len(found) < (3 if is_stated(image.finger) else 1 if several else 2):
            return []
        # One rolled print can arch in several places. If it is two small ones, the model will see as much.
        if not several and max(cv2.boundingRect(ink.mask)[2:]) < _ROLLED_INCHES * CELLS_PER_INCH:
            return []
    return cut_out(image, ink, found)


def _are_clear(found: Sequence[Found], ink: Ink) -> bool:
    """Whether these are a slap's fingers, or one or two prints that are most of the ink on the page."""
    if any(one.impression == PLAIN for one in found):
        return True
    return 0 < len(found) <= 2 and 2 * sum(one.pad.area for one in found) > ink.mask.sum()


def _cut_card(image: Print, grid: Grid, ppi: float) -> list[Print]:
    if grid.ppi < _LEAST_CARD_PPI:
        raise Refusal(Reason.too_coarse, grid.ppi)
    if not 0.75 < ppi / grid.ppi < 1.33:
        ppi = grid.ppi
    ink = map_ink(image, ppi)
    found = read_card(ink, grid)
    if any(one.pad.seed.arch > SURE_ARCH for one in found):
        return cut_out(image, ink, found)
    # A coarse scan that has been enlarged, as in many a PDF, has blots where its prints should be.
    raise Refusal(Reason.too_coarse if grid.has_blots(image) else Reason.not_a_fingerprint, grid.ppi)


def _stated_fingers(image: Print, ink: Ink, position: int) -> list[Found]:
    """The fingers of an image that is said to hold several."""
    row = find_row(ink, len(SEVERAL_FINGERS[position]))
    found = recorded_fingers(image, ink, row) or _named(row, name_fingers(row, position))
    # A lone finger that fills the image is not what the position says, and nothing tells which is wrong.
    if not any(one.pad.seed.arch for one in found) or (
        len(found) == 1 and min(ink.mask.shape) < 1.3 * CELLS_PER_INCH
    ):
        return []
    return _as_plain(image, found)


def _any_fingers(image: Print, ink: Ink) -> list[Found]:
    prints = find_prints(ink)
    if len(prints) <= 8:
        row = find_row(ink)
        if (row.is_hand or len(prints) > 1 or (prints and len(row.pads) > 2)) and accounts_for(
            row, prints, ink
        ):
            found = _named(row, name_fingers(row, None, image.hand))
            return _as_plain(image, found) if row.is_hand else found
    return [Found(pad, None, None) for pad in prints]


def _named(row: Row, fingers: Sequence[int | None]) -> list[Found]:
    return [Found(pad, finger, None) for pad, finger in zip(row.pads, fingers, strict=True)]


def _as_plain(image: Print, found: list[Found]) -> list[Found]:
    impression = image.impression if image.impression in PLAIN_IMPRESSIONS else PLAIN
    return [one._replace(impression=impression) for one in found]
