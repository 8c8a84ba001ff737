"""`triradius search`: a shortlist from an index, for each print or person."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from triradius.batch.inputs import Inputs
from triradius.batch.layout import name_of_print
from triradius.batch.prints import Job, each_input
from triradius.batch.rows import holds_anything, open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, nothing_found, passed_over, progress, say
from triradius.cli.outputs import check_outputs
from triradius.errors import UsageError
from triradius.model.model import Options
from triradius.search.describing import Description, describe, placed
from triradius.search.gallery import DEFAULT_TOP, Gallery
from triradius.search.matches import NOTICE, UNDESCRIBED_COLUMNS, Match, PersonMatch, columns_of
from triradius.tables.writer import Format, choose_format

_TABLE = ("probe", "rank", "score", "candidate")


def command(
    index: Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="An index, from `index`.")],
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="PATH...", help="The probes: files, folders, or - for one path a line on stdin."
        ),
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=1, help="Candidates for each. `evaluate` shows how many you need.")
    ] = DEFAULT_TOP,
    by_person: Annotated[
        bool, typer.Option("--by-person", help="Rank people, by all the fingers that both sides have.")
    ] = False,
    undescribed: Annotated[
        bool, typer.Option("--undescribed", help="Only list the gallery's prints that no search can find.")
    ] = False,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    raw: shared.Raw = None,
    format: shared.RowFormat = None,
    output: shared.Output = None,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
) -> int:
    """Shortlist a gallery for each print, as the step before a matcher. It is not an identification."""
    if bool(paths) == undescribed:
        raise UsageError("After the index, give either the prints to search for or --undescribed.")
    format = choose_format(format, output)
    check_outputs([output], [index, *(paths or ())], overwrite)
    gallery = Gallery(index)
    if not paths:
        with open_rows(UNDESCRIBED_COLUMNS, format, output, overwrite) as write:
            write({name: getattr(own, name) for name in UNDESCRIBED_COLUMNS} for own in gallery.undescribed)
        return 0

    statuses: Counter[str | None] = Counter()
    inputs = Inputs(paths, warn=say, raw=raw, outputs=[output])
    job = Job(partial(describe, probe=True), Options(ppi=ppi, mirrored=mirrored, raw=raw))
    with (
        progress() as report,
        open_rows(
            _TABLE if format is Format.table else columns_of(by_person), format, output, overwrite
        ) as write,
        closing(each_input(job, inputs.each(inputs.found), gallery.model, jobs, batch=8)) as results,
    ):

        def probes() -> Iterator[Description]:
            for given, descriptions in results:
                for probe in placed(given, descriptions):
                    statuses[probe.listing.status] += 1
                    if by_person and probe.codes is None:  # It gets no row, if its person has other prints.
                        say(f"Left out {name_of_print(*probe.listing[:3])}: {probe.listing.message}")
                    yield probe
                report("Searching", statuses.total(), None)

        for rows in gallery.shortlists(probes(), top, by_person):
            write(map(_table_row, rows) if format is Format.table else (row.to_dict() for row in rows))
        if not statuses:
            raise UsageError(nothing_found(inputs.found))
        if statuses.keys() == {"error"} and output and holds_anything(output):
            raise UsageError(f"No file could be read, so {output} was left as it was.")

    failed = [
        f", {statuses[key]:,} {name}"
        for key, name in (("refused",) * 2, ("error", "unreadable"))
        if statuses[key]
    ]
    say(
        f"{counted(statuses.total(), 'probe')}: {statuses[None]:,} searched for among {len(gallery):,}"
        f"{''.join(failed)}.{passed_over(inputs.found)} {NOTICE}"
    )
    if missing := len(gallery.undescribed):
        say(f"No shortlist can hold {missing:,} of the gallery's prints; --undescribed lists them.")
    if gallery.caution:
        say(f"Warning: {gallery.caution}")
    return 1 if statuses["error"] else 0


def _table_row(row: Match | PersonMatch) -> dict[str, Any]:
    if isinstance(row, Match):
        probe = name_of_print(row.source, row.index, row.part)
        candidate = name_of_print(
            row.match_source, row.match_index, row.match_part, row.match_person, row.match_finger
        )
    else:
        probe = str(row.person or row.source)
        candidate = f"{row.match_person or row.match_source} (by {counted(row.fingers or 0, 'finger')})"
    return {"probe": probe, "rank": row.rank, "score": row.score, "candidate": row.message or candidate}
