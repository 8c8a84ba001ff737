"""The Henry line with the FBI's extensions, by chapter IV of *The Science of Fingerprints*.

Each function takes the ten fingers as they are filed, from the right thumb to the left little finger.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from triradius.fingers import FINGERS

#: Stands for a letter or a count that is not known.
UNKNOWN = "?"
#: The letters of a loop of unknown side, and of an arch that may be plain or tented.
ANY_LOOP, ANY_ARCH = "L", "E"
LOOPS = ("U", "R", ANY_LOOP)

#: What a whorl on each finger adds to the numerator and the denominator.
VALUES = {
    finger: (0, 32 >> (finger + 1) // 2) if finger % 2 else (32 >> finger // 2, 0) for finger in FINGERS
}
#: The highest count of each group but the last: for the index, middle and ring fingers, and for a thumb.
_SUBSECONDARY = ((9,), (10,), (13,))
_SECOND_SUBSECONDARY = ((5, 12), (8, 14), (10, 18))
_MAJOR, _MAJOR_OPPOSITE_LARGE = (11, 16), (17, 22)
_SMALL_LETTERS = {"A": "a", "T": "t", "R": "r", "U": "-", "W": "-"}
_KEY_FINGERS = (1, 2, 3, 4, 6, 7, 8, 9)


class Filed(NamedTuple):
    """One finger as it goes into the line."""

    #: A, T, U, R or W, or one of the two above.
    letter: str
    #: The count to write as a key or a final.
    ridges: int | None = None
    #: The least and most count, which give the letter of a loop's group if they agree on it.
    span: tuple[int, int] | None = None
    tracing: str | None = None


def primary(ten: Sequence[Filed]) -> tuple[int, int]:
    whorls = [VALUES[finger] for finger, filed in enumerate(ten, 1) if filed.letter == "W"]
    return 1 + sum(top for top, _ in whorls), 1 + sum(bottom for _, bottom in whorls)


def secondary(hand: Sequence[Filed]) -> str:
    """One hand's, such as `aU-2t`: a dash keeps the place of a finger before a later small letter."""
    thumb, _, *others = (_SMALL_LETTERS.get(filed.letter, UNKNOWN) for filed in hand)
    runs = ((letter, len(list(run))) for letter, run in groupby("".join(others).rstrip("-")))
    after = "".join(
        f"{times}{letter}" if times > 1 and letter.isalpha() else letter * times for letter, times in runs
    )
    return thumb.strip("-") + (hand[1].letter if hand[1].letter in _SMALL_LETTERS else UNKNOWN) + after


def has_small_letters(ten: Sequence[Filed]) -> bool:
    """If so, the line has neither a major nor a subsecondary."""
    return any(filed.letter not in "UW" for place, filed in enumerate(ten) if place % 5 != 1)


def line(ten: Sequence[Filed], *, with_counts: bool = True) -> str:
    """Such as `24 L 1 R OOO 17 / L 1 R OOO`: key, major, primary, secondary, subsecondary and final."""
    hands = ten[:5], ten[5:]
    rows = [[str(value), secondary(hand)] for value, hand in zip(primary(ten), hands, strict=True)]
    if not has_small_letters(ten):
        for row, major, hand in zip(rows, _majors(ten[0], ten[5]), hands, strict=True):
            row[:] = [major, *row, _of_three(hand, _SUBSECONDARY, "IO")]
    if with_counts and (key := key_finger(ten)):
        rows[0].insert(0, str(ten[key - 1].ridges or UNKNOWN))
    if with_counts and (final := final_finger(ten)):
        rows[final > 5].append(str(ten[final - 1].ridges or UNKNOWN))
    return " / ".join(" ".join(row) for row in rows)


def second_subsecondary(ten: Sequence[Filed]) -> str | None:
    """Such as `LLL/LMM`. It divides the subsecondary, so a line with small letters has none."""
    if has_small_letters(ten):
        return None
    return "/".join(_of_three(hand, _SECOND_SUBSECONDARY, "SML") for hand in (ten[:5], ten[5:]))


def key_finger(ten: Sequence[Filed]) -> int | None:
    return next((finger for finger in _KEY_FINGERS if ten[finger - 1].letter in LOOPS), None)


def final_finger(ten: Sequence[Filed]) -> int | None:
    return next((finger for finger in (5, 10) if ten[finger - 1].letter in LOOPS), None)


def boundaries(finger: int) -> tuple[int, ...]:
    """The counts after which a loop on this finger may change its letter in the line."""
    place = (finger - 1) % 5
    if place == 0:
        return _MAJOR + (_MAJOR_OPPOSITE_LARGE if finger == 1 else ())
    return () if place == 4 else _SUBSECONDARY[place - 1]


def _of_three(hand: Sequence[Filed], limits: Sequence[Sequence[int]], letters: str) -> str:
    return "".join(_symbol(filed, own, letters) for filed, own in zip(hand[1:4], limits, strict=True))


def _majors(right: Filed, left: Filed) -> tuple[str, str]:
    below = _symbol(left, _MAJOR, "SML")
    usual, shifted = (_symbol(right, limits, "SML") for limits in (_MAJOR, _MAJOR_OPPOSITE_LARGE))
    if left.letter in LOOPS and below == UNKNOWN and usual != shifted:
        return UNKNOWN, below
    return shifted if below == "L" else usual, below


def _symbol(filed: Filed, limits: Sequence[int], letters: str) -> str:
    """A whorl's tracing, or the letter of a loop's count. An arch leaves its place blank."""
    if filed.letter not in LOOPS:
        return (filed.tracing or UNKNOWN) if filed.letter == "W" else ""
    groups = {letters[bisect_left(limits, count)] for count in filed.span or ()}
    return groups.pop() if len(groups) == 1 else UNKNOWN
