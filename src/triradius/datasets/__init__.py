"""Label tables, the SD4 and SOCOFing layouts, and folds."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from triradius.datasets.entries import read_entries
from triradius.datasets.layouts import foldered_sample, sd4_sample, socofing_sample
from triradius.datasets.samples import Sample
from triradius.datasets.spellings import MISSING
from triradius.datasets.tables import TABLE_NAME
from triradius.errors import DataError
from triradius.reading import read_print
from triradius.reading.files import SUFFIXES, find_files, suffix_of
from triradius.reading.prints import Print, Unreadable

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


def find_table(folder: Path) -> Path | None:
    """A folder's labels.csv, in any letter case."""
    if (folder / TABLE_NAME).is_file():
        return folder / TABLE_NAME
    with suppress(OSError), os.scandir(folder) as entries:
        return min((folder / e.name for e in entries if e.name.lower() == TABLE_NAME), default=None)
    return None


def read_sample(sample: Sample, *, ppi: float | None = None, mirrored: bool = False) -> Print | Unreadable:
    """A sample's print, with the person and finger that its row gives."""
    image = read_print(sample.path, sample.index, ppi=ppi, mirrored=mirrored)
    return replace(
        image, person=sample.person, finger=image.finger if sample.finger is None else sample.finger
    )


def _from_table(table: Path) -> list[Sample]:
    name = table.resolve().parent.name if table.name.lower() == TABLE_NAME else table.stem
    samples: dict[tuple[Path, int], tuple[Sample, int]] = {}
    for entry in read_entries(table):
        if entry.label == MISSING:
            continue
        if entry.path is None:
            raise entry.row.error("no file is named. Every row needs one, in a column headed 'file'.")
        sample = Sample(
            entry.path,
            entry.index or 0,
            entry.label or entry.second_label,
            entry.second_label if entry.label and entry.second_label != entry.label else None,
            entry.sex,
            entry.person,
            entry.finger,
            entry.finger_id,
            entry.fold,
            name,
        )
        earlier, line = samples.setdefault((sample.path, sample.index), (sample, entry.row.line))
        if earlier != sample:
            raise entry.row.error(
                f"{entry.row.cells['file']} is also on line {line}, with other values. Remove one row or, "
                "if the file holds several prints, say which in a column headed 'index'."
            )
    if not samples:
        raise DataError(f"{table} lists no prints.")
    if not any(os.path.exists(path) for path, _ in samples):  # noqa: PTH110
        raise DataError(
            f"None of the files in {table} exists; the first is {next(iter(samples))[0]}. "
            "Paths are taken from the table's own folder."
        )
    return [sample for sample, _ in samples.values()]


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
    return [replace(sample, dataset=name) for sample in samples if sample]
