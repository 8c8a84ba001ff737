"""Whose finger each print shows: by the folder's label table, the record itself, or the file's name."""

from pathlib import Path, PurePosixPath
from typing import NamedTuple

from triradius.datasets import Sample
from triradius.fingers import shows_several, single_finger
from triradius.patterns import PATTERNS
from triradius.tables.text import printable
from triradius.tenprint.names import parse_name
from triradius.web.review.places import FOLDER, Places
from triradius.web.review.store import Entry


class Owner(NamedTuple):
    person: str | None
    #: Tells people of one name apart, such as two cards called card.eft. None if the print is on no card.
    card: str | None
    finger: int | None
    impression: int | None
    #: The print's row in the folder's own label table.
    listed: Sample | None


def owner_of(entry: Entry, places: Places, table: dict[tuple[Path, int], Sample]) -> Owner:
    listed = first = None
    if table:
        path = places.path(entry.place)
        listed, first = table.get((path, entry.row["index"])), table.get((path, 0))
    above = places.folder.name if places.folder and entry.place.origin == FOLDER else ""
    name = parse_name(PurePosixPath(printable(above), entry.name))
    # scan_13.png and whorl_02.png only count files. Exported as a slap or a person, they spoil training.
    if name and (shows_several(name.finger) or name.person.lower() in PATTERNS):
        name = None
    stated = entry.row["finger"]
    if stated and not (single_finger(stated) or shows_several(stated)):
        stated = None
    # A record that states its own fingers is a card, unless its name says the same of its only one.
    is_card = stated and (name is None or entry.several or name.finger != stated)

    card = None
    if person := (listed and listed.person) or (first and first.person) or None:
        card = person
    elif is_card:
        person, card = PurePosixPath(entry.name).stem, printable(entry.place.path)
    elif name:
        person, card = name.person, name.folder or name.person
    finger = stated or (listed and listed.finger) or (name and name.finger) or None
    impression = name.impression if name and entry.impression is None else entry.impression
    return Owner(person, card if finger else None, finger, impression, listed)
