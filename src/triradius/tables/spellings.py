"""The usual spellings of classes, whorl subtypes, tracings and sexes."""

import re
import unicodedata
from functools import lru_cache

from triradius import fingers
from triradius.patterns import (
    ACCIDENTAL,
    ARCH,
    CENTRAL_POCKET,
    DOUBLE_LOOP,
    LEFT_LOOP,
    LOOP,
    PLAIN,
    RIGHT_LOOP,
    TENTED_ARCH,
    WHORL,
)

#: Loops named by the side of the hand that they open to, which needs the finger to say left or right.
ULNAR, RADIAL = "ulnar", "radial"
#: The row declines to give a class.
UNKNOWN = "unknown"
#: The finger is known to give no pattern; and the same by the code that a record has for it.
MISSING, UNPRINTED, SCARRED = "missing", "unprinted", "scarred"
ABSENCES = {fingers.AMPUTATED: MISSING, fingers.UNPRINTED: UNPRINTED, fingers.SCARRED: SCARRED}

#: Each of these names a whorl too.
_WHORLS = {
    PLAIN: "pw plainwhorl",
    CENTRAL_POCKET: "cp centralpocket centralpocketloop centralpocketwhorl centralpocketloopwhorl",
    DOUBLE_LOOP: "dl doubleloop doubleloopwhorl twinloop",
    ACCIDENTAL: "aw accidental accidentalwhorl",
}
#: These name a subtype only in its own column: NCIC's letters, and WCDX.
_SUBTYPES = {PLAIN: "plain p w", CENTRAL_POCKET: "pocket c", DOUBLE_LOOP: "double d", ACCIDENTAL: "x"}
_TRACINGS = {"I": "i in inner inside", "M": "m meet meeting", "O": "o out outer outside"}

_LABELS = {
    ARCH: "a arch arches plainarch simplearch anyarch pa au",
    TENTED_ARCH: "t ta tented tentedarch tentedarches tent tentarch archtented",
    LEFT_LOOP: "l ll ls left leftloop leftloops loopleft leftslant leftslantloop leftslopeloop",
    RIGHT_LOOP: "r rl rs right rightloop rightloops loopright rightslant rightslantloop rightslopeloop",
    WHORL: " ".join(["w wu whorl whorls whirl", *_WHORLS.values()]),
    LOOP: "loop loops",
    ULNAR: "u ul lu ulnar ulnarloop ulnarloops loopulnar",
    RADIAL: "lr radial radialloop radialloops loopradial",
    MISSING: "missing xx amputated amputation",
    UNPRINTED: "unprinted up unabletoprint unprintable bandaged",
    SCARRED: "scarred sr scar mutilated",
    UNKNOWN: "unknown unclassified unclassifiable unlabelled unlabeled uc none na",
}
_SEXES = {
    "female": "f female females woman women",
    "male": "m male males man men",
    UNKNOWN: "u x unknown other",
}
_TRUTHS = {"yes": "true yes y 1 wahr vrai verdadero", "no": "false no n 0 falsch faux falso"}


def _by_spelling(*tables: dict[str, str]) -> dict[str, str]:
    return {word: name for table in tables for name, words in table.items() for word in words.split()}


_LABEL_OF, _SEX_OF, _TRACING_OF, _TRUTH_OF = map(_by_spelling, (_LABELS, _SEXES, _TRACINGS, _TRUTHS))
_SUBTYPE_IN_LABEL, _SUBTYPE_OF = _by_spelling(_WHORLS), _by_spelling(_WHORLS, _SUBTYPES)


@lru_cache(maxsize=4096)
def squash(text: str) -> str:
    """Text without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower())


def parse_label(text: str) -> str | None:
    """The class that `text` spells (`Left Loop`, `L`, `LS`), one of the constants above, or None."""
    return _LABEL_OF.get(squash(text))


def parse_sex(text: str) -> str | None:
    """`female`, `male`, `UNKNOWN` or None."""
    return _SEX_OF.get(squash(text))


def parse_subtype(text: str) -> str | None:
    """The subtype that a `subtype` cell spells (`plain`, `CP`, `d`), or None."""
    return _SUBTYPE_OF.get(squash(text))


def subtype_in_label(text: str) -> str | None:
    """The subtype in a label such as `double loop`. `W` is any whorl."""
    return _SUBTYPE_IN_LABEL.get(squash(text))


def parse_tracing(text: str) -> str | None:
    """`I`, `M`, `O` or None."""
    return _TRACING_OF.get(squash(text))


def parse_truth(text: str) -> bool | None:
    """Yes or no, also as spreadsheets translate them; else None."""
    word = _TRUTH_OF.get(squash(text))
    return None if word is None else word == "yes"
