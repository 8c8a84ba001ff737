"""Gathering prints into people."""

import os
from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from triradius.datasets.groups import plain_id
from triradius.datasets.owners import Owner

Item = TypeVar("Item")


class Person(NamedTuple, Generic[Item]):
    name: str
    items: list[Item]
    #: Says so if they were kept apart from a namesake.
    note: str | None = None


def group_people(items: Iterable[Item], owner_of: Callable[[Item], Owner]) -> list[Person[Item]]:
    """The items of each person, in the order that people were met. Those of nobody are left out.

    017 is 17, and Ann is ann. People whom cards or folders in different places give one name are kept apart,
    and go by their paths.
    """
    named: dict[str, dict[str | None, tuple[Owner, list[Item]]]] = {}
    for item in items:
        if (owner := owner_of(item)).person:
            home = owner.place and os.path.dirname(owner.place)  # noqa: PTH120
            named.setdefault(plain_id(owner.person), {}).setdefault(home, (owner, []))[1].append(item)
    people = []
    for homes in named.values():
        groups = list(homes.values())
        name = str(groups[0][0].person)
        if len(homes.keys() - {None}) > 1:
            note = f"There is a {name} in another folder too. If they are one person, say so in a labels.csv."
            people += [Person(owner.place or str(owner.person), own, note) for owner, own in groups]
        else:
            people.append(Person(name, [item for _, own in groups for item in own]))
    return people
