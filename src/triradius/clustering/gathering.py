"""Analysing every print of a collection, and keeping only what a method needs of it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from triradius.batch.prints import Job, each_input
from triradius.clustering.placements import FIELDS, Placement
from triradius.evaluation.trials import Progress
from triradius.model.model import Model, Options
from triradius.pipeline import Analysis, Input

#: The slot of a print that was unreadable or refused.
UNUSABLE = -1

_AS_PREDICTED = [name for name in FIELDS if name not in ("status", "cluster", "suggested_label")]


@dataclass(frozen=True, slots=True, eq=False)
class Gathered:
    """A row for every print, in order, and an array for every distinct usable one."""

    rows: list[Placement]
    #: For each row, its place in `prepared`, or `UNUSABLE`.
    slots: np.ndarray
    #: Copies of a print share one array, so that they cannot pass for a cluster.
    prepared: np.ndarray
    #: The model's class for each prepared print. It names finished clusters, and never shapes them.
    labels: list[str]


def gather(
    inputs: Sequence[Input],
    prepare: Callable[[Analysis], np.ndarray],
    model: Model,
    options: Options,
    jobs: int | None,
    progress: Progress,
) -> Gathered:
    rows, slots, labels = [], [], []
    seen: dict[bytes, int] = {}
    # One growing buffer: stacking a list of arrays would hold them all twice.
    data, last = bytearray(), np.empty(1)
    job = Job(partial(_prepare, prepare), options)
    for done, (_, results) in enumerate(each_input(job, inputs, model, jobs)):
        progress("Reading", done, len(inputs))
        for row, usable in results:
            rows.append(row)
            if usable is None:
                slots.append(UNUSABLE)
                continue
            array, label = usable
            key = hashlib.sha256(array.tobytes()).digest()
            if key not in seen:
                seen[key], last = len(seen), array
                data += array.tobytes()
                labels.append(label)
            slots.append(seen[key])
    prepared = np.frombuffer(data, last.dtype).reshape(-1, *last.shape)
    return Gathered(rows, np.array(slots, int), prepared, labels)


def _prepare(
    prepare: Callable[[Analysis], np.ndarray], analysis: Analysis
) -> tuple[Placement, tuple[np.ndarray, str] | None]:
    prediction = analysis.prediction
    row = partial(Placement, **{name: getattr(prediction, name) for name in _AS_PREDICTED})
    if prediction.label is None:
        return row(status="error" if prediction.status == "error" else "refused"), None
    return row(status="clustered"), (prepare(analysis), prediction.label)
