"""`triradius tenprint`: a row for every person."""

from pathlib import Path
from typing import Annotated

import typer

from triradius.batch.rows import open_rows
from triradius.cli import options as shared
from triradius.cli.console import progress, say
from triradius.cli.outputs import check_outputs
from triradius.errors import UsageError
from triradius.files import replacing
from triradius.model.model import load_model
from triradius.tables.writer import Format, choose_format
from triradius.tenprint.gathering import Tenprints, tenprints
from triradius.tenprint.layout import tenprint_columns, tenprint_row

#: People written at a time, except in a table, whose columns are aligned over all of them.
_BATCH = 256


def command(
    paths: shared.Paths,
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.html",
            readable=False,
            help="Write a study's frequencies, indices and counts as one page, and as CSV beside it.",
        ),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Split the report by a column of the tables, such as sex."),
    ] = None,
    model: shared.ModelFile = None,
    ppi: shared.Ppi = None,
    raw: shared.Raw = None,
    mirrored: shared.Mirrored = None,
    error_rate: shared.ErrorRate = None,
    format: shared.RowFormat = None,
    output: shared.Output = None,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
) -> int:
    """Give each person's ten fingers their Henry line, NCIC code and indices.

    Takes scanned cards, slaps, ANSI/NIST and ISO records, images named by person and finger (017_03.png,
    ann/right_index.png), NCIC codes, and tables with person, finger and label or file, such as the output of
    classify.
    """
    format = choose_format(format, output)
    if group and not report:
        raise UsageError("--group divides a report, so give --report FILE.html too.")
    reports = []
    if report:
        import triradius.render.study_report  # noqa: F401  A missing extra shows before any long work.

        reports = [report, report.with_name(f"{report.stem}-figures.csv")]
    check_outputs([output, *reports], [*paths, model], overwrite)
    with open_rows(tenprint_columns(format), format, output, overwrite) as write:
        with progress() as show:
            found = tenprints(
                paths,
                load_model(model) if model else None,
                jobs=jobs,
                progress=show,
                group=group,
                outputs=[output, *reports],
                ppi=ppi,
                raw=raw,
                mirrored=mirrored,
                error_rate=error_rate,
            )
        others = f" {found.passed_over}" if found.passed_over else ""
        for problem in found.problems:
            say(problem)
        if not found.people and not found.problems:
            raise UsageError(
                f"No prints or rows were found. Give cards, folders of images or a table.{others}"
            )
        if not found.people and (output or report):
            raise UsageError(f"No person's fingers were found, so {output or report} was not written.")
        # The files come before the rows, since a reader such as `head` may leave early.
        if reports:
            _write_report(found, group, *reports)
        step = max(len(found.people), 1) if format is Format.table else _BATCH
        for start in range(0, len(found.people), step):
            write(tenprint_row(format, person) for person in found.people[start : start + step])
    counts = {
        "with loops that look mirrored": sum(person.looks_mirrored for person in found.people),
        "with rolled prints that look swapped": sum(bool(person.swapped_fingers) for person in found.people),
    }
    whole = sum(person.henry_primary is not None for person in found.people)
    flagged = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
    people = "person" if len(found.people) == 1 else "people"
    say(f"{len(found.people):,} {people}: {whole:,} with a primary{flagged}.{others}")
    return 1 if found.problems else 0


def _write_report(found: Tenprints, group: str | None, page: Path, table: Path) -> None:
    from triradius.render.study_report import study_report
    from triradius.tables.text import encode
    from triradius.tables.writer import write_table
    from triradius.tenprint.study import Figure, study

    figures = study(found)
    with replacing(page) as scratch:
        scratch.write_bytes(encode(study_report(figures, group, table.name)))
    write_table(table, (figure._asdict() for figure in figures), Figure._fields)
    say(f"Wrote {page}, and its figures to {table}.")
