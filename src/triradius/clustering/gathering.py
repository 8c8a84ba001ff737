"""Reading every print of a collection, and keeping only what a method needs of it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from triradius.batch.prints import Job, each_input
from triradius.clustering.placements import Placement
from triradius.decision.refusals import MESSAGES, Refusal
from triradius.evaluation.trials import Progress
from triradius.model.model import Options, load_model
from triradius.pipeline import Analysis, Input
from triradius.reading.prints import Print, Unreadable

#: The slot of a print that was unreadable or refused.
UNUSABLE = -1


@dataclass(frozen=True, slots=True, eq=False)
class Gathered:
    """A row for every print, in order, and an array for every distinct usable one."""

    rows: list[Placement]
    #: Copies of a print share one array, so that they cannot pass for a cluster.
    prepared: np.ndarray
    #: For each row, its place in `prepared`, or `UNUSABLE`.
    slots: np.ndarray


def gather(
    files: Sequence[str],
    prepare: Callable[[Print], np.ndarray],
    progress: Progress,
    *,
    ppi: float | None = None,
    mirrored: bool | None = None,
    jobs: int | None = None,
) -> Gathered:
    rows, slots = [], []
    seen: dict[bytes, int] = {}
    # One growing buffer: stacking a list of arrays would hold them all twice.
    data, last = bytearray(), np.empty(1)
    job = Job(partial(_prepare, prepare), Options(ppi=ppi, mirrored=mirrored))
    for done, (_, result) in enumerate(each_input(job, [*map(Input, files)], load_model(), jobs)):
        progress("Reading", done, len(files))
        for row, array in result:
            rows.append(row)
            if array is None:
                slots.append(UNUSABLE)
                continue
            key = hashlib.sha256(array.tobytes()).digest()
            if key not in seen:
                seen[key], last = len(seen), array
                data += array.tobytes()
            slots.append(seen[key])
    return Gathered(rows, np.frombuffer(data, last.dtype).reshape(-1, *last.shape), np.array(slots, int))


def _prepare(
    prepare: Callable[[Print], np.ndarray], analysis: Analysis
) -> tuple[Placement, np.ndarray | None]:
    image = analysis.image
    row = partial(
        Placement, source=str(image.source), index=image.index, person=image.person, finger=image.finger
    )
    if isinstance(image, Unreadable):
        return row(status="error", reason=image.reason, message=image.message), None
    try:
        return row(status="clustered"), prepare(image)
    except Refusal as refusal:
        return row(status="refused", reason=refusal.reason, message=MESSAGES[refusal.reason]), None
