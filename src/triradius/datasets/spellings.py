"""The usual spellings of classes and sexes."""

import re

from triradius.patterns import ARCH, LEFT_LOOP, LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL

#: Loops named by the side of the hand that they open to, which needs the finger to say left or right.
ULNAR, RADIAL = "ulnar", "radial"
#: The finger is known to be absent; and the row declines to give a class.
MISSING, UNKNOWN = "missing", "unknown"

_LABELS = {
    ARCH: "a arch arches plainarch simplearch anyarch pa au",
    TENTED_ARCH: "t ta tented tentedarch tentedarches tent tentarch archtented",
    LEFT_LOOP: "l ll ls left leftloop leftloops loopleft leftslant leftslantloop leftslopeloop",
    RIGHT_LOOP: "r rl rs right rightloop rightloops loopright rightslant rightslantloop rightslopeloop",
    WHORL: (
        "w wu whorl whorls whirl plainwhorl pw cp dl aw centralpocket centralpocketloop centralpocketwhorl "
        "centralpocketloopwhorl doubleloop doubleloopwhorl twinloop accidental accidentalwhorl"
    ),
    LOOP: "loop loops",
    ULNAR: "u ul lu ulnar ulnarloop ulnarloops loopulnar",
    RADIAL: "lr radial radialloop radialloops loopradial",
    MISSING: "missing xx amputated amputation",
    UNKNOWN: "unknown unclassified unclassifiable unlabelled unlabeled uc up sr scar scarred none na",
}
_SEXES = {
    "female": "f female females woman women",
    "male": "m male males man men",
    UNKNOWN: "u x unknown other",
}
_LABEL_OF = {spelling: label for label, spellings in _LABELS.items() for spelling in spellings.split()}
_SEX_OF = {spelling: sex for sex, spellings in _SEXES.items() for spelling in spellings.split()}

#: A right loop in SD4's notation, but a radial loop in Henry's.
RIGHT_OR_RADIAL = ("r", "rl")


def squash(text: str) -> str:
    """Text without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.lower())


def parse_label(text: str) -> str | None:
    """The class that `text` spells (`Left Loop`, `L`, `LS`), one of the four constants above, or None."""
    return _LABEL_OF.get(squash(text))


def parse_sex(text: str) -> str | None:
    """`female`, `male`, `UNKNOWN` or None."""
    return _SEX_OF.get(squash(text))
