"""A worker's job: what a card needs of each print."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from triradius.marks import find_marks
from triradius.pipeline import Analysis
from triradius.reading.prints import Print
from triradius.tenprint.finger import Finger, measures, predicted
from triradius.tenprint.sequence import packed

#: The file as it was given, the index and the part.
Which = tuple[str | None, int, int | None]


@dataclass(frozen=True, slots=True)
class Examined:
    index: int
    part: int | None
    position: int | None
    impression: int | None
    #: None if the print was refused, and also if it could not be read, which `error` then explains.
    finger: Finger | None
    error: str | None
    #: Its `measures` under an examiner's class, where that is not the model's.
    remeasured: dict[str, Any] | None = None
    #: Its embedding as signed bytes, for the sequence check.
    embedding: bytes | None = None


def examine(analysis: Analysis, decisions: Mapping[Which, str] | None = None) -> Examined:
    """`decisions` are the classes that an examiner gave to some prints."""
    row, image = analysis.prediction, analysis.image
    finger = remeasured = None
    if row.probabilities:
        finger = predicted(row.candidates, row.probabilities, **measures(analysis.marks))
    label = (decisions or {}).get((row.source, row.index, row.part))
    if label and label != row.label and isinstance(image, Print):
        ppi, pose = analysis.scale.ridge_ppi, analysis.inference.pose
        remeasured = measures(find_marks(image, ppi, label, pose.angle if pose else None))
    embedding = packed(analysis.embedding) if analysis.model.has_embedding else None
    error = row.message if row.status == "error" else None
    return Examined(row.index, row.part, row.finger, row.impression, finger, error, remeasured, embedding)
