"""`triradius classify`: a row for every print."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from triradius.batch.classification import classify_batches
from triradius.batch.inputs import Inputs
from triradius.batch.layout import WIDTHS, prediction_columns, prediction_row
from triradius.batch.rows import holds_anything, open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, nothing_found, passed_over, progress, say
from triradius.cli.outputs import check_inputs_are_spared
from triradius.decision.prediction import Prediction
from triradius.errors import UsageError
from triradius.model.model import Options, load_model
from triradius.reading.files import find_files
from triradius.tables.writer import Format, choose_format, is_stream

#: The rows of each of some files.
_Batch = list[list[Prediction]]


def command(
    paths: shared.Paths,
    model: shared.ModelFile = None,
    classes: shared.Classes = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    raw: shared.Raw = None,
    error_rate: shared.ErrorRate = None,
    fuzzy: shared.Fuzzy = None,
    by_person: Annotated[
        bool, typer.Option("--by-person", help="With a sex model: one row a person, from all their fingers.")
    ] = False,
    format: shared.RowFormat = None,
    output: shared.Output = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Add to the output only the prints that it lacks.")
    ] = False,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
) -> int:
    """Give each print a class, a calibrated confidence and the candidate classes to search."""
    format = choose_format(format, output)
    resumable = output is not None and not is_stream(output) and format is not Format.table and not by_person
    if resume and overwrite:
        raise UsageError("Give --resume or --overwrite, not both.")
    if resume and not resumable:
        raise UsageError("--resume needs an --output file in CSV or JSON Lines, with one row a print.")
    if not resume:  # A resume only takes a file that an earlier run began.
        check_inputs_are_spared([output], [*paths, model])
    replaces = overwrite and output is not None and holds_anything(output)
    loaded = load_model(model)
    options = Options(
        classes=classes, ppi=ppi, mirrored=mirrored, raw=raw, error_rate=error_rate, fuzzy=fuzzy
    )
    columns = prediction_columns(format, loaded.decider(**options).classes)
    if by_person:
        from triradius.model import people

        people.pooling_of(loaded)

    with ExitStack() as stack:
        report = stack.enter_context(progress())
        inputs = Inputs(paths, warn=say, raw=raw, outputs=[] if resume else [output])
        tally, results = _Tally(), None
        write: Callable[[_Batch], object]

        def classify(files: Iterable[str]) -> Generator[_Batch, None, None]:
            return classify_batches(inputs.each(files), loaded, options, jobs, scheduler)

        if output and resumable:
            from triradius.batch.results import open_results
            from triradius.batch.settings import Settings

            settings = Settings.of(loaded, options, format)
            results = stack.enter_context(
                open_results(
                    output, columns, settings, resume=classify if resume else None, overwrite=overwrite
                )
            )
            tally, write = _Tally(results.earlier.copy(), results.earlier_files), results.write
        else:
            write_rows = stack.enter_context(open_rows(columns, format, output, overwrite, WIDTHS))

            def write(batch: _Batch) -> None:
                write_rows(prediction_row(format, row) for rows in batch for row in rows)

        def finished() -> Iterator[_Batch]:
            files = results.remaining(inputs.found) if results else inputs.found
            for batch in stack.enter_context(closing(classify(files))):
                yield batch
                tally.add(batch, paths)
                if sys.stderr.isatty() and not inputs.is_stream:
                    tally.count_ahead(paths)
                report("Classifying", tally.files, tally.all_files)

        if by_person:
            rows = (row for batch in finished() for own in batch for row in own)
            write([people.estimate_people(rows, loaded, error_rate)])
        else:
            for batch in finished():
                write(batch)
        if not tally.statuses:
            raise UsageError(nothing_found(inputs.found))
        if replaces and (tally.unlisted or tally.statuses.keys() == {"error"}):
            if results:
                results.discard()
            cause = f"{tally.unlisted} could not be listed" if tally.unlisted else "No file could be read"
            raise UsageError(f"{cause}, so {output} was left as it was.")

    say(
        tally.summary(results.earlier.total() - results.renewed if results else 0) + passed_over(inputs.found)
    )
    return 1 if tally.statuses["error"] else 0


@dataclass
class _Tally:
    """What the output holds so far."""

    statuses: Counter[str] = field(default_factory=Counter)
    files: int = 0
    #: A folder among the paths that could not be listed.
    unlisted: str | None = None
    all_files: int | None = None
    _counter: threading.Thread | None = None

    def add(self, batch: _Batch, paths: list[str]) -> None:
        self.statuses.update(row.status for rows in batch for row in rows)
        self.files += len(batch)
        for first, *_ in batch:
            if first.status == "error" and Path(str(first.source)).is_dir() and first.source in paths:
                self.unlisted = first.source

    def count_ahead(self, paths: list[str]) -> None:
        """Find the end of the progress bar, without holding up the rows."""

        def count() -> None:
            self.all_files = sum(1 for _ in find_files(paths))

        if self._counter is None:
            self._counter = threading.Thread(target=count, daemon=True)
            self._counter.start()

    def summary(self, earlier: int) -> str:
        names = {
            "classified": "classified",
            "uncertain": "uncertain",
            "refused": "refused",
            "error": "unreadable",
        }
        parts = ", ".join(
            f"{self.statuses[key]:,} {name}" for key, name in names.items() if self.statuses[key]
        )
        text = f"{counted(self.statuses.total(), 'print')}: {parts}."
        return f"{text} {earlier:,} had been done already." if earlier else text
