"""The grounds for a class, as plain data: cores, deltas, ridge counts, and a whorl's subtype and tracing."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from triradius.decision.prediction import Prediction
from triradius.marks import Marks, RidgeCount, SingularPoint, Trace
from triradius.marks.export import to_dict, to_file
from triradius.pipeline import Analysis
from triradius.reading.prints import Print, Unreadable

_MM_PER_INCH = 25.4


@dataclass(frozen=True, slots=True, eq=False)
class Explanation:
    """A prediction, and what the ridges show. Points are in the pixels of the image as its file holds it."""

    prediction: Prediction
    #: From one ridge to the next, in pixels; and in millimetres where the file or the caller gave the scale.
    ridge_spacing: float | None = None
    ridge_spacing_mm: float | None = None
    image: Print | None = field(default=None, repr=False)
    #: The marks in the frame of `image.pixels`, and in the file's.
    marks: Marks = field(default=Marks(), repr=False)
    in_file: Marks = field(default=Marks(), repr=False)

    @property
    def cores(self) -> tuple[SingularPoint, ...]:
        """From the top of the upright print down."""
        return self.in_file.cores

    @property
    def deltas(self) -> tuple[SingularPoint, ...]:
        """From the left of the upright, unmirrored print."""
        return self.in_file.deltas

    @property
    def counts(self) -> tuple[RidgeCount, ...]:
        """Each line from a delta to a core that could be counted."""
        return self.in_file.counts

    @property
    def trace(self) -> Trace | None:
        """The ridge that gave the tracing."""
        return self.in_file.trace

    @property
    def ridge_count(self) -> int | None:
        """The finger's one count: 0 for an arch, the larger of a whorl's two; None where it is unknown."""
        return self.marks.ridge_count

    @property
    def subtype(self) -> str | None:
        """A whorl's, if the print shows it."""
        return self.marks.subtype

    @property
    def tracing(self) -> str | None:
        """A whorl's `I`, `M` or `O`, if the print shows it."""
        return self.marks.tracing

    @property
    def marks_agree(self) -> bool | None:
        """Whether the cores and deltas fit the class."""
        return self.marks.agree

    @property
    def suggested_label(self) -> str | None:
        """The class that they suggest, where they do not."""
        return self.marks.suggested

    def to_dict(self) -> dict[str, Any]:
        """The prediction's row and the numbers, as plain JSON data. Angles are in degrees."""
        spacing = {"ridge_spacing": self.ridge_spacing, "ridge_spacing_mm": self.ridge_spacing_mm}
        return self.prediction.to_dict() | to_dict(self.in_file) | spacing


def explain(analysis: Analysis) -> Explanation:
    """The grounds for a print's class."""
    image, prediction, marks = analysis.image, analysis.prediction, analysis.marks
    if isinstance(image, Unreadable):
        return Explanation(prediction)
    spacing = analysis.scale.spacing if prediction.label else None
    if spacing is None:
        return Explanation(prediction, None, None, image, marks, to_file(marks, image))
    # A scale that was inferred from the ridges can say nothing of their size.
    known = analysis.scale.ppi == image.ppi and not prediction.ppi_guessed
    in_mm = round(spacing * _MM_PER_INCH / analysis.scale.ppi, 2) if known else None
    # A finger that was cut from a photograph is rescaled; a print with oblong pixels is only stretched.
    in_file = spacing * float(np.linalg.norm(image.placement[:2, :2], 2))
    return Explanation(prediction, round(in_file, 1), in_mm, image, marks, to_file(marks, image))
