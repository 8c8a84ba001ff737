"""Whose finger a file shows, going by its name and its folders'."""

import os
import re
from pathlib import PurePath
from typing import NamedTuple

from triradius.datasets.layouts import socofing_sample
from triradius.fingers import FINGERS, parse_finger, parse_impression

_WORD = re.compile(r"[^\W_]+")
_HAND = re.compile(r"(?:r|l|right|left)(?:[\W_]*hand)?", re.IGNORECASE)
_LONGEST_FINGER_NAME = 4
_LAST_POSITION = 15


class Name(NamedTuple):
    person: str
    #: The ANSI/NIST position, which for 11 to 15 is a plain thumb or a slap.
    finger: int
    #: The folder that the person is named after, if they are: another of that name is another person.
    folder: str | None = None
    impression: int | None = None


def parse_name(path: str | os.PathLike[str]) -> Name | None:
    """Read `017_03.png`, `ann/right_index.png`, `ann/left/thumb_rolled.png` or SOCOFing's names.

    Looks at no file. None for a name that is of no such form, or could be read in two ways.
    """
    path = PurePath(path)
    if (sample := socofing_sample(path)) and sample.person and sample.finger:
        return Name(sample.person, sample.finger)
    stem, folder, impression = path.stem, path.parent, None
    for word in reversed(list(_WORD.finditer(stem))):
        if word[0].isalpha() and (kind := parse_impression(word[0])) is not None:
            stem, impression = stem[: word.start()] + stem[word.end() + 1 :], kind
    hand = ""
    while True:
        if folder.name.isalpha() and (kind := parse_impression(folder.name)) is not None:
            impression = kind if impression is None else impression
        elif _HAND.fullmatch(folder.name):
            hand = folder.name
        else:
            break
        folder = folder.parent
    person, finger = _split(stem, hand)
    if finger is None or not (person or folder.name):
        return None
    return Name(person or folder.name, finger, None if person else str(folder), impression)


def _split(stem: str, hand: str) -> tuple[str, int | None]:
    """What comes before the finger's name, and the finger. `hand` is the name of a folder such as `left`."""
    words = list(_WORD.finditer(stem))
    for first in range(max(0, len(words) - _LONGEST_FINGER_NAME), len(words)):
        text = stem[words[first].start() : words[-1].end()]
        finger = (hand and parse_finger(f"{hand} {text.lstrip('0')}")) or parse_finger(text)
        if not finger or finger > _LAST_POSITION or re.search(r"[0-9]{3}", text):
            continue
        before = [word[0] for word in words[:first]]
        # In 012_3_1 the last number may count impressions; in ann_left_03, 3 may be either hand's.
        counted = len(before) > 1 and all(map(str.isdecimal, before)) and parse_finger(before[-1]) in FINGERS
        # In scan1.7 it is more likely part of a version.
        dotted = re.search(r"[0-9]\.$", stem[: words[first].start()])
        if text.isdecimal() and before and (counted or dotted or _HAND.fullmatch(before[-1])):
            break
        return stem[: words[first].start()].rstrip("_-. "), finger
    return stem, None
