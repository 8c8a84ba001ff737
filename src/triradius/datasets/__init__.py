"""Whose finger a print is; labelled prints in tables, folders, SD4 and SOCOFing; and folds."""

import os
from dataclasses import replace
from pathlib import Path

from triradius.datasets.layouts import foldered_sample, sd4_sample, socofing_sample
from triradius.datasets.owners import FileOwner, listed_owner
from triradius.datasets.samples import Sample
from triradius.errors import DataError
from triradius.reading import read_print
from triradius.reading.files import SUFFIXES, find_files, suffix_of
from triradius.reading.prints import Print, Unreadable
from triradius.tables.labels import by_model, labels_of, whole_number
from triradius.tables.paths import locator
from triradius.tables.reader import TABLE_NAMES, find_table, read_table
from triradius.tables.spellings import ABSENCES, MISSING

__all__ = ["Sample", "find_table", "load_dataset", "read_sample"]

_FORMS = (
    "Give a folder with a labels.csv, such a table, a folder of class-named subfolders, "
    "or SD4 or SOCOFing as released."
)


def load_dataset(path: str | os.PathLike[str]) -> list[Sample]:
    """The labelled prints of a table, a folder with one, class-named subfolders, or SD4 or SOCOFing."""
    path = Path(path)
    if not path.exists():
        raise DataError(f"{path} does not exist. {_FORMS}")
    if not path.is_dir() and suffix_of(path.name) in SUFFIXES:
        raise DataError(f"{path} is one print, not a dataset. {_FORMS}")
    table = find_table(path) if path.is_dir() else path
    return _from_table(table) if table else _from_names(path)


def read_sample(
    sample: Sample, *, ppi: float | None = None, mirrored: bool | None = None
) -> Print | Unreadable:
    """A sample's print, with the person and finger that its row gives. The whole image, for a part."""
    mirrored = mirrored if sample.mirrored is None else sample.mirrored
    image = read_print(sample.path, sample.index, ppi=ppi, mirrored=mirrored)
    return replace(
        image, person=sample.person, finger=image.finger if sample.finger is None else sample.finger
    )


def _from_table(table: Path) -> list[Sample]:
    name = table.resolve().parent.name if table.name.lower() in TABLE_NAMES else table.stem
    rows, locate = read_table(table), locator()
    samples: dict[tuple[Path, int, int | None], tuple[Sample, int]] = {}
    for row, (label, second, subtype, tracing, sex) in zip(rows, labels_of(rows), strict=True):
        path, owner = locate(row), listed_owner(row)
        if label == MISSING or (path is None and label in ABSENCES.values()):
            continue
        if path is None:
            raise row.error("no file is named. Every row needs one, in a column headed 'file'.")
        label, second = (None if each in ABSENCES.values() else each for each in (label, second))
        sample = Sample(
            path,
            whole_number(row, "index") or 0,
            label or second,
            second if label and second != label else None,
            sex,
            owner.person,
            owner.finger,
            owner.finger_id,
            whole_number(row, "fold"),
            name,
            part=whole_number(row, "part"),
            mirrored=owner.mirrored,
            by_model=by_model(row),
            hand=owner.hand,
            subtype=subtype,
            tracing=tracing,
        )
        earlier, line = samples.setdefault((path, sample.index, sample.part), (sample, row.line))
        if earlier != sample:
            raise row.error(
                f"{row.cells['file']} is also on line {line}, with other values. Remove one row or, "
                "if the file holds several prints, say which in a column headed 'index'."
            )
    if not samples:
        raise DataError(f"{table} lists no prints.")
    if not any(os.path.exists(path) for path, *_ in samples):  # noqa: PTH110
        raise DataError(
            f"None of the files in {table} exists; the first is {next(iter(samples))[0]}. "
            "Paths are taken from the table's own folder."
        )
    return [_named(sample) for sample, _ in samples.values()]


def _from_names(folder: Path) -> list[Sample]:
    paths = [Path(path) for path in find_files([folder])]
    samples = [sd4_sample(p) or socofing_sample(p) or foldered_sample(p, folder) for p in paths]
    if not any(samples):
        raise DataError(f"No labelled prints were found in {folder}. {_FORMS}")
    if not all(samples):
        raise DataError(
            f"Nothing says what {paths[samples.index(None)]} is. Move it into a folder named for its "
            "class (arch, tented_arch, left_loop, right_loop or whorl) or out of the dataset, "
            "or write a labels.csv."
        )
    name = folder.resolve().name
    return [_named(replace(sample, dataset=name)) for sample in samples if sample]


def _named(sample: Sample) -> Sample:
    """A sample that nothing else gives a person or a `finger_id` has the id in its file's name, if any."""
    if sample.person or sample.finger_id or sample.fold is not None:
        return sample
    # A folder that gives its name to 1.png is, in a dataset, more likely the dataset's than a person's.
    owner = FileOwner(str(sample.path)).owner()
    return sample if owner.place else replace(sample, person=owner.person)
