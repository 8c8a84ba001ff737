"""Whose finger a file shows, going by its name and its folders'."""

# pathlib would cost more than all the rest, for every file of a run.
# ruff: noqa: PTH118, PTH119, PTH120, PTH122

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from triradius.datasets.layouts import SD4_NAME, SOCOFING_NAME
from triradius.fingers import (
    BOTH_THUMBS,
    FINGERS,
    hand_of,
    parse_finger,
    parse_hand,
    parse_impression,
    shows_several,
)
from triradius.patterns import LOOP, PATTERNS
from triradius.tables.spellings import parse_label

#: Says whether there is a file or folder at a path.
Exists = Callable[[str], bool]

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_LONGEST_FINGER_NAME = 4
#: Long, Little and Ring are surnames too, but these are not.
_PLAINLY_DIGITS = ("thumb", "index", "middle")
#: What file managers and people add to a second file of one name.
_COPY = re.compile(r"(?:\s*\([0-9]+\)|[\W_]+(?:copy|retake)(?:[\W_]*[0-9]+)?)+$", re.IGNORECASE)
#: What scanners and cameras call their files, which is nobody's name.
_NOBODY = (
    "scan|scanned|img|image|imagen|bild|pic|picture|photo|foto|dsc|dscn|capture|frame|page|file|"
    "fp|print|fingerprint|finger|untitled|screenshot|card|slap"
)
_IS_NOBODY = re.compile(rf"(?:(?:{_NOBODY})s?[\W_]*)+", re.IGNORECASE)
_IS_NO_ID = re.compile(
    rf"\D+|(?:{_NOBODY})[\W_]*[0-9]+|.*(?:19|20)[0-9]{{2}}[-_]?[0-9]{{2}}[-_]?[0-9]{{2}}.*", re.IGNORECASE
)


class Name(NamedTuple):
    """What a name says. `Name()` says nothing."""

    person: str | None = None
    #: The ANSI/NIST position.
    finger: int | None = None
    #: The path that the person is named in, unless their name is an id that holds in every folder.
    place: str | None = None
    impression: int | None = None
    hand: str | None = None
    #: Whether it numbers the impressions of its finger, as `ann_left_index_2.png` does.
    is_repeat: bool = False
    #: The two ways in which it can be read, if that is why it says nothing.
    doubt: str | None = None


class _Folders(NamedTuple):
    """What the folders above a file say."""

    #: The nearest that is named for none of the things below, as a path without those that are.
    named: str
    hand: str | None
    impression: int | None
    #: The name of a folder for one finger, such as `index` or `left_index`.
    finger: str | None
    has_class: bool


def parse_name(path: str, exists: Exists = os.path.exists) -> Name:
    """Read `017_03.png`, `ann/right_index.png`, `left/ann/thumb_rolled.png`, or SD4's or SOCOFing's names.

    Give the whole path. `exists` is asked about its neighbours, where they settle what it means.
    """
    parent, file = os.path.split(path)
    stem, suffix = os.path.splitext(file)
    if socofing := SOCOFING_NAME.fullmatch(stem):
        return Name(socofing[1], parse_finger(socofing[3]))
    if sd4 := SD4_NAME.fullmatch(stem):  # The first number is the finger's, not the person's.
        return Name(finger=int(sd4[2]) if int(sd4[2]) in FINGERS else None)
    folders = _read_folders(parent, exists)
    text, impression = _COPY.sub("", stem), folders.impression
    for word in reversed(list(_WORD.finditer(text))):
        if word[0].isalpha() and (kind := parse_impression(word[0])) is not None:
            text, impression = text[: word.start()] + text[word.end() + 1 :], kind
    if folders.finger and text.isdecimal():
        text = f"{folders.finger}_{text}"
    name, number = _split(text, folders.hand)
    if name.person is None:
        return name
    is_nobody = bool(_IS_NOBODY.fullmatch(name.person) or _is_class(name.person))
    if number:
        # A card's positions run from 1 to 15, so files that are numbered beyond that are only counted.
        before = os.path.join(parent, text[: text.rindex(number)])
        beyond = [BOTH_THUMBS + 1, *([] if name.person else ["0", "00"])]
        if (
            is_nobody
            or any(exists(f"{before}{each}{suffix}") for each in beyond)
            or (folders.has_class and not name.person)
        ):
            return Name(doubt=f"{number} may count the files or be the finger")
        if shows_several(name.finger):
            # Only the image can show that this is a slap, and not the thirteenth of a few files.
            name = name._replace(finger=None)
    person, place, folder_name = name.person, None, os.path.basename(folders.named)
    if not person or is_nobody or (person == folder_name and _IS_NO_ID.fullmatch(person)):
        person, place = folder_name, folders.named
    elif _IS_NO_ID.fullmatch(person):
        place = os.path.join(folders.named, person)
    return name._replace(person=person or None, place=place, impression=impression)


