"""The files behind a run's PATHs, and what label tables say about whose they are."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from triradius.batch.parallel import count_cores
from triradius.datasets import find_table
from triradius.datasets.entries import locator
from triradius.datasets.layouts import socofing_sample
from triradius.decision.prediction import Prediction
from triradius.errors import DataError
from triradius.fingers import parse_finger
from triradius.reading.files import find_files
from triradius.tables.reader import iter_table

if TYPE_CHECKING:
    from triradius.batch.index import FileIndex


class Inputs:
    """Finds files lazily. The labels.csv of each folder in a list of paths is read at once."""

    def __init__(
        self, paths: Iterable[str | os.PathLike[str]], warn: Callable[[str], object] = warnings.warn
    ) -> None:
        self.found = find_files(paths)
        #: Whether the paths may be slow to come, and can be read only once.
        self.is_stream = not isinstance(paths, Sequence) or "-" in paths
        self._owners: FileIndex | None = None
        for folder in filter(os.path.isdir, paths if isinstance(paths, Sequence) else ()):
            try:
                if table := find_table(Path(folder)):
                    self._learn(table)
            except (DataError, OSError) as error:
                warn(f"Some rows will lack their person and finger. {error}")

    def files(self) -> Iterable[str]:
        """A list where there are only a few, so that no worker is started for nothing."""
        if self.is_stream:
            return self.found
        first = list(islice(self.found, count_cores()))
        return first if len(first) < count_cores() else chain(first, self.found)

    def identify(self, predictions: list[Prediction]) -> list[Prediction]:
        """The same rows, with the person and finger that a table or a SOCOFing name gives."""
        return [self._identify(row, row.source or "") for row in predictions]

    def _identify(self, row: Prediction, source: str) -> Prediction:
        listed = self._owners.find(source) if self._owners else []
        for index, person, finger in sorted(listed, key=lambda entry: entry[0] is None):
            if index == row.index:
                return replace(
                    row, person=person or row.person, finger=row.finger if finger is None else finger
                )
            if index is None:
                # A row for a whole file names the person of all its prints, but not the finger of each.
                own = row.index > 0 or row.finger or finger is None
                return replace(row, person=person or row.person, finger=row.finger if own else finger)
        if "__" in source and (sample := socofing_sample(Path(source))):
            return replace(row, person=sample.person, finger=sample.finger)
        return row

    def _learn(self, table: Path) -> None:
        from triradius.batch.index import FileIndex

        self._owners = self._owners or FileIndex("position", "person", "finger")
        self._owners.add(_owners_in(table))


def _owners_in(table: Path) -> Iterator[tuple[str, int | None, str | None, int | None]]:
    """Only these columns are read: a misspelt label is no reason to lose a person."""
    locate = locator()
    for row in iter_table(table):
        person, finger = row.cells.get("person"), parse_finger(row.cells.get("finger", ""))
        index = row.cells.get("index")
        if (person or finger is not None) and (path := locate(row)):
            if index is not None and not (index.isdecimal() and len(index) < 10):
                raise row.error(f"the index must be a whole number, not {index!r}.")
            yield str(path), None if index is None else int(index), person, finger
