"""Keeping the store in step with the files on disk, in the background."""

import os
import sqlite3
import threading
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from triradius.batch.prints import Job, each_input
from triradius.batch.worker import CRASHED, TIMED_OUT
from triradius.datasets import Sample, find_table, load_dataset
from triradius.decision.prediction import Prediction
from triradius.errors import DataError, TriradiusError
from triradius.model.model import Model, Options
from triradius.pipeline import Input
from triradius.reading.files import find_files
from triradius.tables.text import printable
from triradius.web import tasks
from triradius.web.review.places import DROPPED, FOLDER, Place, Places
from triradius.web.review.store import Store

#: The page holds every print's row, and past this it would be slow to open.
MOST_FILES = 200_000
#: Seconds between commits, each of which waits for the disk.
_BETWEEN_COMMITS = 0.2


def findings(identity: tuple[str, str], answers: list[tuple[Prediction, int | None]]) -> tasks.Examined:
    """A file that ended its worker gets no stamp, so the next scan tries it again."""
    stamp, sha256 = identity
    lost = any(row.reason in (CRASHED.reason, TIMED_OUT.reason) for row, _ in answers)
    return tasks.Examined(sha256, "" if lost else stamp, answers)


def identity_of(path: Path) -> tuple[str, str]:
    """Taken before the file is classified: if it changes meanwhile, it looks changed to the next scan."""
    return tasks.stamp_of(path), tasks.digest_of(path)


class Scanner:
    """Finds new, changed and vanished files, and classifies what the present model has not seen."""

    def __init__(self, places: Places, store: Store, model: Model, options: Options, jobs: int) -> None:
        self._places, self._store, self._model, self._options, self._jobs = (
            places,
            store,
            model,
            options,
            jobs,
        )
        self._thread: threading.Thread | None = None
        self._stopping = False
        #: Files done and files to do; None between scans.
        self.progress: dict[str, int] | None = None
        #: Sentences about what the last scan left out, or why it stopped.
        self.notes: list[str] = []
        #: Whether the last scan reached its end.
        self.complete = False
        #: What the folder's own label table or layout says, by a print's path and index.
        self.listed: dict[tuple[Path, int], Sample] = {}

    def start(self) -> None:
        """Begin a scan, unless one is under way."""
        if self.progress is None:
            self.progress, self.notes, self.complete = {"done": 0, "total": 0}, [], False
            self._thread = threading.Thread(target=self._run, daemon=True)
            self._thread.start()

    def wait(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def stop(self) -> None:
        self._stopping = True
        self.wait(5)

    def _run(self) -> None:
        try:
            self._scan()
        except (TriradiusError, OSError, sqlite3.Error) as error:
            self.notes.append(printable(f"Reading the files stopped: {error}"))
        finally:
            self.progress = None

    def _scan(self) -> None:
        found = self._in_folder()
        if (listed := self._listed()) != self.listed:
            self.listed = listed
            self._store.invalidate()
        # Held together, so that a file which is dropped meanwhile is not taken for a vanished one.
        with self._store.held():
            dropped = {p: name for p, name in self._store.dropped().items() if self._places.path(p).is_file()}
            stamps = found | {place: tasks.stamp_of(self._places.path(place)) for place in dropped}
            current = self._store.reconcile(stamps)
        waiting = {self._places.path(place): place for place in stamps if place not in current}
        if waiting:
            self._classify(waiting, dropped)
        if not self._stopping:
            self._store.follow_renames()
            self.complete = True

    def _classify(self, waiting: dict[Path, Place], names: dict[Place, str]) -> None:
        job, identities = Job(tasks.answer, self._options), {}

        def to_read(path: Path) -> Input:
            identities[path] = identity_of(path)
            return Input(path)

        self.progress = {"done": 0, "total": len(waiting)}
        unsaved, due = [], 0.0
        with closing(each_input(job, map(to_read, waiting), self._model, self._jobs, batch=8)) as results:
            for done, (path, (_, answers)) in enumerate(zip(waiting, results, strict=True), 1):
                if self._stopping:
                    return
                place = waiting[path]
                name = names.get(place) or printable(place.path)
                unsaved.append((place, name, findings(identities.pop(path), answers)))
                if time.monotonic() >= due or done == len(waiting):
                    self._store.record(unsaved)
                    self.progress = {"done": done, "total": len(waiting)}
                    unsaved, due = [], time.monotonic() + _BETWEEN_COMMITS

    def _in_folder(self) -> dict[Place, str]:
        """The stamp of each file in the opened folder, less links out of it and the store's own files."""
        folder = self._places.folder
        if folder is None:
            return {}
        top, own = (os.path.join(path, "") for path in (folder, self._places.store / DROPPED))  # noqa: PTH118
        paths = list(islice(find_files([folder]), MOST_FILES + 1))
        if len(paths) > MOST_FILES:
            raise DataError(f"the folder holds more than {MOST_FILES:,} files. Open its subfolders in turn.")
        places = [
            Place(FOLDER, p.removeprefix(top).replace(os.sep, "/")) for p in paths if not p.startswith(own)
        ]
        inside = list(filter(self._places.confines, places))
        if len(inside) < len(places):
            self.notes.append(
                f"Left out, as links lead out of the folder: {len(places) - len(inside):,} of its files."
            )
        return {place: tasks.stamp_of(self._places.path(place)) for place in inside}

    def _listed(self) -> dict[tuple[Path, int], Sample]:
        folder = self._places.folder
        table = folder and find_table(folder)
        if folder is None or (table and not self._places.confines(Place(FOLDER, table.name))):
            return {}
        try:
            return {(sample.path, sample.index): sample for sample in load_dataset(folder)}
        except DataError as error:
            if table:
                self.notes.append(
                    printable(f"People and fingers were not taken from the label table. {error}")
                )
            return {}
