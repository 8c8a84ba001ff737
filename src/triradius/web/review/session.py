"""One open review: its files, its store and the model that answers for it. Call it from threads."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from triradius.batch.prints import Job
from triradius.datasets.groups import plain_id
from triradius.datasets.owners import Owner
from triradius.fingers import PLAIN_IMPRESSIONS, is_stated
from triradius.model.model import Model, Options
from triradius.patterns import PATTERNS, merge
from triradius.pipeline import Input
from triradius.reading.files import RAW_SUFFIXES, SUFFIXES
from triradius.tables.text import printable
from triradius.tables.writer import table_bytes
from triradius.tenprint.examining import Examined, examine
from triradius.tenprint.impressions import Pending
from triradius.web.review.cards import describe_card
from triradius.web.review.decisions import MEASURES, Decision
from triradius.web.review.export import COLUMNS, Listed, Rows, absence_rows, belongs, print_rows
from triradius.web.review.findings import digest_of, stamp_of
from triradius.web.review.pictures import Pictures, Recent
from triradius.web.review.places import DROPPED, Place, Places
from triradius.web.review.scanning import Scanner
from triradius.web.review.store import Entry, Store
from triradius.web.workers import Workers

#: Prints in one reply to the page. A decision may have to wait for one such reply.
_PAGE = 2000
#: Files whose measures are kept, so that a card follows a decision without reading its other prints again.
_MEASURED_FILES = 200
_SHOWN = (
    *("index", "part", "box", "status", "label", "confidence", "candidates", "probabilities", "reason"),
    *("message", "ppi", "ppi_guessed", "mirrored"),
)


class Review:
    def __init__(self, places: Places, model: Model, options: Options, workers: Workers, jobs: int) -> None:
        self.places, self.model, self.options, self._workers = places, model, options, workers
        # Screening and reading change with the release, so its answers are its own too.
        self.store = Store(
            places.database, {"model": model.sha256, "release": version("triradius"), **options}
        )
        self.scanner = Scanner(places, self.store, model, options, workers, jobs)
        self.pictures = Pictures(workers, options, lambda e: self.scanner.people.input(e.place, e.name))
        self._measured = Recent[list[Examined]](_MEASURED_FILES)
        self.acceptable = acceptable_classes(model.decider(**options).classes)

    def close(self) -> None:
        self.scanner.stop()
        self.store.close()

    def is_unchanged(self, entry: Entry) -> bool:
        """Whether the print's file is still the one that was classified, and still inside its folder."""
        path = self.places.path(entry.place)
        return self.places.confines(entry.place) and (
            stamp_of(path) == entry.stamp or (path.is_file() and digest_of(path) == entry.sha256)
        )

    def news(self, known: str, after: int) -> dict[str, Any]:
        """The next prints for a page at the version `known`; from the start, if that one is past."""
        # Taken first: a page that hears that the scan is over then has all its prints.
        about = self._about()
        with self.store.held():
            current = self.store.version()
            after = after if known == current else 0
            entries = self.store.entries(after, _PAGE) if self.scanner.ready.is_set() else []
        prints = self.shown(entries)
        return {
            "version": current,
            "cursor": entries[-1].id if entries else after,
            # A person who has just been renamed needs sending anew.
            "more": len(entries) == _PAGE or (bool(entries) and current != self.store.version()),
            "prints": prints,
            "about": about,
        }

    def shown(self, entries: Sequence[Entry]) -> list[dict[str, Any]]:
        """The page's row for each print."""
        return [self._shown(*each) for each in self._owned(entries)]

    def revised(self, entry: Entry, change: dict[str, Any]) -> Decision:
        """The print's decision with a change, and with what follows from that."""
        if "absent" in change:
            change = change | {"absent_of": self.scanner.people.owner(entry).person}
        decision = entry.decision.changed(change, entry.row["label"])
        if "points" in decision.details and "measured" not in decision.details:
            marks = self.pictures.marks(replace(entry, decision=decision))
            decision.details["measured"] = {
                name: marks[name] for name in (*MEASURES, "left_count", "right_count")
            }
        return decision

    def remove(self, dropped: str) -> bool:
        """Delete a dropped file's copy; false if there is none. Its decisions stay, in case it comes back."""
        place = Place(DROPPED, dropped)
        with self.store.held():
            if place not in self.store.dropped():
                return False
            self.places.discard(place)
            self.store.hide(place)
        self.scanner.start()
        return True

    def export(self, rows: Rows) -> tuple[bytes, int]:
        """The label table, and how many files it leaves out because they have changed."""
        prints = self._listed(self.store.entries())
        table, changed = self._rows(prints, rows)
        if rows == "all":
            table += absence_rows(self.scanner.people.absences)
        return table_bytes(table, COLUMNS), len(changed)

    def card(self, entries: Sequence[Entry]) -> dict[str, Any]:
        prints = self._listed(entries)
        person = prints[0].owner.person or ""
        absences = [
            each for each in self.scanner.people.absences if plain_id(str(each[0].person)) == plain_id(person)
        ]
        rows = self._rows(prints, "all")[0] + absence_rows(absences)
        card = describe_card(person, prints, rows, self._examine)
        return card | {"person": self.scanner.roster.shown(person)}

    def _examine(self, file: Pending) -> list[Examined]:
        decisions = file.decisions()
        job = Job(partial(examine, decisions=decisions), self.options)
        given = Input(file.path, file.owner, mirrored=file.owner.mirrored)
        said = [
            [row.cells.get(name) for name in ("index", "part", "finger", "mirrored")]
            for row in file.owner.rows
        ]
        key = (file.path, stamp_of(Path(file.path)), repr((decisions, said)))
        return self._measured.get(key, lambda: self._workers.run_now(job, given))

    def _owned(self, entries: Sequence[Entry]) -> list[tuple[Entry, Owner, str | None]]:
        """Each print with its owner, and the name that `tenprint` gives that person."""
        owners = [self.scanner.people.owner(entry) for entry in entries]
        with self.store.held():
            roster = self.scanner.roster
            if roster.meet(owners):
                self.store.invalidate()
            return [(entry, owner, roster.name(owner)) for entry, owner in zip(entries, owners, strict=True)]

    def _listed(self, entries: Sequence[Entry]) -> list[Listed]:
        return [
            Listed(
                replace(entry, decision=entry.decision.about(owner.person)),
                owner._replace(person=name),
                self.places.path(entry.place),
            )
            for entry, owner, name in self._owned(entries)
        ]

    def _rows(self, prints: Sequence[Listed], rows: Rows) -> tuple[list[dict[str, Any]], set[Place]]:
        """The rows for some prints, and the files that are left out because they have changed."""
        wanted = [each for each in prints if belongs(each.entry, rows)]
        files = {each.entry.place: each.entry for each in wanted}
        changed = {place for place, entry in files.items() if not self.is_unchanged(entry)}
        kept = [each for each in wanted if each.entry.place not in changed]
        table = print_rows(kept, self.acceptable, self.options.get("mirrored"))
        if rows == "all":
            absences = [
                (owner._replace(finger=int(finger)), label)
                for entry, owner, _ in prints
                for finger, label in entry.decision.details.get("absent", {}).items()
            ]
            table += absence_rows(absences, "examiner")
        return table, changed

    def _shown(self, entry: Entry, owner: Owner, name: str | None) -> dict[str, Any]:
        decision, is_cut = entry.decision.about(owner.person), entry.row["part"] is not None
        read = self.scanner.people.as_read(entry) if "finger" in decision.details else owner
        return {key: entry.row[key] for key in _SHOWN} | {
            "id": entry.id,
            "name": entry.name,
            "dropped": entry.place.path if entry.place.origin == DROPPED else None,
            "several": entry.several,
            "decision": decision.id,
            "verdict": decision.verdict,
            "details": decision.details,
            "person": name and self.scanner.roster.shown(name),
            "card": printable(name) if name and (is_stated(owner.finger) or is_cut) else None,
            "finger": owner.finger,
            "plain": is_cut and owner.impression in PLAIN_IMPRESSIONS,
            "read_finger": read.finger,
        }

    def _about(self) -> dict[str, Any]:
        tables = self.scanner.people.tables
        return {
            "progress": self.scanner.progress,
            "last_scan": self.scanner.last,
            "notes": list(self.scanner.notes),
            "title": printable(self.places.folder.name) if self.places.folder else "",
            "store": printable(str(self.places.store)),
            "model": self.model.id,
            "acceptable": self.acceptable,
            "suffixes": sorted(SUFFIXES | RAW_SUFFIXES if self.options.get("raw") else SUFFIXES),
            "dropped_tables": [{"name": name, "dropped": place.path} for place, name in tables.items()],
        }


def acceptable_classes(classes: tuple[str, ...]) -> list[str]:
    """Those of a model's classes that stand for a single pattern, and so can be a label."""
    merged = [merge(pattern, classes) for pattern in PATTERNS]
    return [name for name in classes if merged.count(name) == 1]
