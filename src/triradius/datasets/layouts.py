"""Datasets that say what their prints are by the names of files and folders."""

import re
from pathlib import Path, PurePath

from triradius.datasets.samples import Sample
from triradius.errors import DataError
from triradius.fingers import parse_finger
from triradius.patterns import LOOP, PATTERNS, SEXES
from triradius.tables.spellings import RADIAL, ULNAR, parse_label, parse_sex

SD4_NAME = re.compile(r"[fs]([0-9]{4})_([0-9]{2})", re.IGNORECASE)
#: "History: f0001_01.pct TR a0591.pct": the classes, then the card, of which three digits are the person.
_SD4_LABELS = re.compile(
    r"Gender:\s*(?P<sex>[MF])\s+Class:\s*(?P<label>[ALRTW])\s+"
    r"History:\s*\S+\s+[ALRTW](?P<second>[ALRTW])?[A-Z]*\s+[a-z](?P<person>[0-9]{3})"
)
SOCOFING_NAME = re.compile(r"([0-9]+)__([MF])_((?:Left|Right)_[a-z]+)_finger(?:_[a-z]+)?", re.IGNORECASE)


def sd4_sample(path: Path) -> Sample | None:
    """A print of NIST Special Database 4, with the labels in the text file beside it."""
    name, labels_file = SD4_NAME.fullmatch(path.stem), path.with_suffix(".txt")
    if not name or not labels_file.is_file():
        return None
    try:
        labels = _SD4_LABELS.search(labels_file.read_text("latin-1"))
    except OSError as error:
        raise DataError(f"Cannot read {labels_file}: {error.strerror}.") from error
    if labels is None:
        raise DataError(f"{labels_file} lacks SD4's Gender, Class and History lines. Copy it again.")
    return Sample(
        path,
        label=parse_label(labels["label"]),
        second_label=parse_label(labels["second"] or ""),
        sex=parse_sex(labels["sex"]),
        person=str(int(labels["person"])),
        finger=int(name[2]),
        finger_id=str(int(name[1])),
    )


def socofing_sample(path: PurePath) -> Sample | None:
    """A real or altered print of SOCOFing, such as `1__M_Left_index_finger_CR.BMP`."""
    name = SOCOFING_NAME.fullmatch(path.stem)
    return name and Sample(Path(path), sex=parse_sex(name[2]), person=name[1], finger=parse_finger(name[3]))


def foldered_sample(path: Path, top: Path) -> Sample | None:
    """A print somewhere under a folder that is named for its class or sex."""
    label = sex = None
    for folder in reversed(path.relative_to(top).parts[:-1]):
        spelt = parse_label(folder)
        if spelt in (ULNAR, RADIAL):
            raise DataError(
                f"The folder {folder!r} in {top} names a loop by its hand. "
                "Sort those prints into left_loop and right_loop, or write a labels.csv with their fingers."
            )
        # The outermost name wins: whorl/left/ holds the whorls of left hands.
        label = spelt if spelt in (*PATTERNS, LOOP) else label
        sex = parse_sex(folder) if parse_sex(folder) in SEXES else sex
    return Sample(path, label=label, sex=sex) if label or sex else None
