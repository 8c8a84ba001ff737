"""`triradius cluster`: groups of prints, found without labels."""

from collections import Counter
from dataclasses import asdict, replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triradius.batch.rows import check_replaceable, open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, progress, say
from triradius.datasets import load_dataset
from triradius.errors import UsageError
from triradius.files import check_writable, replacing
from triradius.model.model import load_model
from triradius.reading.files import find_files
from triradius.tables.text import encode
from triradius.tables.writer import Format, choose_format

if TYPE_CHECKING:
    from triradius.clustering.grouping import Clustering
    from triradius.clustering.naming import Suggestion
    from triradius.clustering.scoring import Score

_TABLE_COLUMNS = ("source", "index", "cluster", "suggested_label", "reason")


def command(
    paths: shared.Paths,
    clusters: Annotated[int, typer.Option(metavar="N", help="How many groups to make.")] = 4,
    method: Annotated[
        str,
        typer.Option(metavar="NAME", help="default, or the paper's ccae-a, ccae-b or (plain) autoencoder."),
    ] = "default",
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", help="Write a page with a map, typical prints and rejected ones."),
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the clusters as a label table for train.")
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            metavar="DATA", help="Score against these labels.  [default: those of each folder given]"
        ),
    ] = None,
    size: Annotated[
        int | None,
        typer.Option(metavar="N", help="An autoencoder's image side; the paper's is 256.  [default: 64]"),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(metavar="N", help="An autoencoder's epochs; the paper's are 1000.  [default: 50]"),
    ] = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Save an autoencoder's training here, and resume from it if it exists."
        ),
    ] = None,
    model: shared.ModelFile = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    format: shared.RowFormat = None,
    output: shared.Output = None,
    overwrite: shared.Overwrite = False,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
) -> int:
    """Group prints by pattern, without labels. The model only suggests a name for each finished group."""
    _check_outputs(overwrite, output=output, report=report, export=export, checkpoint=checkpoint)
    format = choose_format(format, output)

    from triradius.clustering.grouping import cluster_prints
    from triradius.clustering.labels import export_labels, identified, labels_in, match_samples
    from triradius.clustering.methods import choose_method
    from triradius.clustering.naming import check_namer, named, suggest_names
    from triradius.clustering.placements import FIELDS
    from triradius.clustering.scoring import score_clusters

    if report:
        from triradius.render.cluster_report import cluster_report
    chosen = choose_method(method, size, epochs, checkpoint)
    check_namer(namer := load_model(model))
    known = load_dataset(labels) if labels else labels_in(paths, say)
    with open_rows(_TABLE_COLUMNS if format is Format.table else FIELDS, format, output, overwrite) as write:
        found = find_files(paths)
        with progress() as show:
            result = cluster_prints(
                found, clusters, chosen, ppi=ppi, mirrored=mirrored, seed=seed, jobs=jobs, progress=show
            )
        suggestions = suggest_names(result, namer)
        samples = match_samples(result.rows, known)
        result = named(replace(result, rows=list(map(identified, result.rows, samples))), suggestions)
        score = score_clusters(result.ids, samples, clusters)
        # The files come before the rows, since a reader such as `head` may leave early.
        if export:
            count = export_labels(export, result.rows, samples, namer.id)
            say(f"Wrote {counted(count, 'model-labelled print')} to {export}.")
        if report:
            with progress() as show, replacing(report) as scratch:
                show("Drawing the report", 0, None)
                scratch.write_bytes(encode(cluster_report(result, suggestions, score, namer.id, seed)))
        write(map(asdict, result.rows))
    _summarise(result, suggestions, found.passed_over)
    if score:
        _say_score(score)
    elif labels:
        say(f"No clustered print has a label in {labels}, so there is no score.")
    return 1 if any(row.status == "error" for row in result.rows) else 0


def _check_outputs(overwrite: bool, **outputs: Path | None) -> None:
    given = {name: path for name, path in outputs.items() if path}
    for (one, first), (other, second) in combinations(given.items(), 2):
        if first.resolve() == second.resolve():
            raise UsageError(f"--{one} and --{other} both name {first}; give each its own file.")
    for name in given.keys() & {"report", "export"}:
        check_writable(given[name])
        check_replaceable(given[name], overwrite)


def _summarise(result: "Clustering", suggestions: list["Suggestion"], passed_over: int) -> None:
    statuses = Counter(row.status.replace("error", "unreadable") for row in result.rows)
    parts = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
    others = f" Passed over {counted(passed_over, 'other file')}." if passed_over else ""
    say(f"{counted(len(result.rows), 'print')}: {parts}.{others}")
    sizes = Counter(row.cluster for row in result.rows)
    for cluster, suggestion in enumerate(suggestions):
        say(f"Cluster {cluster}: {counted(sizes[cluster], 'print')}; {suggestion}.")


def _say_score(score: "Score") -> None:
    accuracy = score.accuracy
    say(
        f"Against the labels of {counted(score.labelled, 'print')}, in {len(score.classes)} classes: "
        f"accuracy {accuracy['value']:.1%} (95% interval {accuracy['low']:.1%} to {accuracy['high']:.1%}) "
        f"with {score.rejection:.1%} rejected; {score.first_label_accuracy:.1%} by first label alone."
    )
    say(f"Macro precision {score.precision:.1%}, recall {score.recall:.1%}, F1 {score.f1:.3f}.")
