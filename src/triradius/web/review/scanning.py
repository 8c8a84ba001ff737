"""Keeping the store in step with the files on disk, in the background."""

import os
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from typing import Any

from triradius.batch.prints import Job, each_input
from triradius.errors import DataError, TriradiusError
from triradius.model.model import Model, Options
from triradius.pipeline import Input
from triradius.reading.files import find_files
from triradius.tables.text import printable
from triradius.web import tasks
from triradius.web.review.findings import Findings, stamp_of
from triradius.web.review.people import People, Roster, is_table
from triradius.web.review.places import DROPPED, FOLDER, Place, Places
from triradius.web.review.store import Store
from triradius.web.workers import Workers

#: The page holds every print's row, and past this it would be slow to open.
MOST_FILES = 200_000
#: More files than this get workers of their own, so that pictures need not wait behind them.
_FEW = 24
#: Seconds between commits, each of which waits for the disk.
_BETWEEN_COMMITS = 0.2


class Scanner:
    """Finds new, changed and vanished files, and classifies what the present model has not seen."""

    def __init__(
        self, places: Places, store: Store, model: Model, options: Options, workers: Workers, jobs: int
    ) -> None:
        self._places, self._store, self._model, self._workers, self._jobs = (
            places,
            store,
            model,
            workers,
            jobs,
        )
        self._job = Job(tasks.predict, options)
        self._thread: threading.Thread | None = None
        self._stopping = False
        self._lock = threading.Lock()
        #: The numbers of the last scan to be begun, and of the last to be asked for.
        self._begun = self._asked = 0
        #: Files done and files to do; None between scans.
        self.progress: dict[str, int] | None = None
        #: The last scan's `number`, and the changes that it `found`, or None if it did not end.
        self.last: dict[str, Any] | None = None
        #: Sentences about what the last scan left out, or why it stopped.
        self.notes: list[str] = []
        self.people = People(Places(None, places.store), {}, self._note)
        self.roster = Roster(places.folder)
        #: Set once the first scan has read the tables, before which nobody's prints are known.
        self.ready = threading.Event()
        self._tables: object = None

    @property
    def complete(self) -> bool:
        return self.progress is None and bool(self.last and self.last["found"] is not None)

    def start(self) -> int:
        """Ask for a scan, and give its number. It follows any under way, which may have passed a change."""
        with self._lock:
            self._asked = self._begun + 1
            if self.progress is None:
                self.progress = {"done": 0, "total": 0}
                self._thread = threading.Thread(target=self._run, daemon=True)
                self._thread.start()
            return self._asked

    def wait(self, seconds: float) -> None:
        if self._thread:
            self._thread.join(seconds)

    def stop(self) -> None:
        self._stopping = True
        self.wait(5)

    def add(self, place: Place, name: str) -> bool:
        """Classify a file that has just been dropped; false if it was under review already."""
        found = Findings.before_reading(self._places.path(place), self.people.told(place, name))
        rows = [] if is_table(name) else self._workers.run_now(self._job, self.people.input(place, name))
        return bool(self._store.record([(place, name, found.with_rows(rows))]))

    def _note(self, sentence: str) -> None:
        self.notes.append(printable(sentence))

    def _run(self) -> None:
        while self._begin():
            found = None
            try:
                found = self._scan()
            except (TriradiusError, OSError, sqlite3.Error) as error:
                self._note(f"Reading the files stopped: {error}")
            except BaseException:
                self.progress = None
                raise
            finally:
                self.last = {"number": self._begun, "found": found}
                self.ready.set()

    def _begin(self) -> bool:
        with self._lock:
            if self._begun == self._asked or self._stopping:
                self.progress = None
                return False
            self._begun, self.progress, self.notes = self._asked, {"done": 0, "total": 0}, []
            return True

    def _scan(self) -> dict[str, int] | None:
        dropped = self._dropped()
        people = People(self._places, dropped, self._note)
        names = {place: printable(place.path) for place in self._in_folder()} | dropped
        files = {place: self._describe(people, place, name) for place, name in names.items()}
        # Held together, so that a file which is dropped meanwhile is not taken for a vanished one.
        with self._store.held():
            late = {place: name for place, name in self._dropped().items() if place not in dropped}
            files |= {place: self._describe(people, place, name) for place, name in late.items()}
            before, names = self._store.contents(), names | late
            current = self._store.reconcile(files)
            self._introduce(people, names, files.keys() != before.keys())
        self.ready.set()
        self._classify({p: name for p, name in names.items() if p not in current and p not in people.tables})
        if self._stopping:
            return None
        self._store.follow_renames()
        return _changes(
            *(
                {p: sha for p, sha in each.items() if p not in people.tables}
                for each in (before, self._store.contents())
            )
        )

    def _describe(self, people: People, place: Place, name: str) -> tuple[str, str]:
        return stamp_of(self._places.path(place)), people.told(place, name)

    def _introduce(self, people: People, names: dict[Place, str], files_changed: bool) -> None:
        """Take up what the tables say now. If anything has changed, pages must ask again who is who."""
        owners = [people.of_file(*each) for each in names.items()]
        tables = hash(
            repr(([file.owner() for file in owners], [file.rows for file in owners], people.absences))
        )
        self.people = people
        if files_changed or tables != self._tables:
            self._tables, self.roster = tables, Roster(self._places.folder)
            self._store.invalidate()

    def _classify(self, waiting: dict[Place, str]) -> None:
        self.progress = {"done": 0, "total": len(waiting)}
        unsaved, due = [], 0.0
        with closing(self._read(waiting)) as results:
            for done, result in enumerate(results, 1):
                if self._stopping:
                    return
                unsaved.append(result)
                if time.monotonic() >= due or done == len(waiting):
                    self._store.record(unsaved)
                    self.progress = {"done": done, "total": len(waiting)}
                    unsaved, due = [], time.monotonic() + _BETWEEN_COMMITS

    def _read(self, waiting: dict[Place, str]) -> Generator[tuple[Place, str, Findings], None, None]:
        found = {}

        def to_read(place: Place) -> Input:
            told = self.people.told(place, waiting[place])
            found[place] = Findings.before_reading(self._places.path(place), told)
            return self.people.input(place, waiting[place])

        if len(waiting) > _FEW:
            results = each_input(self._job, map(to_read, waiting), self._model, self._jobs, batch=8)
        else:
            results = ((given, self._workers.run_now(self._job, given)) for given in map(to_read, waiting))
        with closing(results):
            for (place, name), (_, rows) in zip(waiting.items(), results, strict=True):
                yield place, name, found.pop(place).with_rows(rows)

    def _dropped(self) -> dict[Place, str]:
        return {
            place: name for place, name in self._store.dropped().items() if self._places.path(place).is_file()
        }

    def _in_folder(self) -> list[Place]:
        """The files in the opened folder, less links out of it and the store's own files."""
        folder = self._places.folder
        if folder is None:
            return []
        top, own = (os.path.join(path, "") for path in (folder, self._places.store / DROPPED))  # noqa: PTH118
        found = find_files([folder], raw=bool(self._job.options.get("raw")))
        paths = list(islice(found, MOST_FILES + 1))
        if len(paths) > MOST_FILES:
            raise DataError(f"the folder holds more than {MOST_FILES:,} files. Open its subfolders in turn.")
        places = [
            Place(FOLDER, p.removeprefix(top).replace(os.sep, "/")) for p in paths if not p.startswith(own)
        ]
        inside = list(filter(self._places.confines, places))
        if len(inside) < len(places):
            self._note(
                f"Left out, as links lead out of the folder: {len(places) - len(inside):,} of its files."
            )
        if note := found.note():
            self._note(note)
        return inside


def _changes(before: dict[Place, str], after: dict[Place, str]) -> dict[str, int]:
    """How many files were added, changed, renamed and removed, given the SHA-256 of each."""
    came = Counter(sha256 for place, sha256 in after.items() if place not in before)
    went = Counter(sha256 for place, sha256 in before.items() if place not in after)
    return {
        "added": (came - went).total(),
        "changed": sum(before.get(place, sha256) != sha256 for place, sha256 in after.items()),
        "renamed": (came & went).total(),
        "removed": (went - came).total(),
    }
