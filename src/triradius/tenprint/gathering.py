"""From cards, named images and tables to one row a person."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from triradius.batch.prints import Job, each_input
from triradius.datasets import find_table
from triradius.datasets.entries import Entry
from triradius.errors import DataError, UsageError
from triradius.fingers import shows_several, single_finger
from triradius.model.model import Model, Options, load_model
from triradius.patterns import WHORL
from triradius.pipeline import Input
from triradius.reading import amputated_fingers, check_ppi
from triradius.reading.files import RECORD_SUFFIXES, SUFFIXES, find_files, suffix_of
from triradius.tables.reader import TABLE_SUFFIXES
from triradius.tables.spellings import MISSING
from triradius.tenprint.card import Tenprint
from triradius.tenprint.examining import ExaminedFile, examine, joined
from triradius.tenprint.fingerprints import MISSING_FINGER
from triradius.tenprint.names import parse_name
from triradius.tenprint.people import Impression, People
from triradius.tenprint.tables import finger_of, impression_of, read_finger_rows

#: An impression, and its person if a table names one.
_Owned = tuple[str | None, Impression]


@dataclass(frozen=True, slots=True)
class Tenprints:
    people: list[Tenprint]
    #: A sentence for each file that could not be read or placed, and each pair that claims one finger.
    problems: list[str]


def tenprints(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    model: Model | None = None,
    *,
    jobs: int | None = None,
    progress: Callable[[str, int, int], None] | None = None,
    **options: Unpack[Options],
) -> Tenprints:
    """One row for each person in some ten-print cards, images named by person and finger, and tables.

    A table's labels are taken as they are; a file without one is classified.
    """
    check_ppi(options.get("ppi"))
    if model is not None and WHORL not in model.classes:
        raise UsageError("Ten-print codes need a model of patterns. Leave out the model, or give another.")
    gathered = _Gathering()
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    listed: dict[str, list[Entry]] = defaultdict(list)
    for folder in filter(Path.is_dir, map(Path, given)):
        for entry in gathered.add_folder_table(folder):
            listed[_whole_path(str(entry.path))].append(entry)
    # Each file to classify, with the rows of tables that name it.
    files: dict[str, list[Entry]] = {}
    for path in find_files(given):
        if _is_table(path):
            for entry in gathered.add_table(Path(path)):
                files.setdefault(str(entry.path), []).append(entry)
        else:
            files.setdefault(path, listed[_whole_path(path)])
    if files:
        model = model or load_model()
        with closing(each_input(Job(examine, options), [*map(Input, files)], model, jobs)) as results:
            for done, (path, (_, parts)) in enumerate(zip(files, results, strict=True), 1):
                gathered.add_examined(path, joined(parts), files[path])
                if progress:
                    progress("Classifying", done, len(files))
    people = list(gathered.people.tenprints())
    return Tenprints(people, gathered.problems + gathered.people.conflicts)


def _whole_path(path: str) -> str:
    return os.path.abspath(path)  # noqa: PTH100


def _is_table(path: str) -> bool:
    suffix = suffix_of(path)
    return suffix in TABLE_SUFFIXES or (suffix not in SUFFIXES and Path(path).is_fifo())


class _Gathering:
    """Decides whose finger each impression is."""

    def __init__(self) -> None:
        self.people = People()
        self.problems: list[str] = []

    def add_table(self, table: Path) -> list[Entry]:
        """Take the rows that give an answer, and return those whose files are still to be classified."""
        unclassified = []
        by_file: dict[str, list[_Owned]] = defaultdict(list)
        for entry in read_finger_rows(table):
            finger, kind = finger_of(entry), impression_of(entry)
            source = str(entry.path or f"{table}, line {entry.row.line}")
            impression = Impression(entry.finger, finger, kind, source, entry.index or 0, entry.finger_id)
            if entry.path is None:
                if entry.person is None or not entry.finger:
                    raise entry.row.error("a row without a file needs both a person and a finger.")
                self.people.add(entry.person, replace(impression, is_label=True))
            elif finger is None and "status" not in entry.row.cells:
                unclassified.append(entry)
            else:
                by_file[source].append((entry.person, impression))
        for path, owned in by_file.items():
            # The rows of `classify` do not carry a card's amputation codes.
            self._place(path, owned, amputated_fingers(path) if suffix_of(path) in RECORD_SUFFIXES else ())
        return unclassified

    def add_folder_table(self, folder: Path) -> list[Entry]:
        """Take the missing fingers from a folder's labels.csv, and return the rows that name its files."""
        try:
            entries = read_finger_rows(table) if (table := find_table(folder)) else []
            for entry in entries:
                impression_of(entry)
        except DataError as error:
            self.problems.append(f"The folder's table was not used. {error}")
            return []
        for entry in entries:
            if entry.label == MISSING and entry.person:
                self.people.add(entry.person, Impression(entry.finger, MISSING_FINGER))
        return [entry for entry in entries if entry.path]

    def add_examined(self, path: str, file: ExaminedFile, entries: Sequence[Entry]) -> None:
        owned: list[_Owned] = []
        for row, finger, kind in file.prints:
            impression = Impression(row.finger, finger, kind, path, row.index)
            listed = [entry for entry in entries if entry.index in (None, row.index)]
            owned += [(entry.person, _as_listed(impression, entry)) for entry in listed]
            if not entries:
                owned.append((None, impression))
            if row.status == "error":
                self.problems.append(f"{impression.name}: {row.message}")
        for entry in entries:
            if (entry.index or 0) >= len(file.prints) + len(file.slaps):
                self.problems.append(str(entry.row.error(f"{path} has no print at index {entry.index}.")))
        person = entries[0].person if entries else None
        owned += [(person, Impression(position, None, source=path)) for position in file.slaps]
        unreadable = all(each.prediction.status == "error" for each in file.prints)
        self._place(path, owned, file.amputated, quietly=unreadable)

    def _place(self, path: str, owned: list[_Owned], amputated: Iterable[int], quietly: bool = False) -> None:
        """Add one file's impressions. What neither a table nor the file says of them, its name must."""
        whole_path = _whole_path(path)
        name = parse_name(whole_path)
        positions = {each.position for _, each in owned if _is_stated(each.position)}
        # A record that states its own fingers is a card, unless its name says the same of its only one.
        is_card = bool(positions) and (name is None or positions != {name.finger})
        if is_card:
            name = None
        person, place = (name.person, name.folder) if name else (Path(path).stem, whole_path)
        owners, unplaced = set(), []
        for listed, each in owned:
            if name:
                position = each.position if _is_stated(each.position) else name.finger
                each = replace(
                    each, position=position, kind=name.impression if each.kind is None else each.kind
                )
            if not _is_stated(each.position):
                unplaced.append(each)
                continue
            owner = (listed, None) if listed else (person, place)
            self.people.add(owner[0], each, owner[1])
            owners.add(owner)
        for owner_name, owner_place in owners if len(owners) == 1 else ():
            for position in amputated:
                self.people.add(owner_name, Impression(position, MISSING_FINGER, source=path), owner_place)
        if unplaced and not quietly:
            self.problems.append(
                f"{unplaced[0].name}: nothing says whose finger this is, or which. Name it like 017_03.png "
                "or ann/right_index.png, or list it in a table with person and finger."
            )


def _is_stated(position: int | None) -> bool:
    return position is not None and (single_finger(position) is not None or shows_several(position))


def _as_listed(impression: Impression, entry: Entry) -> Impression:
    """A row for a whole card names the person of its prints, but not the finger of each."""
    keeps_own = entry.finger is None or (entry.index is None and _is_stated(impression.position))
    kind = impression_of(entry)
    return replace(
        impression,
        position=impression.position if keeps_own else entry.finger,
        kind=impression.kind if kind is None else kind,
        finger_id=entry.finger_id,
    )
