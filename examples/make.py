"""Rebuild the example prints and their labels: python examples/make.py"""

from dataclasses import replace
from pathlib import Path

import numpy as np

from triradius.patterns import PATTERNS
from triradius.ridges.columns import POINT_COLUMNS
from triradius.synthesis import synthesize
from triradius.synthesis.files import write_print
from triradius.tables.reader import TABLE_NAME
from triradius.tables.writer import write_table

folder = Path(__file__).parent
rows = []
for pattern in PATTERNS:
    for ending, wear in ("", 0.15), ("-worn", 0.6):
        made = synthesize(pattern, np.random.default_rng([1892, len(rows)]), wear)
        # Thirty-two greys look the same, in half the bytes.
        made = replace(made, pixels=made.pixels // 8 * 8)
        rows.append(write_print(made, folder / f"{pattern}{ending}.png", f"example-{len(rows) + 1}"))
points = [column for column in POINT_COLUMNS if "3" not in column]
write_table(folder / TABLE_NAME, rows, ("file", "label", "person", *points, "angle"))
