"""`triradius cluster`: groups of prints, found without labels."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triradius.batch.inputs import Inputs
from triradius.batch.rows import open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, passed_over, progress, say
from triradius.cli.outputs import check_inputs_are_spared, check_outputs
from triradius.datasets import load_dataset
from triradius.errors import UsageError
from triradius.files import is_same_file, replacing
from triradius.model.model import load_model
from triradius.tables.text import encode
from triradius.tables.writer import Format, choose_format

if TYPE_CHECKING:
    from triradius.clustering.grouping import Clustering
    from triradius.clustering.naming import Suggestion
    from triradius.clustering.scoring import Score

_TABLE_COLUMNS = ("source", "index", "part", "cluster", "suggested_label", "reason")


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
        typer.Option(
            metavar="N", help="Train the paper's own, slow network on images of this side; it has 256."
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(metavar="N", help="An autoencoder's epochs.  [default: 12; with --size, 1000]"),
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
    raw: shared.Raw = None,
    format: shared.RowFormat = None,
    output: shared.Output = None,
    overwrite: shared.Overwrite = False,
    seed: shared.Seed = 0,
    jobs: shared.Jobs = None,
) -> int:
    """Group prints by pattern, without labels. The model only screens them, and names each finished group."""
    outputs, given = [output, report, export], [*paths, model, labels]
    check_outputs(outputs, given, overwrite)
    if checkpoint:
        # A checkpoint that exists is resumed from, so it needs no --overwrite.
        check_inputs_are_spared([checkpoint], given)
        if any(
            own.resolve() == checkpoint.resolve() or is_same_file(own, checkpoint)
            for own in filter(None, outputs)
        ):
            raise UsageError(f"Two outputs are both {checkpoint}; give each its own file.")
    format = choose_format(format, output)

    from triradius.clustering.grouping import cluster_prints
    from triradius.clustering.labels import export_labels, labels_in, match_samples
    from triradius.clustering.methods import choose_method
    from triradius.clustering.naming import named, suggest_names
    from triradius.clustering.placements import FIELDS
    from triradius.clustering.scoring import score_clusters

    if report:
        from triradius.render.cluster_report import cluster_report
    chosen = choose_method(method, size, epochs, checkpoint)
    known = load_dataset(labels) if labels else labels_in(paths, say)
    with open_rows(_TABLE_COLUMNS if format is Format.table else FIELDS, format, output, overwrite) as write:
        inputs = Inputs(paths, say, raw=raw, outputs=[*outputs, checkpoint])
        with progress() as show:
            result = cluster_prints(
                inputs,
                clusters,
                chosen,
                ppi=ppi,
                mirrored=mirrored,
                raw=raw,
                model=load_model(model),
                seed=seed,
                jobs=jobs,
                progress=show,
            )
        suggestions = suggest_names(result)
        result, samples = named(result, suggestions), match_samples(result.rows, known)
        score = score_clusters(result.ids, samples, clusters)
        # The files come before the rows, since a reader such as `head` may leave early.
        if export:
            count = export_labels(export, result.rows, samples, result.model.id)
            say(f"Wrote {counted(count, 'model-labelled print')} to {export}.")
        if report:
            with progress() as show, replacing(report) as scratch:
                show("Drawing the report", 0, None)
                scratch.write_bytes(encode(cluster_report(result, suggestions, score, seed)))
        write(map(asdict, result.rows))
    _summarise(result, suggestions, passed_over(inputs.found))
    if made := sum(bool(sample and sample.label and sample.by_model) for sample in samples):
        say(f"The score leaves out {counted(made, 'label')} that a model made.")
    if score:
        _say_score(score)
    elif labels:
        say(f"No clustered print has a label in {labels}, so there is no score.")
    return 1 if any(row.status == "error" for row in result.rows) else 0


def _summarise(result: "Clustering", suggestions: list["Suggestion"], others: str) -> None:
    statuses = Counter(row.status.replace("error", "unreadable") for row in result.rows)
    parts = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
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
