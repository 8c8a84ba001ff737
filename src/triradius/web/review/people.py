"""Whose finger each print under review is. The resolver says, as it does for every verb."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from triradius.datasets.groups import plain_id
from triradius.datasets.owners import FileOwner, Owner, Owners, listed_owner
from triradius.datasets.people import group_people
from triradius.fingers import hand_of
from triradius.pipeline import Input
from triradius.tables.reader import TABLE_SUFFIXES
from triradius.tables.text import printable
from triradius.web.naming import UPLOADS, UploadOwner, neighbours, upload_path
from triradius.web.review.places import FOLDER, Place, Places
from triradius.web.review.store import Entry

_Named = tuple[str | None, str | None]


def is_table(name: str) -> bool:
    return name.lower().endswith(TABLE_SUFFIXES)


class People:
    """What the tables and names said when it was made. `dropped` holds the name of each dropped file.

    The folder's tables are about the folder's files, and dropped tables about dropped files.
    """

    def __init__(self, places: Places, dropped: dict[Place, str], warn: Callable[[str], object]) -> None:
        self._places = places
        self._in_folder = Owners([places.folder] if places.folder else [], warn)
        self._of_dropped = Owners([], warn)
        self.tables = {place: name for place, name in dropped.items() if is_table(name)}
        for place, name in self.tables.items():
            self._of_dropped.add_table(upload_path(name), places.path(place).read_bytes())
        self._neighbours, self._times_dropped = neighbours([*dropped.values()]), Counter(dropped.values())
        self._files: dict[Place, FileOwner] = {}

    @property
    def absences(self) -> list[tuple[Owner, str]]:
        """The fingers that tables call missing, scarred or unprinted."""
        return self._in_folder.absences + self._of_dropped.absences

    def of_file(self, place: Place, name: str) -> FileOwner:
        if place not in self._files:
            if place.origin == FOLDER:
                self._files[place] = self._in_folder.of_file(str(self._places.path(place)))
            else:
                rows = self._of_dropped.of_file(str(upload_path(name))).rows
                apart = place.path[:8] if self._times_dropped[name] > 1 else ""
                self._files[place] = UploadOwner(name, self._neighbours, rows, apart)
        return self._files[place]

    def input(self, place: Place, name: str) -> Input:
        owner = self.of_file(place, name)
        return Input(str(self._places.path(place)), owner, mirrored=owner.mirrored)

    def told(self, place: Place, name: str) -> str:
        """A digest of what the reading of a file depends on, beside its bytes and the options."""
        file = self.of_file(place, name)
        said = [(file.owner(), {}), *((listed_owner(row), row.cells) for row in file.rows)]
        facts = [
            (o.finger, o.hand, o.impression, o.mirrored, at.get("index"), at.get("part")) for o, at in said
        ]
        return hashlib.blake2b(repr(facts).encode(), digest_size=8).hexdigest()

    def as_read(self, entry: Entry, stated: int | None = None) -> Owner:
        row = entry.row
        return self.of_file(entry.place, entry.name).owner(
            row["index"], row["part"], stated or row["finger"], row["impression"], entry.several_positions
        )

    def owner(self, entry: Entry) -> Owner:
        """With the position that the examiner gave, if they did."""
        owner = self.as_read(entry)
        if finger := entry.decision.details.get("finger"):
            # A page of prints that had no positions becomes a card with the first one.
            owner = (owner if owner.person else self.as_read(entry, finger))._replace(
                finger=finger, hand=hand_of(finger)
            )
        return owner


class Roster:
    """The name of each person met so far. It changes when they turn out to have a namesake."""

    def __init__(self, folder: Path | None) -> None:
        self._roots = [f"{root}{os.sep}" for root in (UPLOADS, folder) if root]
        self._namesakes: dict[str, dict[_Named, Owner]] = {}
        self._names: dict[_Named, str] = {}

    def meet(self, owners: Iterable[Owner]) -> bool:
        """Take note of some owners; true if anyone who was met before has another name now."""
        touched = set()
        for owner in owners:
            if owner.person and (key := (owner.person, owner.place)) not in self._names:
                touched.add(plain := plain_id(owner.person))
                self._namesakes.setdefault(plain, {})[key] = owner
        names = {
            (owner.person, owner.place): person.name
            for plain in touched
            for person in group_people(self._namesakes[plain].values(), lambda owner: owner)
            for owner in person.items
        }
        renamed = any(self._names.get(key, name) != name for key, name in names.items())
        self._names |= names
        return renamed

    def name(self, owner: Owner) -> str | None:
        """The name that `tenprint` gives the person."""
        return self._names.get((owner.person, owner.place))

    def shown(self, name: str) -> str:
        """A namesake goes by a path, of which the page shows what lies below the opened folder."""
        dropped = name.startswith(self._roots[0])
        for root in self._roots:
            name = name.removeprefix(root)
        return printable(name) + " (dropped)" * dropped
