"""The files behind a run's PATHs, each with what is known of its owner."""

import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

from triradius.batch.parallel import count_cores
from triradius.datasets.owners import Owners
from triradius.files import Outputs
from triradius.pipeline import Input
from triradius.reading.files import find_files


class Inputs:
    """Finds files lazily. With `raw`, folders also give their sensor dumps. None may be among `outputs`."""

    def __init__(
        self,
        paths: Iterable[str | os.PathLike[str]],
        warn: Callable[[str], object] = warnings.warn,
        *,
        raw: object = None,
        outputs: Iterable[Path | None] = (),
    ) -> None:
        self.found = find_files(paths, raw=bool(raw))
        self._outputs = Outputs(outputs)
        self.owners = Owners(paths, warn, before_reading=self._outputs.check_not_read)
        #: Whether the paths may be slow to come, and can be read only once.
        self.is_stream = not isinstance(paths, Sequence) or "-" in paths

    def of(self, path: str) -> Input:
        self._outputs.check_not_read(path)
        owner = self.owners.of_file(path)
        return Input(path, owner, mirrored=owner.mirrored)

    def each(self, files: Iterable[str]) -> Iterable[Input]:
        """The inputs for some files: a list if they are few, so that no worker is started for nothing."""
        inputs = map(self.of, files)
        if self.is_stream:
            return inputs
        first = list(islice(inputs, count_cores()))
        return first if len(first) < count_cores() else chain(first, inputs)
