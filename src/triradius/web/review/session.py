"""One open review: its files, its store and the model that answers for it."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from triradius.model.model import Model, Options
from triradius.patterns import PATTERNS, merge
from triradius.reading.files import SUFFIXES
from triradius.tables.text import printable
from triradius.web import tasks
from triradius.web.review.export import Rows, belongs, label_table
from triradius.web.review.owners import Owner, owner_of
from triradius.web.review.places import Places
from triradius.web.review.scanning import Scanner
from triradius.web.review.store import Entry, Store

#: Prints in one reply to the page. A decision may have to wait for one such reply.
_PAGE = 2000
_SHOWN = ("index", "status", "label", "confidence", "candidates", "probabilities", "reason", "message", "ppi")


class Review:
    def __init__(self, places: Places, model: Model, options: Options, jobs: int) -> None:
        self.places, self.model, self.options = places, model, options
        # Screening and reading change with the release, so its answers are its own too.
        self.store = Store(
            places.database, {"model": model.sha256, "release": version("triradius"), **options}
        )
        self.scanner = Scanner(places, self.store, model, options, jobs)
        classes = model.decider(**options).classes
        merged = [merge(pattern, classes) for pattern in PATTERNS]
        #: The model's classes that stand for a single pattern, and so can be a label.
        self.acceptable = [name for name in classes if merged.count(name) == 1]

    def close(self) -> None:
        self.scanner.stop()
        self.store.close()

    def owner(self, entry: Entry) -> Owner:
        return owner_of(entry, self.places, self.scanner.listed)

    def unchanged_path(self, entry: Entry) -> Path | None:
        """The print's file, if it is still the one that was classified, and still inside its folder."""
        path = self.places.path(entry.place)
        if not self.places.confines(entry.place):
            return None
        same = tasks.stamp_of(path) == entry.stamp or (
            path.is_file() and tasks.digest_of(path) == entry.sha256
        )
        return path if same else None

    def news(self, known: str, after: int) -> dict[str, Any]:
        """The next prints for a page at the version `known`; from the start, if that one is past."""
        # Taken first: a page that hears that the scan is over then has all its prints.
        about = self._about()
        with self.store.held():
            current = self.store.version()
            after = after if known == current else 0
            entries = self.store.entries(after, _PAGE)
        return {
            "version": current,
            "cursor": entries[-1].id if entries else after,
            "more": len(entries) == _PAGE,
            "prints": [self._shown(entry) for entry in entries],
            "about": about,
        }

    def export(self, rows: Rows) -> tuple[bytes, int]:
        """The label table, and how many files it leaves out because they have changed."""
        prints, changed = [], set()
        for entry in self.store.entries():
            if belongs(entry, rows):
                if path := self.unchanged_path(entry):
                    prints.append((entry, self.owner(entry), path))
                else:
                    changed.add(entry.place)
        return label_table(prints, self.acceptable), len(changed)

    def _shown(self, entry: Entry) -> dict[str, Any]:
        owner = self.owner(entry)
        return {name: entry.row[name] for name in _SHOWN} | {
            "id": entry.id,
            "name": entry.name,
            "several": entry.several,
            "verdict": entry.verdict,
            "person": owner.person,
            "card": owner.card,
            "finger": owner.finger,
        }

    def _about(self) -> dict[str, Any]:
        return {
            "progress": self.scanner.progress,
            "notes": list(self.scanner.notes),
            "title": printable(self.places.folder.name) if self.places.folder else "",
            "store": printable(str(self.places.store)),
            "model": self.model.id,
            "acceptable": self.acceptable,
            "suffixes": sorted(SUFFIXES),
        }