def _split(text: str, hand: str | None) -> tuple[Name, str | None]:
    """The finger at the end of a name, with what comes before it as `person`; and its bare number, if any."""
    words = list(_WORD.finditer(text))
    if len(words) > 1 and (last := words[-1][0]).isdecimal():
        previous = words[-2][0]
        named, _ = (Name(), None) if previous.isdecimal() else _finger_at_end(text, words[:-1], hand)
        # LI and RR are fingers, but Li is a name too.
        if named.finger and (len(previous) > 2 or not previous.isalpha()):
            return named._replace(is_repeat=True), None
        if previous.isdecimal():  # As in 012_3_1 and ann_03_1, but not person_1_03.
            padded = previous.startswith("0") and not last.startswith("0")
            two_fingers = parse_finger(previous) in FINGERS and (
                padded or all(w[0].isdecimal() for w in words)
            )
        else:
            two_fingers = bool(named.finger or _names_digit(previous))
        if (two_fingers and len(words) > 2) or previous.lower() in _PLAINLY_DIGITS:
            return Name(doubt=f"{last} may count impressions or be the finger"), None
        if parse_hand(previous) and not parse_finger(f"{previous} {last}"):
            return Name(doubt=f"{last} may count impressions or be a finger of that hand"), None
        if re.search(r"[0-9]\.$", text[: words[-1].start()]):
            return Name(doubt=f"{last} may be part of a version or be the finger"), None
    return _finger_at_end(text, words, hand)


def _finger_at_end(text: str, words: list[re.Match[str]], hand: str | None) -> tuple[Name, str | None]:
    for first in words[-_LONGEST_FINGER_NAME:]:
        ending, before = text[first.start() : words[-1].end()], text[: first.start()].rstrip("_-. ")
        finger = (hand and parse_finger(f"{hand} {ending.lstrip('0')}")) or parse_finger(ending)
        if finger and finger <= BOTH_THUMBS and not re.search(r"[0-9]{3}", ending):
            if hand and hand_of(finger) not in (hand, None):
                return Name(doubt=f"its folder says the {hand} hand, and its name the other"), None
            return Name(before, finger, hand=hand_of(finger)), ending if ending.isdecimal() else None
        # A slap is often named for its hand alone.
        if len(ending) > 3 and (parse_hand(ending) or ending.lower() == "slap"):
            return Name(before, hand=parse_hand(ending) or hand), None
    return Name(), None


def _is_class(name: str) -> bool:
    return len(name) > 2 and parse_label(name) in (*PATTERNS, LOOP) and not parse_hand(name)


def _names_digit(word: str) -> bool:
    return len(word) > 2 and parse_finger(f"left {word}") in FINGERS


def _read_folders(path: str, exists: Exists) -> _Folders:
    """The hand may also be named above the person's folder, as in `left/ann/3.png`."""
    hand = impression = finger = named = None
    has_class = False

    def is_beside(*names: str) -> bool:
        return any(exists(os.path.join(os.path.dirname(path), each)) for each in names)

    while name := os.path.basename(path):
        if name.isalpha() and (kind := parse_impression(name)) is not None:
            impression = kind if impression is None else impression
        elif parse_hand(name) and not is_beside("W", "w", "whorl", "Whorl"):  # Else L and R hold loops.
            hand = hand or parse_hand(name)
        elif named:
            break
        elif parse_hand(name) or _is_class(name) or (name.upper() in ("A", "T", "W") and is_beside("L", "l")):
            has_class = True
        elif (
            (_names_digit(name) and is_beside(*_PLAINLY_DIGITS))
            or name.lower() in _PLAINLY_DIGITS
            or (len(name) > 5 and not name[-1].isdecimal() and parse_finger(name))
        ):
            finger = name
        else:
            named = name
        path = os.path.dirname(path)
    return _Folders(os.path.join(path, named) if named else path, hand, impression, finger, has_class)
