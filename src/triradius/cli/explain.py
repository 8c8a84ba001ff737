"""`triradius explain`: a row of numbers for every print, and with --output a picture."""

from collections import Counter
from contextlib import closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from triradius.batch.inputs import Inputs
from triradius.batch.prints import Job, each_input
from triradius.batch.rows import open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, nothing_found, passed_over, progress, say
from triradius.cli.outputs import check_inputs_are_spared
from triradius.errors import UsageError
from triradius.model.model import Options, load_model
from triradius.pipeline import Analysis
from triradius.render.explanation import explain
from triradius.render.overlay_encoding import encode
from triradius.render.overlay_files import OnePicture, PictureFolder, destination, without_pictures
from triradius.render.overlay_page import FingerOnPage, compose_page, on_page
from triradius.render.overlay_picture import encode_picture
from triradius.ridges.columns import POINT_COLUMNS, point_cells
from triradius.tables.writer import Format

_TABLE = ("status", "label", "confidence", "ridge_count", "subtype", "tracing", "marks_agree")
_WIDTHS = {"status": 10, "label": 11, "subtype": 14, "cores": 15, "deltas": 15}
_CSV = (
    *("source", "index", "person", "finger", "status", "label", "confidence", "candidates"),
    *("ridge_count", "ridge_spacing", "ridge_spacing_mm", *POINT_COLUMNS),
    *("reason", "message", "ppi", "model", "picture"),
    *("subtype", "other_subtypes", "tracing", "other_tracings", "marks_agree", "suggested_label"),
    *("part", "box", "mirrored", "ppi_guessed"),
)


class _Explained(NamedTuple):
    """A print's row, with its own picture or its share of its page's."""

    row: dict[str, Any]
    picture: bytes | FingerOnPage | None


def command(
    paths: shared.Paths,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE_OR_FOLDER",
            help="Draw pictures too: a .png or .jpg file for one image, or a folder.",
        ),
    ] = None,
    model: shared.ModelFile = None,
    classes: shared.Classes = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    raw: shared.Raw = None,
    error_rate: shared.ErrorRate = None,
    format: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="How to write the rows on stdout.")
    ] = Format.table,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
) -> int:
    """Give each print's cores, deltas, ridge counts, subtype and tracing, and draw them."""
    loaded = load_model(model)
    options = Options(classes=classes, ppi=ppi, mirrored=mirrored, raw=raw, error_rate=error_rate)
    loaded.decider(**options)
    replaced = [Path(output)] if output and Path(output).is_file() else []
    check_inputs_are_spared(replaced, [*paths, model])
    inputs = Inputs(paths, warn=say, raw=raw, outputs=replaced)
    files = without_pictures(inputs.found, paths)
    if not files:
        raise UsageError(nothing_found(inputs.found))
    target = None if output is None else destination(output, files, overwrite)
    job = Job(partial(_explained, target.suffix if target else None), options)
    table = (*_TABLE, "cores", "deltas", "picture" if target else "source", "reason")
    tally: Counter[str] = Counter()
    with (
        progress() as report,
        open_rows(table if format is Format.table else _CSV, format, widths=_WIDTHS) as write,
        closing(each_input(job, inputs.each(files), loaded, jobs, batch=4)) as results,
    ):
        for done, (file, (_, prints)) in enumerate(zip(files, results, strict=True), 1):
            if target:
                tally["picture"] += _draw(target, file, prints)
            for row, _ in prints:
                tally["unreadable" if row["status"] == "error" else "print"] += 1
                if row["status"] == "error":
                    say(f"{file}: {row['message']}")
            write([_formatted(row, format) for row, _ in prints])
            report("Explaining", done, len(files))
    summary = f"Explained {counted(tally['print'], 'print')}."
    if target:
        summary += f" Drew {counted(tally['picture'], 'picture')}."
    if tally["unreadable"]:
        summary += f" {counted(tally['unreadable'], 'print')} could not be read."
    say(summary + passed_over(inputs.found))
    return 1 if tally["unreadable"] else 0


def _explained(suffix: str | None, analysis: Analysis) -> _Explained:
    """A worker's job. It draws nothing without the `suffix` of a picture's file."""
    explanation = explain(analysis)
    row = explanation.to_dict() | {"picture": None}
    if suffix is None or explanation.image is None:
        return _Explained(row, None)
    if analysis.page:
        return _Explained(row, on_page(explanation, explanation.image, analysis.page))
    return _Explained(row, encode_picture(explanation, suffix))


def _draw(target: OnePicture | PictureFolder, file: str, prints: list[_Explained]) -> int:
    """Write a picture for each image of a file, name it in its prints' rows, and return how many."""
    images = [(index, list(own)) for index, own in groupby(prints, lambda explained: explained.row["index"])]
    drawn = 0
    for index, own in images:
        fingers = [picture for _, picture in own if isinstance(picture, FingerOnPage)]
        picture = encode(compose_page(fingers), target.suffix) if fingers else own[0].picture
        if isinstance(picture, bytes):
            path = target.write(file, index if len(images) > 1 else None, picture)
            drawn += 1
            for row, shown in own:
                row["picture"] = str(path) if shown else None
    return drawn


def _formatted(row: dict[str, Any], format: Format) -> dict[str, Any]:
    cores, deltas = ([(point["x"], point["y"]) for point in row[kind]] for kind in ("cores", "deltas"))
    if format is Format.csv:
        return row | point_cells(cores, deltas)
    if format is Format.table:
        points = {"cores": cores, "deltas": deltas}
        return row | {kind: [f"{x:.0f},{y:.0f}" for x, y in own] or None for kind, own in points.items()}
    return row
