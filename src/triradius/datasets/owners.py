"""Whose finger a print is. Every verb and the app ask here.

A table's row for one print comes first, then what the record itself states, then a table's row for the
whole file, and last the names of the file and its folders.
"""

import os
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from triradius.datasets.layouts import sd4_sample
from triradius.datasets.names import Exists, Name, parse_name
from triradius.errors import DataError
from triradius.fingers import hand_of, is_stated, shows_several, single_finger
from triradius.reading import finger_positions
from triradius.reading.files import RECORD_SUFFIXES, suffix_of
from triradius.tables import labels
from triradius.tables.reader import Row, file_key, find_table, iter_table
from triradius.tables.spellings import ABSENCES, parse_label

if TYPE_CHECKING:
    from triradius.datasets.listings import Listings


class Owner(NamedTuple):
    person: str | None = None
    #: The ANSI/NIST position.
    finger: int | None = None
    hand: str | None = None
    impression: int | None = None
    mirrored: bool | None = None
    #: Prints of one finger that have the same are meant to be impressions of it, not rivals.
    finger_id: str | None = None
    #: The card or folder that gave the person's name. Another of that name, elsewhere, is another person.
    place: str | None = None
    row: Row | None = None
    #: Why the file's name was not read.
    doubt: str | None = None


#: The `finger_id` of a print whose name numbers it among its finger's impressions.
REPEAT = "repeat"


@dataclass(frozen=True, slots=True)
class _Listing:
    """A table's row, and which of a file's prints it is for: all of them, without an index or a part."""

    index: int | None
    part: int | None
    owner: Owner


class FileOwner:
    """What is known of one file before it is opened. Call it on each print, and on each part of one."""

    def __init__(self, path: str, rows: Sequence[Row] = (), exists: Exists = os.path.exists) -> None:
        self.name = path
        self.path = os.path.abspath(path)  # noqa: PTH100
        self.rows = rows
        listings = [_listing(row) for row in rows]
        self._listings = {(each.index, each.part): each.owner for each in reversed(listings)}
        self._first = listings[0].owner if listings else Owner()
        # A table that gives one person to some of a record's prints gives them the rest too.
        people = {each.owner.person for each in listings if suffix_of(path) in RECORD_SUFFIXES}
        self._sole_person = people.pop() if len(people) == 1 else None
        # Where a table tells fingers apart by ids alone, a number in a name counts their impressions.
        by_id = self._first.finger_id and self._first.finger is None
        settled = self._first.person and self._first.finger and "status" not in rows[0].cells
        self._name = Name() if by_id or settled else parse_name(self.path, exists)
        if self._name.finger and self._name.person is None:
            with suppress(DataError):
                if sd4 := sd4_sample(Path(path)):
                    self._name = self._name._replace(person=sd4.person)

    @property
    def mirrored(self) -> bool | None:
        """Whether a table says that the file holds mirror images."""
        return self._first.mirrored

    @cached_property
    def _states_several(self) -> bool:
        return len(set(finger_positions(self.path))) > 1

    def __call__(self, image: Any) -> Any:
        """A `Print` or an `Unreadable`, with its person, finger, hand and impression."""
        part, impression = getattr(image, "part", None), getattr(image, "impression", None)
        several = False
        if self._name.finger and image.finger == self._name.finger:
            # It may be one finger of a card that is called something like case_03.
            if part is not None:
                several = impression is not None and self._name.impression is None
            elif suffix_of(self.path) in RECORD_SUFFIXES:
                several = self._states_several
        owner = self.owner(image.index, part, image.finger, impression, several)
        known = {
            name: getattr(owner, name) for name in ("finger", "impression", "hand") if hasattr(image, name)
        }
        return replace(image, person=owner.person, **known)

    def owner(
        self,
        index: int = 0,
        part: int | None = None,
        stated: int | None = None,
        impression: int | None = None,
        several: bool = False,
    ) -> Owner:
        """Whose one print is.

        `stated` and `impression` are what its record says, or the cutter for a part. `several` is whether
        the file's prints state more than one position.
        """
        own = self._listings.get((index, part))
        if own is None and part is not None and index == 0:
            own = self._listings.get((None, part))
        listed = own or self._listings.get((index, None)) or self._listings.get((None, None)) or Owner()
        name, finger = self._name, stated
        if own and own.finger is not None:
            finger = own.finger
        elif part is None and not is_stated(stated):
            finger = next(
                (f for f in (listed.finger if index == 0 else None, name.finger) if f is not None), stated
            )
        if self._is_card(part, stated, listed, several):
            name = Name(Path(self.path).stem, place=self.path)
        person = listed.person or self._sole_person
        # A result file repeats the names that it was given, and they still tell namesakes apart.
        repeated = listed.row and "status" in listed.row.cells and person == name.person
        return Owner(
            person or name.person,
            finger,
            hand_of(finger) or listed.hand or name.hand,
            next((i for i in (listed.impression, impression, name.impression) if i is not None), None),
            listed.mirrored,
            listed.finger_id or (REPEAT if name.is_repeat else None),
            name.place if repeated or not person else None,
            listed.row,
            name.doubt,
        )

    def _is_card(self, part: int | None, stated: int | None, listed: Owner, several: bool) -> bool:
        """A file that states its own fingers is named for its person, unless its name says the same."""
        name = self._name
        names_slap = name.person is not None and not single_finger(name.finger)
        if names_slap and (part is not None or (shows_several(stated) and not several)):
            return False
        # An image file states no finger: it has only what the table or its name gave it.
        from_table = stated == listed.finger and suffix_of(self.path) not in RECORD_SUFFIXES
        repeats = from_table or stated == name.finger
        return is_stated(stated) and (several or not repeats)


