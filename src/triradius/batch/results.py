"""A file of predictions that survives a crash at any moment.

Rows are appended as they come, after the settings that made them are safely beside the file. A result
that replaces another grows as `NAME.partial`, and takes the name only when it is whole.
"""

import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING

from triradius.batch.layout import prediction_row
from triradius.batch.locking import sole_writer
from triradius.batch.recovery import StoredRow, whole_rows
from triradius.batch.rows import holds_anything
from triradius.batch.settings import Settings, settings_path
from triradius.decision.prediction import Prediction
from triradius.errors import DataError, UsageError
from triradius.files import check_writable
from triradius.tables.text import encode
from triradius.tables.writer import Format, Formatter

if TYPE_CHECKING:
    from triradius.batch.index import FileIndex


@contextmanager
def open_results(
    path: Path, columns: Sequence[str], settings: Settings, *, resume: bool, overwrite: bool
) -> Iterator["ResultFile"]:
    """Take sole use of a result file. Nothing in it changes before the first row is written."""
    check_writable(path)
    path = path.resolve() if path.is_symlink() else path
    partial = path.with_name(f"{path.name}.partial")
    with sole_writer(path):
        _finish_replacing(path, partial)
        if not (resume or overwrite) and (taken := [p for p in (path, partial) if holds_anything(p)]):
            raise UsageError(f"{taken[0]} exists. Give --resume to carry on, or --overwrite to replace it.")
        replaces = holds_anything(partial) or (overwrite and holds_anything(path))
        results = ResultFile(partial if replaces else path, columns, settings)
        if resume and holds_anything(results.path):
            results.recall()
        try:
            yield results
            results.sync()
        except BaseException as error:
            if results.has_rows:
                error.add_note(f"The rows so far are in {results.path}; run again with --resume to carry on.")
            raise
        finally:
            results.close()
        if replaces:
            _replace(path, results)


class ResultFile:
    """Appends predictions, leaving out those that an earlier run wrote."""

    def __init__(self, path: Path, columns: Sequence[str], settings: Settings) -> None:
        self.path = path
        #: The rows of earlier runs, by status, and how many files they cover.
        self.earlier: Counter[str] = Counter()
        self.earlier_files = 0
        self._columns = columns
        self._settings = settings
        self._format = Format(settings.format)
        self._formatter = Formatter(self._format, columns)
        self._file: FileIO | None = None
        self._size = 0
        self._done: FileIndex | None = None
        self._last: StoredRow | None = None

    @property
    def has_rows(self) -> bool:
        return self._size > 0

    def recall(self) -> None:
        """Check that this run may add to the file, and note which files it holds."""
        from triradius.batch.index import FileIndex

        before = Settings.read(self.path)
        if differences := before.differences(self._settings):
            raise UsageError(
                f"{self.path} was made with other settings: {'; '.join(differences)}. "
                "Use the same ones, another output, or --overwrite."
            )
        self._done = FileIndex()
        self._done.add((source,) for source in self._stored_files(Path(before.folder)))
        # Only the last file can have been cut between its rows. It is read again, first.
        if self._last and not os.path.isfile(self._last.source):  # noqa: PTH113
            self._last = None

    def remaining(self, files: Iterable[str]) -> Iterable[str]:
        """The files still to classify. One that was given twice, and done once, remains once."""
        done, last = self._done, self._last

        def unfinished() -> Iterator[str]:
            if last:
                yield last.source
            yield from (file for file in files if not (done and done.remove_one(file)))

        return files if done is None else unfinished()

    def fresh(self, batch: list[Prediction]) -> list[Prediction]:
        """The rows that the file lacks, of a batch of whole files from `remaining`."""
        if self._last is None:
            return batch
        last, self._last = self._last, None
        own = next((i for i in range(1, len(batch)) if batch[i].index <= batch[i - 1].index), len(batch))
        return [row for row in batch[:own] if row.index > last.position] + batch[own:]

    def write(self, batch: list[Prediction]) -> None:
        rows = (prediction_row(self._format, row) for row in batch)
        data = encode(self._formatter.text(rows, header=not self.has_rows))
        file, left = self._file or self._begin(), memoryview(data)
        try:
            while left:
                left = left[file.write(left) :]
        except OSError as error:
            # A full disk takes part of a row, which would trip other readers.
            with suppress(OSError):
                file.truncate(self._size)
            error.filename = str(self.path)
            raise
        self._size += len(data)

    def discard(self) -> None:
        """Remove the file that this run began."""
        self.close()
        self._size = 0
        self.path.unlink()
        settings_path(self.path).unlink()

    def sync(self) -> None:
        if self._file or self.has_rows:
            os.fsync((self._file or self._begin()).fileno())

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _begin(self) -> FileIO:
        """Cut off what is not a whole row of this run's kind, and only then record the settings."""
        self._file = FileIO(self.path, "a")
        self._file.truncate(self._size)
        self._settings.write(self.path)
        return self._file

    def _stored_files(self, old_folder: Path) -> Iterator[str]:
        moved_away = old_folder.is_dir() and not old_folder.samefile(self._settings.folder)
        for row in whole_rows(self.path, self._format, self._columns):
            if row.model != self._settings.model:
                raise DataError(
                    f"{self.path} holds rows from another model, {row.model}. Give another output."
                )
            if moved_away and not Path(row.source).is_absolute():
                raise UsageError(f"{self.path} names its files from {old_folder}. Resume from that folder.")
            if self._last is None or row.position <= self._last.position:
                self.earlier_files += 1
                yield row.source
            self.earlier[row.status] += 1
            self._last, self._size = row, row.end


def _replace(path: Path, new: ResultFile) -> None:
    """In this order, no crash leaves rows beside the settings of others."""
    if path.exists():
        shutil.copymode(path, new.path)
    settings_path(path).unlink(missing_ok=True)
    new.path.replace(path)
    settings_path(new.path).replace(settings_path(path))


def _finish_replacing(path: Path, partial: Path) -> None:
    """Take the last step of `_replace`, if a crash came just before it."""
    if settings_path(partial).exists() and not partial.exists() and not settings_path(path).exists():
        settings_path(partial).replace(settings_path(path))
