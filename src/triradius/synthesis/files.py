"""Synthetic prints as files, with the rows of their label table."""

from math import degrees
from pathlib import Path

import numpy as np
from PIL import Image

from triradius.files import replacing
from triradius.patterns import PATTERNS
from triradius.ridges.columns import POINT_COLUMNS, point_cells
from triradius.ridges.resampling import STANDARD_PPI
from triradius.synthesis.prints import SyntheticPrint, synthesize

COLUMNS = ("file", "label", "person", *POINT_COLUMNS, "angle")


def write_numbered(
    folder: Path, seed: int, pattern: str | None, wear: float | None, number: int
) -> dict[str, object]:
    """Write a seed's print of this `number`, from 1; without a `pattern`, the classes take turns."""
    pattern = pattern or PATTERNS[(number - 1) % len(PATTERNS)]
    # With the class in the seed, folders of one seed and different patterns share no finger.
    made = synthesize(pattern, np.random.default_rng([seed, number, PATTERNS.index(pattern)]), wear)
    return write_print(made, folder / f"{number:05}-{pattern}.png", f"synthetic-{seed}-{number}")


def write_print(made: SyntheticPrint, path: Path, person: str) -> dict[str, object]:
    """Write a print as a PNG file, and return its row."""
    with replacing(path) as scratch:
        Image.fromarray(made.pixels).save(scratch, "PNG", dpi=(STANDARD_PPI,) * 2, compress_level=1)
    row = {"file": path.name, "label": made.pattern, "person": person, "angle": round(degrees(made.angle), 1)}
    return row | point_cells(made.cores, made.deltas)