def listed_owner(row: Row) -> Owner:
    """What a row alone says."""
    cells = row.cells
    return Owner(
        cells.get("person"),
        labels.position_of(row),
        labels.hand_in(row),
        labels.impression_of(row),
        labels.mirrored_in(row),
        cells.get("finger_id"),
        row=row,
    )


def _listing(row: Row) -> _Listing:
    return _Listing(labels.whole_number(row, "index"), labels.whole_number(row, "part"), listed_owner(row))


class Owners:
    """The resolver for one run. Each folder's table is read when the first of its files is asked about."""

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]] = (),
        warn: Callable[[str], object] = warnings.warn,
        before_reading: Callable[[Path], object] = lambda table: None,
    ) -> None:
        self._before_reading = before_reading
        #: The fingers that the tables so far call missing, scarred or unprinted.
        self.absences: list[tuple[Owner, str]] = []
        self._warn = warn
        self._listings: Listings | None = None
        self._searched: set[str] = set()
        self._faulty: set[Path] = set()
        # A stream of paths is left for its reader.
        given = list(filter(os.path.isdir, paths)) if isinstance(paths, Sequence) else []
        self._tops = set(map(os.path.abspath, given))
        # Of the table beside files that are named one by one, only their own rows are read.
        is_list = isinstance(paths, Sequence) and paths and "-" not in paths
        self._names = {file_key(os.fspath(path)) for path in paths} if is_list else None
        for folder in given:
            self._search(os.fspath(folder))

    def of_file(self, path: str, exists: Exists = os.path.exists) -> FileOwner:
        """The tables that count are those from the file's own folder up to the folder that was given."""
        self._search(os.path.dirname(path))  # noqa: PTH120
        rows = self._listings.find(path) if self._listings else ()
        try:
            return FileOwner(path, rows, exists)
        except DataError as error:
            if rows[0].table not in self._faulty:
                self._faulty.add(rows[0].table)
                self._warn(f"Some prints will lack their finger. {error}")
            # With a finger_id of its own, the row also keeps the file's name from standing in for it.
            cells = {"person": rows[0].cells.get("person"), "finger_id": path}
            return FileOwner(path, [replace(rows[0], cells={k: v for k, v in cells.items() if v})], exists)

    def add_table(self, table: Path, data: bytes | None = None, names: Collection[str] | None = None) -> None:
        """Take a table, which overrules those before it. Its labels are not read, so none can spoil it."""
        from triradius.datasets.listings import Listings

        def with_files() -> Iterator[Row]:
            for row in iter_table(table, data, names):
                if (
                    "person" in row.cells
                    and (label := parse_label(row.cells.get("label", ""))) in ABSENCES.values()
                ):
                    self.absences.append((listed_owner(row), str(label)))
                if "file" in row.cells:
                    yield row

        self._listings = self._listings or Listings()
        try:
            self._listings.add(table, with_files())
        except DataError as error:
            self._warn(f"Some prints will lack their person and finger. {error}")

    def _search(self, folder: str) -> None:
        """Read the tables above a folder before its own, so that the nearest has the last word."""
        if folder in self._searched:
            return
        whole = os.path.abspath(folder)  # noqa: PTH100
        if whole not in self._searched:
            is_under = not self._tops.isdisjoint(map(str, Path(whole).parents))
            if is_under:
                self._search(os.path.dirname(whole))  # noqa: PTH120
            if table := find_table(Path(folder)):
                self._before_reading(table)
                self.add_table(table, names=None if is_under or whole in self._tops else self._names)
        self._searched |= {folder, whole}
