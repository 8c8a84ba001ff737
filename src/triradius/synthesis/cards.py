"""Ten-print cards in the layout of the FD-258, eight inches square at 500 ppi."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from triradius.fingers import FINGERS, NAMES
from triradius.patterns import LEFT_LOOP, NATURAL_SHARES, RIGHT_LOOP
from triradius.synthesis.prints import synthesize
from triradius.synthesis.slaps import Placed, Sheet, plain_impression, press_slap

SIDE = 4000
#: A rolled print's box, and the top of the first row of them.
_BOX_WIDTH, _BOX_HEIGHT, _TOP = 800, 750, 1480
_PLAIN_TOP = _TOP + 2 * _BOX_HEIGHT
#: The edges of the boxes for the left fingers, the left thumb, the right thumb and the right fingers.
_PLAIN_EDGES = (0, 1600, 2000, 2400, SIDE)
_PLAIN_CAPTIONS = ("LEFT FOUR FINGERS", "LEFT THUMB", "RIGHT THUMB", "RIGHT FOUR FINGERS")
_FORM_INK = (110,)
#: The share of loops that open towards the little finger.
_ULNAR = 0.93


@dataclass(frozen=True, slots=True, eq=False)
class SyntheticCard:
    """A card's pixels, the class of each finger by position, and where each impression lies."""

    pixels: np.ndarray
    patterns: dict[int, str]
    placed: list[Placed]


def synthesize_card(
    rng: np.random.Generator, patterns: Mapping[int, str] | None = None, wear: float | None = 0.15
) -> SyntheticCard:
    """A new person's card. `patterns` gives the fingers' classes, and leaves the others' boxes empty."""
    patterns = dict(patterns or {finger: _random_pattern(finger, rng) for finger in FINGERS})
    prints = {finger: synthesize(pattern, rng, wear) for finger, pattern in patterns.items()}
    rolled = {finger: own.pixels for finger, own in prints.items()}
    plain = {finger: plain_impression(own, finger) for finger, own in prints.items()}
    sheet = compose_card(rolled, plain, rng)
    return SyntheticCard(sheet.pixels, patterns, sheet.placed)


def compose_card(
    rolled: Mapping[int, np.ndarray],
    plain: Mapping[int, np.ndarray],
    rng: np.random.Generator,
    form: np.ndarray | None = None,
    stray: float = 60.0,
) -> Sheet:
    """A card of these prints, keyed by position. Each lies up to `stray` pixels off the middle of its box."""
    sheet = Sheet(draw_form() if form is None else form.copy())
    for finger, pixels in rolled.items():
        row, column = divmod(finger - 1, 5)
        middle = complex((column + 0.5) * _BOX_WIDTH, _TOP + (row + 0.5) * _BOX_HEIGHT)
        middle += complex(*rng.uniform(-stray, stray, 2))
        sheet.press(pixels, middle, rng.normal(0, 0.06))
        sheet.placed.append(Placed(finger, True, middle))
    boxes = zip(((7, 8, 9, 10), (6,), (1,), (2, 3, 4, 5)), pairwise(_PLAIN_EDGES), strict=True)
    for fingers, (left, right) in boxes:
        middle = complex((left + right) / 2, (_PLAIN_TOP + SIDE) / 2 + rng.uniform(-40, 20))
        prints = {finger: plain[finger] for finger in fingers if finger in plain}
        if prints and len(fingers) == 1:
            sheet.press(plain[fingers[0]], middle, rng.normal(0, 0.05))
            sheet.placed.append(Placed(fingers[0], False, middle))
        elif prints:
            inwards = rng.uniform(-0.05, 0.25) * (1 if left == 0 else -1)
            press_slap(sheet, prints, middle, rng, angle=inwards, gap=rng.uniform(10, 50))
    return sheet


def draw_form() -> np.ndarray:
    """An empty card."""
    form = np.full((SIDE, SIDE), 255, np.uint8)

    def rule(start: tuple[int, int], end: tuple[int, int], thickness: int = 6) -> None:
        cv2.line(form, start, end, _FORM_INK, thickness)

    def caption(text: str, x: int, y: int, size: float = 1.1) -> None:
        cv2.putText(form, text, (x + 25, y), 0, size, _FORM_INK, round(2 * size), cv2.LINE_AA)

    caption("SYNTHETIC PRINTS OF NO REAL PERSON", 40, 200, 3)
    for row, headings in enumerate((("NAME", "DATE"), ("SIGNATURE", "NUMBER"), ("TAKEN BY", "CLASS"))):
        y = 340 + 380 * row
        rule((0, y), (SIDE, y))
        for x, heading in zip((0, 2150), headings, strict=True):
            caption(heading, x, y + 55)
    rule((2150, 340), (2150, _TOP))
    for y, thickness in (_TOP, 24), (_TOP + _BOX_HEIGHT, 6), (_PLAIN_TOP, 6):
        rule((0, y), (SIDE, y), thickness)
    for x in range(_BOX_WIDTH, SIDE, _BOX_WIDTH):
        rule((x, _TOP), (x, _PLAIN_TOP))
    for finger in FINGERS:
        row, column = divmod(finger - 1, 5)
        caption(
            f"{finger}. {NAMES[finger].upper()}", column * _BOX_WIDTH, _TOP + (row + 1) * _BOX_HEIGHT - 25
        )
    for x, text in zip(_PLAIN_EDGES, _PLAIN_CAPTIONS, strict=False):
        caption(text, x, SIDE - 40)
        if x:
            rule((x, _PLAIN_TOP), (x, SIDE))
    return form


def _random_pattern(finger: int, rng: np.random.Generator) -> str:
    shares = np.array(list(NATURAL_SHARES.values()))
    pattern = str(rng.choice(list(NATURAL_SHARES), p=shares / shares.sum()))
    if pattern not in (LEFT_LOOP, RIGHT_LOOP):
        return pattern
    return RIGHT_LOOP if (finger <= 5) == (rng.random() < _ULNAR) else LEFT_LOOP
