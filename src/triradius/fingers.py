"""Finger positions and impression types, numbered as in ANSI/NIST-ITL."""

import re

#: 1 to 5 are the right thumb to little finger, and 6 to 10 the left.
FINGERS = tuple(range(1, 11))
_DIGITS = ("thumb", "index", "middle", "ring", "little")
NAMES = {finger: f"{'right' if finger <= 5 else 'left'} {_DIGITS[(finger - 1) % 5]}" for finger in FINGERS}

#: The positions of the plain thumbs on a card, and the fingers that they show.
PLAIN_THUMBS = {11: 1, 12: 6}
ROLLED_IMPRESSIONS = frozenset({1, 3})
LATENT_IMPRESSIONS = frozenset({4, 5, 6, 7})

_IMPRESSIONS = {"plain": 0, "flat": 0, "rolled": 1, "roll": 1, "latent": 4}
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
_FILLER = re.compile(r"finger|hand|[\W_]")
_NUMBER = re.compile(r"(?:finger|f|#)?[ _]?([0-9]{1,3})(?:[.,]0+)?")
_LAST_POSITION = 255


def parse_finger(text: str) -> int | None:
    """The position that `text` spells (`7`, `07`, `Left index finger`, `L2`, `LI`), or None."""
    text = text.strip().lower()
    if number := _NUMBER.fullmatch(text):
        return int(number[1]) if int(number[1]) <= _LAST_POSITION else None
    return _BY_NAME.get(_FILLER.sub("", text))


def parse_impression(text: str) -> int | None:
    """The impression type that `text` spells (`rolled`, `plain`, `3`), or None."""
    text = text.strip().lower()
    return int(text) if re.fullmatch(r"[0-9]{1,2}", text) else _IMPRESSIONS.get(text)


def single_finger(position: int | None) -> int | None:
    """The finger, 1 to 10, that a position shows; None for slaps, palms and unknown positions."""
    return position if position in FINGERS else PLAIN_THUMBS.get(position or 0)


def shows_several(position: int) -> bool:
    """Whether a position is a slap, a palm or the like. 19 is one print that further fields describe."""
    return position > max(PLAIN_THUMBS) and position != 19


def on_right_hand(finger: int) -> bool:
    return finger <= 5


def opposite(finger: int) -> int:
    """The same finger of the other hand."""
    return finger + 5 if on_right_hand(finger) else finger - 5
