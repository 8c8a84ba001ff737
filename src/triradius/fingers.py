"""Finger positions and impression types, numbered as in ANSI/NIST-ITL."""

import re

#: 1 to 5 are the right thumb to little finger, and 6 to 10 the left.
FINGERS = tuple(range(1, 11))
_DIGITS = ("thumb", "index", "middle", "ring", "little")
NAMES = {finger: f"{'right' if finger <= 5 else 'left'} {_DIGITS[(finger - 1) % 5]}" for finger in FINGERS}

RIGHT, LEFT = "right", "left"

#: The positions of the plain thumbs on a card, and the fingers that they show.
PLAIN_THUMBS = {11: 1, 12: 6}
RIGHT_SLAP, LEFT_SLAP, BOTH_THUMBS = 13, 14, 15
#: The positions that show several fingers, and those fingers from the left of the print to its right.
SEVERAL_FINGERS: dict[int, tuple[int, ...]] = {
    RIGHT_SLAP: (2, 3, 4, 5),
    LEFT_SLAP: (10, 9, 8, 7),
    BOTH_THUMBS: (6, 1),
    40: (2, 3),
    41: (3, 4),
    42: (4, 5),
    43: (8, 7),
    44: (9, 8),
    45: (10, 9),
    46: (7, 2),
    47: (2, 3, 4),
    48: (3, 4, 5),
    49: (9, 8, 7),
    50: (10, 9, 8),
    51: (2, 3, 4, 5),
    52: (10, 9, 8, 7),
    53: (1, 2, 3, 4, 5),
    54: (10, 9, 8, 7, 6),
}
#: One finger each, which has a class but no place on a card.
EXTRA_DIGITS = frozenset({16, 17})
#: One print, which the position alone does not place: unknown, unknown ridge skin, and a joint or tip.
UNSTATED = frozenset({0, 18, 19})
PALMS = frozenset({*range(20, 39), *range(81, 87)})
FEET = frozenset(range(60, 80))

PLAIN, ROLLED, LATENT, SWIPE = 0, 1, 4, 8
ROLLED_IMPRESSIONS = frozenset({1, 3, 21, 23, 25, 27, 41})
PLAIN_IMPRESSIONS = frozenset({0, 2, 20, 22, 24, 26, 42})
LATENT_IMPRESSIONS = frozenset({*range(4, 8), *range(12, 16), *range(32, 40)})

#: Why a record has no whole print of a finger: amputated (a partial print may remain), unable to print, scar.
AMPUTATED, UNPRINTED, SCARRED = "XX", "UP", "SR"

_IMPRESSIONS = {"plain": PLAIN, "flat": PLAIN, "rolled": ROLLED, "roll": ROLLED, "latent": LATENT}
_HANDS = {"r": 0, "rt": 0, "rh": 0, "right": 0, "l": 5, "lt": 5, "lh": 5, "left": 5}
_SPELLINGS = {
    1: ("thumb", "t", "1"),
    2: ("index", "pointer", "fore", "i", "2"),
    3: ("middle", "mid", "long", "m", "3"),
    4: ("ring", "r", "4"),
    5: ("little", "pinky", "pinkie", "small", "l", "p", "5"),
}
_BY_NAME = {
    name: offset + digit
    for hand, offset in _HANDS.items()
    for digit, words in _SPELLINGS.items()
    for word in words
    for name in ([hand + word, word + hand] if len(word) > 1 else [hand + word])
}
_SEVERAL_BY_NAME = {
    name: RIGHT_SLAP if offset == 0 else LEFT_SLAP
    for hand, offset in _HANDS.items()
    for word in ("slap", "four", "fourslap", "4slap")
    for name in (hand + word, word + hand)
} | dict.fromkeys(("thumbs", "boththumbs", "twothumbs", "thumbsslap", "slapthumbs"), BOTH_THUMBS)
_FILLER = re.compile(r"fingers?|hand|[\W_]")
_NUMBER = re.compile(r"(?:finger|f|#)?[ _]?([0-9]{1,3})(?:[.,]0+)?")
_LAST_POSITION = 255


def parse_finger(text: str) -> int | None:
    """The position that `text` spells (`7`, `07`, `Left index finger`, `L2`, `LI`, `right slap`), or None."""
    text = text.strip().lower()
    if number := _NUMBER.fullmatch(text):
        return int(number[1]) if int(number[1]) <= _LAST_POSITION else None
    name = _FILLER.sub("", text)
    return _BY_NAME.get(name) or _SEVERAL_BY_NAME.get(name)


def parse_hand(text: str) -> str | None:
    """`RIGHT` or `LEFT` for `R`, `Left hand` and the like; else None."""
    offset = _HANDS.get(_FILLER.sub("", text.lower()))
    return None if offset is None else LEFT if offset else RIGHT


def parse_impression(text: str) -> int | None:
    """The impression type that `text` spells (`rolled`, `plain`, `3`), or None."""
    text = text.strip().lower()
    return int(text) if re.fullmatch(r"[0-9]{1,2}", text) else _IMPRESSIONS.get(text)


def single_finger(position: int | None) -> int | None:
    """The finger, 1 to 10, that a position shows; None for slaps, palms and unknown positions."""
    return position if position in FINGERS else PLAIN_THUMBS.get(position or 0)


def shows_several(position: int | None) -> bool:
    """Whether a position is a slap or another group of fingers."""
    return position in SEVERAL_FINGERS


def is_not_a_finger(position: int | None) -> bool:
    """Whether a position is a palm or a foot."""
    return position in PALMS or position in FEET


def is_stated(position: int | None) -> bool:
    """Whether a position says what its image shows."""
    return position is not None and position not in UNSTATED


def hand_of(position: int | None) -> str | None:
    """`RIGHT` or `LEFT`, if all the fingers that a position shows are of one hand."""
    finger = single_finger(position)
    hands = {on_right_hand(each) for each in ([finger] if finger else SEVERAL_FINGERS.get(position or 0, ()))}
    return None if len(hands) != 1 else RIGHT if hands.pop() else LEFT


def on_right_hand(finger: int) -> bool:
    return finger <= 5


def opposite(finger: int) -> int:
    """The same finger of the other hand."""
    return finger + 5 if on_right_hand(finger) else finger - 5
