"""`triradius synth`: a folder of synthetic prints, with their labels."""

from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from triradius.batch.parallel import map_items
from triradius.batch.worker import Lost
from triradius.cli import options as shared
from triradius.cli.console import counted, progress, say
from triradius.errors import TriradiusError, UsageError
from triradius.files import check_writable
from triradius.synthesis.files import COLUMNS, write_numbered
from triradius.synthesis.prints import check_request
from triradius.tables.reader import TABLE_NAME
from triradius.tables.spellings import parse_label
from triradius.tables.writer import write_table


def command(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new or empty folder.")],
    count: Annotated[int, typer.Option(metavar="N", min=1, max=1_000_000, help="How many prints.")] = 25,
    pattern: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="arch, tented_arch, left_loop, right_loop or whorl.  [default: each in turn]"
        ),
    ] = None,
    wear: Annotated[
        float | None, typer.Option(metavar="X", help="From 0 (clean) to 1 (poor).  [default: varied]")
    ] = None,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
) -> None:
    """Make synthetic rolled prints, with their classes, cores and deltas in labels.csv."""
    if pattern is not None:
        pattern = parse_label(pattern) or pattern
    check_request(pattern, wear)
    if output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file; give a new or empty folder.")
    # Even without a clash of names, a labels.csv would change how the folder's other prints are read.
    if output.is_dir() and any(not entry.name.startswith(".") for entry in output.iterdir()):
        raise UsageError(f"{output} already holds files; give a new or empty folder.")
    output.mkdir(parents=True, exist_ok=True)
    check_writable(output / TABLE_NAME)
    work = partial(write_numbered, output, seed, pattern, wear)
    rows = []
    try:
        with progress() as report, closing(map_items(work, range(1, count + 1), jobs, batch=4)) as results:
            for number, row in results:
                if isinstance(row, Lost):
                    raise TriradiusError(
                        f"A worker died on print {number}. Free some memory, or give fewer --jobs."
                    )
                rows.append(row)
                report("Synthesizing", number, count)
    finally:
        # An interrupted run keeps the labels of what it finished.
        if rows:
            write_table(output / TABLE_NAME, rows, COLUMNS)
    say(f"Wrote {counted(count, 'print')} and {TABLE_NAME} to {output}.")
