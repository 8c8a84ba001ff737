"""A file of predictions that survives a crash at any moment.

Rows are appended as they come, after the settings that made them are safely beside the file. A result
that replaces another grows as `NAME.partial`, and takes the name only when it is whole.
"""

import os
import shutil
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from io import FileIO
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from triradius.batch.layout import prediction_row
from triradius.batch.locking import sole_writer
from triradius.batch.recovery import StoredRow, is_outdated, stored_files, upgraded
from triradius.batch.rows import holds_anything
from triradius.batch.settings import Settings, settings_path
from triradius.batch.stamps import Stamps, State, stamp, stamps_path, state_of
from triradius.decision.prediction import Prediction
from triradius.errors import DataError, UsageError
from triradius.files import check_writable, replacing
from triradius.tables.text import encode
from triradius.tables.writer import Format, Formatter, Row

if TYPE_CHECKING:
    from triradius.datasets.file_index import FileIndex


#: Gives the rows of each of some files, a few files at a time.
Classify = Callable[[Iterable[str]], Generator[list[list[Prediction]], None, None]]


@contextmanager
def open_results(
    path: Path, columns: Sequence[str], settings: Settings, *, resume: Classify | None, overwrite: bool
) -> Iterator["ResultFile"]:
    """Take sole use of a result file. To `resume` one, give the means to renew its stale rows."""
    check_writable(path)
    path = path.resolve() if path.is_symlink() else path
    partial = path.with_name(f"{path.name}.partial")
    with sole_writer(path):
        _finish_replacing(path, partial)
        if not (resume or overwrite) and (taken := [p for p in (path, partial) if holds_anything(p)]):
            raise UsageError(f"{taken[0]} exists. Give --resume to carry on, or --overwrite to replace it.")
        replaces = holds_anything(partial) or (overwrite and holds_anything(path))
        results = ResultFile(partial if replaces else path, columns, settings)
        try:
            if resume and holds_anything(results.path):
                results.resume(resume)
            yield results
            results.sync()
        except BaseException as error:
            if results.has_rows and not isinstance(error, UsageError | DataError):
                error.add_note(f"The rows so far are in {results.path}; run again with --resume to carry on.")
            raise
        finally:
            results.close()
        if replaces:
            _replace(path, results)


