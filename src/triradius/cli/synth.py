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
from triradius.patterns import WHORL
from triradius.synthesis.files import CARD_COLUMNS, COLUMNS, write_card, write_numbered
from triradius.synthesis.prints import check_request
from triradius.tables.reader import TABLE_NAME
from triradius.tables.spellings import parse_label
from triradius.tables.writer import write_table

#: Not `TABLE_NAME`, whose rows each describe one print of a file.
_CARD_TABLE = "fingers.csv"


def command(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="A new or empty folder.")],
    count: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=1_000_000, help="How many.  [default: 25 prints, or 1 card]"),
    ] = None,
    pattern: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="arch, tented_arch, left_loop, right_loop or whorl.  [default: each in turn]"
        ),
    ] = None,
    subtype: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Make whorls: plain, central_pocket, double_loop or accidental.  [default: each in turn]",
        ),
    ] = None,
    card: Annotated[bool, typer.Option("--card", help="Make whole ten-print cards instead.")] = False,
    wear: Annotated[
        float | None, typer.Option(metavar="X", help="From 0 (clean) to 1 (poor).  [default: varied]")
    ] = None,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
) -> None:
    """Make synthetic rolled prints or ten-print cards, with a table of the truth about them."""
    if pattern is not None:
        pattern = parse_label(pattern) or pattern
    if card and (pattern or subtype):
        raise UsageError(
            "A card's fingers have classes at random, so --card takes no --pattern or --subtype."
        )
    pattern = pattern or (WHORL if subtype else pattern)
    check_request(pattern, wear, subtype)
    if output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file; give a new or empty folder.")
    # Even without a clash of names, a labels.csv would change how the folder's other prints are read.
    if output.is_dir() and any(not entry.name.startswith(".") for entry in output.iterdir()):
        raise UsageError(f"{output} already holds files; give a new or empty folder.")
    output.mkdir(parents=True, exist_ok=True)
    noun, table, columns = ("card", _CARD_TABLE, CARD_COLUMNS) if card else ("print", TABLE_NAME, COLUMNS)
    count = count or (1 if card else 25)
    check_writable(output / table)
    work = (
        partial(write_card, output, seed, wear)
        if card
        else partial(write_numbered, output, seed, pattern, wear, subtype)
    )
    rows = []
    try:
        with (
            progress() as report,
            closing(map_items(work, range(1, count + 1), jobs, batch=1 if card else 4)) as results,
        ):
            for number, own in results:
                if isinstance(own, Lost):
                    raise TriradiusError(
                        f"A worker died on {noun} {number}. Free some memory, or give fewer --jobs."
                    )
                rows += own
                report("Synthesizing", number, count)
    finally:
        # An interrupted run keeps the labels of what it finished.
        if rows:
            write_table(output / table, rows, columns)
    say(f"Wrote {counted(count, noun)} and {table} to {output}.")
