"""Synthetic prints and cards as files, with the rows of their tables."""

from math import degrees
from pathlib import Path

import numpy as np
from PIL import Image

from triradius.files import replacing
from triradius.patterns import PATTERNS, SUBTYPES, WHORL
from triradius.ridges.columns import POINT_COLUMNS, point_cells
from triradius.ridges.resampling import STANDARD_PPI
from triradius.synthesis.cards import synthesize_card
from triradius.synthesis.prints import SyntheticPrint, synthesize

_MARKS = ("subtype", "tracing", "ridge_count", "left_count", "right_count")
COLUMNS = ("file", "label", "person", *POINT_COLUMNS, "angle", *_MARKS)
CARD_COLUMNS = ("person", "finger", "label")

Row = dict[str, object]


def write_numbered(
    folder: Path, seed: int, pattern: str | None, wear: float | None, subtype: str | None, number: int
) -> list[Row]:
    """Write a seed's print of this `number`, from 1. Classes and subtypes that are not given take turns."""
    turn = number - 1
    if pattern is None:
        turn, pattern = turn // len(PATTERNS), PATTERNS[turn % len(PATTERNS)]
    if pattern == WHORL:
        subtype = subtype or SUBTYPES[turn % len(SUBTYPES)]
    # With the class in the seed, folders of one seed and different patterns share no finger.
    made = synthesize(pattern, np.random.default_rng([seed, number, PATTERNS.index(pattern)]), wear, subtype)
    return [write_print(made, folder / f"{number:05}-{pattern}.png", f"synthetic-{seed}-{number}")]


def write_print(made: SyntheticPrint, path: Path, person: str) -> Row:
    """Write a print as a PNG file, and return its row."""
    _save(made.pixels, path)
    row = {"file": path.name, "label": made.pattern, "person": person, "angle": round(degrees(made.angle), 1)}
    return row | point_cells(made.cores, made.deltas) | {name: getattr(made.marks, name) for name in _MARKS}


def write_card(folder: Path, seed: int, wear: float | None, number: int) -> list[Row]:
    """Write a seed's ten-print card of this `number`, and return a row for each finger."""
    card = synthesize_card(np.random.default_rng([seed, number, len(PATTERNS)]), wear=wear)
    person = f"card{number:05}"
    _save(card.pixels, folder / f"{person}.png")
    return [{"person": person, "finger": finger, "label": label} for finger, label in card.patterns.items()]


def _save(pixels: np.ndarray, path: Path) -> None:
    with replacing(path) as scratch:
        Image.fromarray(pixels).save(scratch, "PNG", dpi=(STANDARD_PPI,) * 2, compress_level=1)
