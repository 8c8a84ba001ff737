"""`triradius index`: a gallery's embeddings, in a file that `search` shortlists from."""

from pathlib import Path
from typing import Annotated

import typer

from triradius.batch.rows import open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, nothing_found, passed_over, progress, say
from triradius.cli.outputs import check_inputs_are_spared
from triradius.errors import UsageError
from triradius.model.model import Options, load_model
from triradius.search.building import Build
from triradius.search.gallery import caution_about, undescribed_in
from triradius.search.matches import UNDESCRIBED_COLUMNS
from triradius.search.store import Contents
from triradius.tables.writer import Format


def command(
    paths: shared.Paths,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", readable=False, help="The index.")
    ],
    add: Annotated[
        bool, typer.Option("--add", help="Add the files that the index lacks or that have changed since.")
    ] = False,
    overwrite: shared.Overwrite = False,
    model: shared.ModelFile = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    raw: shared.Raw = None,
    format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to list the undescribed prints.")
    ] = Format.table,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> int:
    """Describe a gallery's prints for `search`, and list on stdout those that could not be described.

    No shortlist can hold those, so always give them to your matcher. After a stop, run again with --add.
    """
    if not add:  # Adding only takes a file that is an index.
        check_inputs_are_spared([output], [*paths, model])
    with progress() as report:
        build = Build(paths, Options(ppi=ppi, mirrored=mirrored, raw=raw), jobs, scheduler, report, say)
        inputs = build.run(output, load_model(model) if model else None, add=add, overwrite=overwrite)
    if not build.statuses and not build.skipped:
        raise UsageError(nothing_found(inputs.found))
    contents = Contents(output, with_codes=False)
    undescribed = undescribed_in(contents)
    with open_rows(UNDESCRIBED_COLUMNS, format) as write:
        if undescribed:
            write({name: getattr(listing, name) for name in UNDESCRIBED_COLUMNS} for listing in undescribed)
    summary = f"Described {counted(build.statuses[None], 'print')}"
    summary += f"; {counted(build.skipped, 'file')} had been done already." if build.skipped else "."
    summary += f" {output} holds {len(contents.described):,}"
    summary += f", and lists {len(undescribed):,} that could not be described." if undescribed else "."
    say(summary + passed_over(inputs.found))
    if caution := caution_about(contents):
        say(f"Warning: {caution}")
    return 1 if build.statuses["error"] else 0
