"""Label tables on both sides of a clustering: those that score it, and the one that it exports."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from triradius.clustering.placements import Placement
from triradius.datasets import Sample, find_table, load_dataset
from triradius.errors import DataError
from triradius.tables.writer import write_table

_COLUMNS = (
    "file",
    "index",
    "part",
    "mirrored",
    "label",
    "person",
    "finger",
    "finger_id",
    "fold",
    "cluster",
    "labelled_by",
)


def labels_in(paths: Iterable[str], warn: Callable[[str], object]) -> list[Sample]:
    """The rows of every folder among `paths` that is a dataset."""
    samples = []
    for folder in filter(Path.is_dir, map(Path, paths)):
        try:
            samples += load_dataset(folder)
        except DataError as error:
            if find_table(folder):
                warn(f"The labels in {folder} were not used. {error}")
    return samples


def match_samples(rows: Sequence[Placement], samples: Iterable[Sample]) -> list[Sample | None]:
    """The sample of each row, however the two spell the folder."""
    real = _real_paths()
    known = {(real(sample.path), sample.index, sample.part): sample for sample in samples}
    return [known.get((real(row.source), row.index, row.part)) for row in rows]


def export_labels(path: Path, rows: Sequence[Placement], samples: Sequence[Sample | None], model: str) -> int:
    """Write the prints of named clusters as a table that `train` takes, and return their number.

    Of a sample, only what keeps its person together in one fold is copied.
    """
    real = _real_paths()
    folder = real(path).parent
    table = [
        {
            "file": os.path.relpath(file, folder) if file.anchor == folder.anchor else file,
            "index": row.index,
            "part": row.part,
            "mirrored": row.mirrored,
            "label": row.suggested_label,
            "person": (sample and sample.person) or row.person,
            "finger": (sample and sample.finger) or row.finger,
            "finger_id": sample and sample.finger_id,
            "fold": sample and sample.fold,
            "cluster": row.cluster,
            "labelled_by": f"model-labelled: cluster named by {model}",
        }
        for row, sample in zip(rows, samples, strict=True)
        if row.suggested_label and (file := real(row.source))
    ]
    write_table(path, table, _COLUMNS)
    return len(table)


def _real_paths() -> Callable[[str | Path], Path]:
    """Resolves the links in a file's folder, once a folder. A file that is itself a link keeps its name."""
    resolve = cache(os.path.realpath)

    def real(path: str | Path) -> Path:
        folder, name = os.path.split(path)
        return Path(resolve(folder) if "\0" not in folder else folder, name)

    return real
