"""`triradius classify`: a row for every print."""

import logging
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import Annotated

import typer

from triradius.batch.classification import MISSING, classify_batches
from triradius.batch.inputs import Inputs
from triradius.batch.layout import WIDTHS, prediction_columns, prediction_row
from triradius.batch.rows import holds_anything, open_rows
from triradius.cli import options as shared
from triradius.cli.console import counted, progress, say
from triradius.decision.prediction import Prediction
from triradius.errors import UsageError
from triradius.model.model import Options, load_model
from triradius.reading.files import find_files
from triradius.tables.writer import Format, choose_format, is_stream


def command(
    paths: shared.Paths,
    model: shared.ModelFile = None,
    classes: shared.Classes = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = False,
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
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
    ] = None,
) -> int:
    """Give each print a class, a calibrated confidence and the candidate classes to search."""
    format = choose_format(format, output)
    resumable = output is not None and not is_stream(output) and format is not Format.table and not by_person
    if resume and overwrite:
        raise UsageError("Give --resume or --overwrite, not both.")
    if resume and not resumable:
        raise UsageError("--resume needs an --output file in CSV or JSON Lines, with one row a print.")
    replaces = overwrite and output is not None and holds_anything(output)
    loaded = load_model(model)
    options = Options(classes=classes, ppi=ppi, mirrored=mirrored, error_rate=error_rate, fuzzy=fuzzy)
    columns = prediction_columns(format, loaded.decider(**options).classes)
    if scheduler:
        # It logs a traceback for a lost connection, which we report in one line.
        logging.getLogger("distributed.client").disabled = True
    if by_person:
        from triradius.model import people

        people.pooling_of(loaded)

    with ExitStack() as stack:
        report = stack.enter_context(progress())
        tally, results = _Tally(), None
        write: Callable[[list[Prediction]], object]
        if output and resumable:
            from triradius.batch.results import open_results
            from triradius.batch.settings import Settings

            settings = Settings.of(loaded, options, format)
            results = stack.enter_context(
                open_results(output, columns, settings, resume=resume, overwrite=overwrite)
            )
            tally, write = _Tally(results.earlier.copy(), results.earlier_files), results.write
        else:
            write_rows = stack.enter_context(open_rows(columns, format, output, overwrite, WIDTHS))

            def write(batch: Iterable[Prediction]) -> None:
                write_rows(prediction_row(format, row) for row in batch)

        inputs = Inputs(paths, warn=say)
        files = results.remaining(inputs.files()) if results else inputs.files()
        batches = stack.enter_context(closing(classify_batches(files, loaded, options, jobs, scheduler)))

        def finished() -> Iterator[list[Prediction]]:
            for batch in batches:
                batch = inputs.identify(results.fresh(batch) if results else batch)
                yield batch
                tally.add(batch)
                if sys.stderr.isatty() and not inputs.is_stream:
                    tally.count_ahead(paths)
                report("Classifying", tally.files, tally.all_files)

        if by_person:
            write(people.estimate_people((row for batch in finished() for row in batch), loaded, error_rate))
        else:
            for batch in finished():
                write(batch)
        if not tally.statuses:
            raise UsageError(_nothing_found(inputs.found.passed_over))
        if replaces and not tally.found_a_file:
            if results:
                results.discard()
            raise UsageError(f"None of the paths exists, so {output} was left as it was.")

    say(tally.summary(results.earlier.total() if results else 0, inputs.found.passed_over))
    return 1 if tally.statuses["error"] else 0


@dataclass
class _Tally:
    """What the output holds so far."""

    statuses: Counter[str] = field(default_factory=Counter)
    files: int = 0
    found_a_file: bool = False
    all_files: int | None = None
    _counter: threading.Thread | None = None

    def add(self, batch: list[Prediction]) -> None:
        self.statuses.update(row.status for row in batch)
        self.files += sum(row.index == 0 for row in batch)
        self.found_a_file = self.found_a_file or any(row.reason != MISSING for row in batch)

    def count_ahead(self, paths: list[str]) -> None:
        """Find the end of the progress bar, without holding up the rows."""

        def count() -> None:
            self.all_files = sum(1 for _ in find_files(paths))

        if self._counter is None:
            self._counter = threading.Thread(target=count, daemon=True)
            self._counter.start()

    def summary(self, earlier: int, passed_over: int) -> str:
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
        if earlier:
            text += f" {earlier:,} had been done already."
        if passed_over:
            text += f" Passed over {counted(passed_over, 'other file')}."
        return text


def _nothing_found(passed_over: int) -> str:
    if not passed_over:
        return "No files were found."
    return (
        f"No prints were found: {counted(passed_over, 'file')} passed over, as hidden or without an image's "
        "suffix. Name a file itself to have it tried."
    )
