"""The checks that every verb makes of its outputs before any long work."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from triradius.batch.rows import check_replaceable
from triradius.datasets import load_dataset
from triradius.errors import DataError, UsageError
from triradius.files import Outputs, check_writable, is_same_file
from triradius.reading.files import SUFFIXES, find_files, suffix_of
from triradius.tables.reader import TABLE_NAMES, find_table

#: What a verb was given to read: files, folders, tables and models. None is an option that was left out.
Given = Iterable[str | Path | None]


def check_outputs(outputs: Sequence[Path | None], given: Given, overwrite: bool) -> None:
    """Refuse files that cannot be written, that the run reads, or that exist without `overwrite`."""
    paths = [path for path in outputs if path is not None]
    for one, other in combinations(paths, 2):
        if one.resolve() == other.resolve() or is_same_file(one, other):
            raise UsageError(f"Two outputs are both {one}; give each its own file.")
    check_inputs_are_spared(paths, given)
    for path in paths:
        if path.exists() and not path.is_file() and not path.is_dir():
            continue  # A pipe or a device.
        check_writable(path)
        check_replaceable(path, overwrite)


def check_inputs_are_spared(outputs: Iterable[Path | None], given: Given) -> None:
    """Refuse an output that is a file which the run reads. Paths from stdin are checked as they come."""
    guarded = Outputs(outputs)
    for path in filter(None, given if guarded.existing else ()):
        for file in _files_behind(Path(path)) if path != "-" else ():
            guarded.check_not_read(file)


def _files_behind(path: Path) -> Iterator[Path]:
    """Every file that a path can lead a verb to: prints, their label files, tables and what those list."""
    from triradius.evaluation.trials import FOLD_FILES

    yield path
    if path.is_dir():
        yield from path.glob(FOLD_FILES)
        tables = [
            Path(folder, name)
            for folder, _, names in os.walk(path)
            for name in names
            if name.lower() in TABLE_NAMES
        ]
        for file in map(Path, find_files([path])):
            yield from (file, file.with_suffix(".txt"))
    else:
        # A print that is named alone takes its person from the table beside it.
        tables = [] if suffix_of(path.name) in SUFFIXES else [path]
        yield from filter(None, [find_table(path.parent)])
    for table in filter(Path.is_file, tables):
        yield table
        with suppress(DataError):
            yield from (sample.path for sample in load_dataset(table))