class ResultFile:
    """Appends the rows of whole files, after those that earlier runs wrote."""

    def __init__(self, path: Path, columns: Sequence[str], settings: Settings) -> None:
        self.path = path
        #: The rows of earlier runs by status, how many files they cover, and how many rows were made anew.
        self.earlier: Counter[str] = Counter()
        self.earlier_files = self.renewed = 0
        self._columns = columns
        self._settings = settings
        self._format = Format(settings.format)
        self._formatter = Formatter(self._format, columns)
        self._file: FileIO | None = None
        self._size = 0
        self._done: FileIndex | None = None
        #: The state of each file that is being classified, in order.
        self._states: deque[State] = deque()

    @property
    def has_rows(self) -> bool:
        return self._size > 0

    def resume(self, classify: Classify) -> None:
        """Check that this run may add to the file, renew its stale rows, and note which files it holds."""
        from triradius.datasets.file_index import FileIndex

        before = Settings.read(self.path)
        if differences := before.differences(self._settings):
            raise UsageError(
                f"{self.path} was made with other settings: {'; '.join(differences)}. "
                "Use the same ones, another output, or --overwrite."
            )
        stale: dict[int, str] = {}
        stamps, outdated = bytearray(), False
        self._done = FileIndex()
        for place, rows, state, is_stale in self._stored(Path(before.folder)):
            source, outdated = rows[0].source, is_outdated(rows[0])
            if is_stale:
                stale[place] = source
            else:
                self._count(row.fields for row in rows)
                stamps += stamp(source, state, len(rows))
            # A folder that could not be listed is walked again like any other.
            if not (is_stale and os.path.isdir(source)):  # noqa: PTH112
                self._done.add([(source,)])
            self._size = rows[-1].end
        if stale or outdated:
            stamps += self._renew(stale, classify)
        with replacing(stamps_path(self.path)) as scratch:
            scratch.write_bytes(stamps)

    def remaining(self, files: Iterable[str]) -> Iterator[str]:
        """The files to classify, whose rows must then be written in order.

        One that was given twice, and done once, remains once.
        """
        return self._noted(file for file in files if not (self._done and self._done.remove_one(file)))

    def write(self, batch: list[list[Prediction]]) -> None:
        """Append the rows of each of some files."""
        rows = (prediction_row(self._format, row) for own in batch for row in own)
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
        with stamps_path(self.path).open("ab") as stamps:
            stamps.write(b"".join(map(self._stamp, batch)))

    def discard(self) -> None:
        """Remove the file that this run began."""
        self.close()
        self._size = 0
        self.path.unlink()
        settings_path(self.path).unlink()
        stamps_path(self.path).unlink()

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
        if not self.has_rows:
            stamps_path(self.path).write_bytes(b"")
        self._settings.write(self.path)
        return self._file

    def _noted(self, files: Iterable[str]) -> Iterator[str]:
        for file in files:
            self._states.append(state_of(file))
            yield file

    def _stamp(self, rows: list[Prediction]) -> bytes:
        return stamp(str(rows[0].source), self._states.popleft(), len(rows))

    def _count(self, rows: Iterable[Row]) -> None:
        self.earlier.update(row["status"] for row in rows)
        self.earlier_files += 1

    def _stored(self, old_folder: Path) -> Iterator[tuple[int, list[StoredRow], State, bool]]:
        """Each stored file's place, rows and present state, and whether the rows are stale."""
        moved_away = old_folder.is_dir() and not old_folder.samefile(self._settings.folder)
        stamps = Stamps(self.path)
        stored = chain(stored_files(self.path, self._format, self._columns), [[]])
        for place, (rows, following) in enumerate(pairwise(stored)):
            source, model = rows[0].source, rows[0].fields["model"]
            if model != self._settings.model:
                raise DataError(f"{self.path} holds rows from another model, {model}. Give another output.")
            if moved_away and not Path(source).is_absolute():
                raise UsageError(f"{self.path} names its files from {old_folder}. Resume from that folder.")
            state = state_of(source)
            failed = any(row.fields["status"] == "error" for row in rows)
            in_doubt = failed or not stamps.vouch_for(source, state, len(rows), last=not following)
            # The rows of a file that has gone stay, as do those of a pipe, which cannot be read twice.
            yield place, rows, state, in_doubt and (os.path.isfile(source) or os.path.isdir(source))  # noqa: PTH112, PTH113

    def _renew(self, stale: dict[int, str], classify: Classify) -> bytes:
        """Rewrite the result in today's format, with new rows in place of the stale, and stamp those."""
        files = {place: source for place, source in stale.items() if not os.path.isdir(source)}  # noqa: PTH112
        stamps, mirrored = bytearray(), bool(self._settings.mirrored)
        with (
            closing(classify(self._noted(files.values()))) as batches,
            replacing(self.path) as scratch,
            scratch.open("wb") as file,
        ):
            shutil.copymode(self.path, scratch)
            fresh = chain.from_iterable(batches)
            for place, stored in enumerate(stored_files(self.path, self._format, self._columns)):
                if place in files:
                    predictions = next(fresh)
                    rows = [prediction_row(self._format, row) for row in predictions]
                    stamps += self._stamp(predictions)
                    self._count(rows)
                    self.renewed += len(rows)
                elif place in stale:
                    continue
                else:
                    rows = [upgraded(row, self._columns, mirrored) for row in stored]
                file.write(encode(self._formatter.text(rows, header=not file.tell())))
            file.flush()
            os.fsync(file.fileno())
            self._size = file.tell()
        return bytes(stamps)


def _replace(path: Path, new: ResultFile) -> None:
    """In this order, no crash leaves rows beside the settings of others."""
    if path.exists():
        shutil.copymode(path, new.path)
    settings_path(path).unlink(missing_ok=True)
    stamps_path(path).unlink(missing_ok=True)
    new.path.replace(path)
    settings_path(new.path).replace(settings_path(path))
    stamps_path(new.path).replace(stamps_path(path))


def _finish_replacing(path: Path, partial: Path) -> None:
    """Take the last step of `_replace`, if a crash came just before it."""
    if settings_path(partial).exists() and not partial.exists() and not settings_path(path).exists():
        settings_path(partial).replace(settings_path(path))
        with suppress(FileNotFoundError):
            stamps_path(partial).replace(stamps_path(path))
