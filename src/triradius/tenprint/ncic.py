"""The NCIC fingerprint classification: two characters a finger, from the right thumb to the left little."""

import re
from collections.abc import Mapping

from triradius.fingers import FINGERS
from triradius.patterns import ACCIDENTAL, ARCH, CENTRAL_POCKET, DOUBLE_LOOP, PLAIN, TENTED_ARCH, WHORL
from triradius.tables.spellings import MISSING, SCARRED
from triradius.tenprint.finger import RADIAL_LOOP, ULNAR_LOOP, Finger, loop_on, pattern_on

_FIXED = {ARCH: "AA", TENTED_ARCH: "TT", MISSING: "XX", SCARRED: "SR"}
_SUBTYPES = {PLAIN: "P", CENTRAL_POCKET: "C", DOUBLE_LOOP: "d", ACCIDENTAL: "X"}
#: What a radial loop adds to its count.
_RADIAL = 50
_CODE = re.compile(r"(?:AA|TT|XX|SR|[PCDX][IMO]|(?![05]0)[0-9]{2}){10}")


def ncic_code(fingers: Mapping[int, Finger]) -> str | None:
    """None unless all of it is known, since the code has no sign for what is not."""
    pairs = [_pair(position, fingers[position]) if position in fingers else None for position in FINGERS]
    return "".join(pair for pair in pairs if pair) if all(pairs) else None


def parse_ncic(text: str) -> dict[int, Finger] | None:
    """The fingers of a code in any letter case, with or without spaces; None if `text` is no code."""
    code = re.sub(r"[\s-]", "", text.upper())
    if not _CODE.fullmatch(code):
        return None
    return {position: _finger(position, code[2 * position - 2 : 2 * position]) for position in FINGERS}


def _pair(position: int, finger: Finger) -> str | None:
    pattern, count = pattern_on(position, finger.label), finger.count
    if pattern in (ULNAR_LOOP, RADIAL_LOOP) and count and count < _RADIAL:
        return f"{count + _RADIAL * (pattern == RADIAL_LOOP):02}"
    if pattern == WHORL and finger.subtype and finger.tracing:
        return _SUBTYPES[finger.subtype] + finger.tracing
    return _FIXED.get(pattern)


def _finger(position: int, pair: str) -> Finger:
    if pair.isdecimal():
        return Finger((loop_on(position, ulnar=int(pair) < _RADIAL),), ridge_count=int(pair) % _RADIAL)
    if label := next((label for label, own in _FIXED.items() if own == pair), None):
        return Finger((label,))
    subtype = next(subtype for subtype, letter in _SUBTYPES.items() if letter.upper() == pair[0])
    return Finger((WHORL,), subtype=subtype, tracing=pair[1])
