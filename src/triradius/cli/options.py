"""The arguments and options that several verbs share. Name each parameter as its comment shows."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from triradius.decision.fuzzy import FuzzyRule
from triradius.reading import check_ppi, parse_raw
from triradius.tables.writer import Format


def _check_ppi(ppi: float | None) -> float | None:
    check_ppi(ppi)
    return ppi


def _quiet_dask(scheduler: str | None) -> str | None:
    if scheduler:
        # It logs a traceback for a lost connection, which we report in one line.
        logging.getLogger("distributed.client").disabled = True
    return scheduler


def _parse_fuzzy(text: str) -> FuzzyRule:
    try:
        return FuzzyRule(*map(float, text.split(",")))
    except (TypeError, ValueError):
        raise typer.BadParameter(
            "give one or two thresholds from 0 to 1, such as 0.75 or 0.75,0.9."
        ) from None


# paths: Paths. They stay strings, since a row names its file just as it was given.
Paths = Annotated[
    list[str],
    typer.Argument(
        metavar="PATH...", help="Files, folders (searched in full), or - for one path a line on stdin."
    ),
]

# data: Data
Data = Annotated[
    list[Path],
    typer.Argument(
        metavar="DATA...",
        help="A label table or its folder, class-named subfolders, or SD4 or SOCOFing as released.",
    ),
]

# model: ModelFile = None
ModelFile = Annotated[
    Path | None, typer.Option("--model", metavar="FILE", help="A model file, instead of the bundled one.")
]

# classes: Classes = None
Classes = Annotated[
    int | None,
    typer.Option(
        "--classes",
        metavar="5|4|3",
        help="4 merges the arches; 3 also merges the loops.  [default: the model's own]",
    ),
]

# ppi: Ppi = None
Ppi = Annotated[
    float | None,
    typer.Option(
        "--ppi",
        metavar="N",
        callback=_check_ppi,
        help="The resolution of every image.  [default: from its tag and its ridges]",
    ),
]

# mirrored: Mirrored = None
Mirrored = Annotated[
    bool | None,
    typer.Option(
        "--mirrored/--no-mirrored",
        show_default=False,
        help="Whether the images are mirror images of the prints.  [default: only photographs of fingers]",
    ),
]

# raw: Raw = None. Its value is a (width, height), which Typer would take for two arguments.
Raw = Annotated[
    Any,
    typer.Option(
        "--raw",
        metavar="WIDTHxHEIGHT",
        parser=parse_raw,
        help="The size of sensor dumps that have no header.",
    ),
]

# error_rate: ErrorRate = None
ErrorRate = Annotated[
    float | None,
    typer.Option(
        "--error-rate",
        metavar="X",
        help="The share of each class's prints whose candidates may miss.  [default: 0.02]",
    ),
]

# fuzzy: Fuzzy = None
Fuzzy = Annotated[
    FuzzyRule | None,
    typer.Option(
        "--fuzzy",
        metavar="SECOND[,THIRD]",
        parser=_parse_fuzzy,
        help="Instead of an error rate: add a second candidate when the top probability is under SECOND, "
        "and a third when the top two sum to less than THIRD.",
    ),
]

# format: RowFormat = None
RowFormat = Annotated[
    Format | None,
    typer.Option(
        "--format",
        case_sensitive=False,
        help="How to write rows.  [default: by the suffix of --output, else table]",
    ),
]

# output: Output = None
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", readable=False, help="Write rows to a .csv, .jsonl or .txt file."
    ),
]

# overwrite: Overwrite = False
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the output if it exists, once the new one is whole.")
]

# jobs: Jobs = None
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", metavar="N", min=1, max=1024, help="Worker processes.  [default: one a core]"
    ),
]

# scheduler: Scheduler = None
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler",
        metavar="ADDRESS",
        callback=_quiet_dask,
        help="Run on the Dask cluster at this address.",
    ),
]

# seed: Seed = 0
Seed = Annotated[
    int,
    typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="The same seed gives the same result."),
]
