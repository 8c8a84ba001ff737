"""`triradius explain`: a picture and a row of numbers for every print."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import typer

from triradius.batch.inputs import Inputs
from triradius.batch.prints import Job, each_input
from triradius.batch.rows import open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, progress, say
from triradius.errors import UsageError
from triradius.model.marks import Marks
from triradius.model.model import Options, load_model
from triradius.pipeline import Analysis
from triradius.render.explanation import Explanation, explain
from triradius.render.overlay_files import destination
from triradius.render.overlay_picture import encode_picture
from triradius.ridges.columns import POINT_COLUMNS, point_cells
from triradius.tables.writer import Format

_TABLE = ("status", "label", "confidence", "ridge_count", "cores", "deltas", "picture", "reason")
_WIDTHS = {"status": 10, "label": 11, "cores": 15, "deltas": 15}
_CSV = (
    *("source", "index", "person", "finger", "status", "label", "confidence", "candidates"),
    *("ridge_count", "ridge_spacing", "ridge_spacing_mm", *POINT_COLUMNS),
    *("reason", "message", "ppi", "model", "picture"),
)


def command(
    paths: shared.Paths,
    output: Annotated[
        str,
        typer.Option(
            "--output", "-o", metavar="FILE_OR_FOLDER", help="A .png or .jpg file for one print, or a folder."
        ),
    ],
    model: shared.ModelFile = None,
    classes: shared.Classes = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    error_rate: shared.ErrorRate = None,
    format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to write the rows on stdout.")
    ] = Format.table,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
) -> int:
    """Draw each print with its ridge flow, cores, deltas, ridge counts and class probabilities."""
    loaded = load_model(model)
    options = Options(classes=classes, ppi=ppi, mirrored=mirrored, error_rate=error_rate)
    loaded.decider(**options)
    inputs = Inputs(paths, warn=say)
    target = destination(output, list(inputs.found), paths, overwrite)
    if not target.files:
        raise UsageError("No prints were found. Name a file itself to have it tried.")
    job = Job(partial(_explained, target.suffix), options)
    drawn = unreadable = 0
    with (
        progress() as report,
        open_rows(_TABLE if format is Format.table else _CSV, format, widths=_WIDTHS) as write,
        closing(each_input(job, [*map(inputs.of, target.files)], loaded, jobs, batch=4)) as results,
    ):
        for done, (file, (_, result)) in enumerate(zip(target.files, results, strict=True), 1):
            for explanation, picture in result:
                prediction = explanation.prediction
                row = _row(explanation, format) | {"picture": None}
                if picture is None:
                    unreadable += 1
                    say(f"{file}: {prediction.message}")
                else:
                    drawn += 1
                    row["picture"] = str(
                        target.write(file, prediction.index if len(result) > 1 else None, picture)
                    )
                write([row])
            report("Explaining", done, len(target.files))
    summary = f"Drew {counted(drawn, 'picture')}."
    if unreadable:
        summary += f" {counted(unreadable, 'print')} could not be read."
    if inputs.found.passed_over:
        summary += f" Passed over {counted(inputs.found.passed_over, 'other file')}."
    say(summary)
    return 1 if unreadable else 0


def _explained(suffix: str, analysis: Analysis) -> tuple[Explanation, bytes | None]:
    """A worker's job: the numbers and the picture of a print."""
    explanation = explain(analysis)
    picture = encode_picture(explanation, suffix) if explanation.image else None
    return replace(explanation, image=None, marks=Marks()), picture


def _row(explanation: Explanation, format: Format) -> dict[str, Any]:
    row = explanation.to_dict()
    cores, deltas = ([(p.x, p.y) for p in points] for points in (explanation.cores, explanation.deltas))
    if format is Format.csv:
        row |= point_cells(cores, deltas)
    elif format is Format.table:
        for name, places in ("cores", cores), ("deltas", deltas):
            row[name] = [f"{x:.0f},{y:.0f}" for x, y in places] or None
    return row
