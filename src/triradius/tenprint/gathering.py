"""From cards, named images and tables to one row a person."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Unpack

from triradius.batch.prints import Job, each_input
from triradius.datasets.groups import plain_id
from triradius.datasets.layouts import socofing_sample
from triradius.datasets.owners import FileOwner, Owner, Owners
from triradius.datasets.people import group_people
from triradius.errors import UsageError
from triradius.files import Outputs
from triradius.model.model import Model, Options, load_model
from triradius.patterns import SEXES, WHORL
from triradius.pipeline import Input
from triradius.reading import check_ppi
from triradius.reading.files import SUFFIXES, find_files, suffix_of
from triradius.tables.reader import TABLE_SUFFIXES, Row, column_named, read_table
from triradius.tables.spellings import parse_sex
from triradius.tables.text import folded
from triradius.tenprint.card import Tenprint
from triradius.tenprint.choosing import Impression, absence, make_card
from triradius.tenprint.examining import Examined, examine
from triradius.tenprint.impressions import Impressions, Pending
from triradius.tenprint.ncic import parse_ncic

__all__ = ["Tenprints", "cards_of", "examine", "tenprints"]

_MOST_GROUPS = 100


@dataclass(frozen=True, slots=True)
class Tenprints:
    people: list[Tenprint]
    #: A sentence for each file that could not be read or placed, and each pair that claims one finger.
    problems: list[str]
    #: For each person: their value in the `group` column, and the fingers whose every print was refused.
    groups: list[str | None] = field(default_factory=list)
    refused: list[tuple[int, ...]] = field(default_factory=list)
    #: A sentence on the files in folders that were left out, if any were.
    passed_over: str | None = None


def tenprints(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    model: Model | None = None,
    *,
    jobs: int | None = None,
    progress: Callable[[str, int, int], None] | None = None,
    group: str | None = None,
    outputs: Iterable[Path | None] = (),
    **options: Unpack[Options],
) -> Tenprints:
    """One row for each person in some cards, slaps, images named by person and finger, tables and NCIC codes.

    A table's labels are taken as they are; a file without one is classified. `group` is a column of the
    tables. Reading one of `outputs` is a `UsageError`.
    """
    check_ppi(options.get("ppi"))
    if model is not None and WHORL not in model.classes:
        raise UsageError("Ten-print codes need a model of patterns. Leave out the model, or give another.")
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    gathered, written, found = (
        Impressions(options.get("mirrored")),
        Outputs(outputs),
        find_files(given, raw=bool(options.get("raw"))),
    )
    owners = Owners(given, gathered.problems.append, written.check_not_read)
    files: list[Pending] = []
    for path in dict.fromkeys(found):
        written.check_not_read(path)
        if _is_table(path):
            files += gathered.add_table(read_table(Path(path)))
        elif not os.path.lexists(path) and (fingers := parse_ncic(path)):
            gathered.found += [
                Impression(Owner(path, f), finger, index=None) for f, finger in fingers.items()
            ]
        else:
            files.append(gathered.of_folder(path, owners.of_file(path)))
    for file in files:
        written.check_not_read(file.path)
    if group:
        _check_group(group, gathered.found, files)
    if files:
        decisions = {which: label for file in files for which, label in file.decisions().items()}
        inputs = [Input(file.path, file.owner, mirrored=file.owner.mirrored) for file in files]
        job = Job(partial(examine, decisions=decisions), options)
        with closing(each_input(job, inputs, model or load_model(), jobs)) as results:
            for done, (file, (_, prints)) in enumerate(zip(files, results, strict=True), 1):
                gathered.add_examined(file, prints)
                if progress:
                    progress("Classifying", done, len(files))
    # The table beside files that were named one by one also lists people who were not asked for.
    asked = {plain_id(each.owner.person or "") for each in gathered.found}
    has_folder = any(map(os.path.isdir, given))
    gathered.found += [
        absence(o, label) for o, label in owners.absences if has_folder or plain_id(o.person or "") in asked
    ]
    return _cards(gathered, group, found.note() or None)


def cards_of(files: Iterable[tuple[FileOwner, Sequence[Examined], Mapping[int, str]]]) -> Tenprints:
    """The same for files that have been examined already, each with its `absent_fingers`."""
    gathered = Impressions()
    for owner, prints, absent in files:
        gathered.add_examined(Pending(owner.name, owner), prints, absent)
    return _cards(gathered)


def _is_table(path: str) -> bool:
    suffix = suffix_of(path)
    return suffix in TABLE_SUFFIXES or (suffix not in SUFFIXES and Path(path).is_fifo())


def _cards(gathered: Impressions, group: str | None = None, passed_over: str | None = None) -> Tenprints:
    result = Tenprints([], gathered.problems, passed_over=passed_over)
    for name, impressions, note in group_people(gathered.found, lambda each: each.owner):
        card = make_card(name, impressions, note)
        result.people.append(card.tenprint)
        result.problems.extend(card.problems)
        result.refused.append(tuple(f for f, choice in card.fingers.items() if choice.why == "refused"))
        values = {
            folded(value): value
            for each in impressions
            if group and (value := _group_of(group, each.owner.row, each.source))
        }
        if len(values) > 1:
            result.problems.append(
                f"{name} is in no group, as their rows differ: {' and '.join(values.values())}."
            )
        result.groups.append(values.popitem()[1] if len(values) == 1 else None)
    return result


def _check_group(group: str, found: Sequence[Impression], files: Sequence[Pending]) -> None:
    """Refuse a column that makes no groups, before any print is examined."""
    sources = [(each.owner.row, each.source) for each in found]
    sources += [(row, file.path) for file in files for row in (*file.owner.rows, None)]
    values = {_group_of(group, *each) for each in sources} - {None}
    if len(values) > _MOST_GROUPS:
        raise UsageError(
            f"The column {group!r} has {len(values):,} values; a report takes {_MOST_GROUPS} groups."
        )
    if sources and not values:
        raise UsageError(
            f"No table has a value in a column {group!r}. Add it to the table, or the folder's labels.csv."
        )


def _group_of(heading: str, row: Row | None, source: str) -> str | None:
    column = column_named(heading)
    value = row.cells.get(column) if row else None
    if column != "sex":
        return value
    if value is None:
        sample = socofing_sample(Path(source))
        return sample.sex if sample else None
    return sex if (sex := parse_sex(value)) in SEXES else None
