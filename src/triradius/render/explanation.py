"""The grounds for a class, as plain data: ridge flow, cores, deltas and ridge counts."""

from dataclasses import dataclass, field, replace
from math import degrees
from typing import Any

from triradius.decision.prediction import Prediction
from triradius.model.marks import Marks
from triradius.pipeline import Analysis
from triradius.reading.prints import Print, Unreadable
from triradius.ridges.counting import RidgeCount
from triradius.ridges.singular import SingularPoint

_MM_PER_INCH = 25.4


@dataclass(frozen=True, slots=True, eq=False)
class Explanation:
    """A prediction, and what the ridges show. Points are in the pixels of the image as its file holds it."""

    prediction: Prediction
    #: The upper core first and the left delta first, as on the upright, unmirrored print.
    cores: tuple[SingularPoint, ...] = ()
    deltas: tuple[SingularPoint, ...] = ()
    #: Each line from a delta to a core that could be counted.
    counts: tuple[RidgeCount, ...] = ()
    #: The finger's one count: 0 for an arch, the larger of a whorl's two; None where it is unknown.
    ridge_count: int | None = None
    #: From one ridge to the next, in pixels; and in millimetres where the file or the caller gave the scale.
    ridge_spacing: float | None = None
    ridge_spacing_mm: float | None = None
    image: Print | None = field(default=None, repr=False)
    marks: Marks = field(default=Marks(), repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The prediction's row and the numbers, as plain JSON data. Angles are in degrees."""
        return self.prediction.to_dict() | {
            "cores": [_point_dict(core) for core in self.cores],
            "deltas": [_point_dict(delta) for delta in self.deltas],
            "counts": [
                {"delta": _rounded(line.delta), "core": _rounded(line.core), "count": line.count}
                for line in self.counts
            ],
            "ridge_count": self.ridge_count,
            "ridge_spacing": self.ridge_spacing,
            "ridge_spacing_mm": self.ridge_spacing_mm,
        }


def explain(analysis: Analysis) -> Explanation:
    """The grounds for a print's class."""
    image, prediction, marks = analysis.image, analysis.prediction, analysis.marks
    if isinstance(image, Unreadable):
        return Explanation(prediction)
    if prediction.label is None:
        return Explanation(prediction, image=image, marks=marks)
    scale = analysis.scale
    ppi = analysis.inference.ppi or scale.ppi
    # A scale that was inferred from the ridges can say nothing of their size.
    measured = scale.spacing if ppi == image.ppi else None
    return Explanation(
        prediction,
        tuple(_point_in_file(image, core) for core in marks.cores),
        tuple(_point_in_file(image, delta) for delta in marks.deltas),
        tuple(_count_in_file(image, line) for line in marks.counts),
        marks.ridge_count,
        None if scale.spacing is None else round(scale.spacing, 1),
        None if measured is None else round(measured * _MM_PER_INCH / ppi, 2),
        image,
        marks,
    )


def _in_file(image: Print, place: tuple[float, float]) -> tuple[float, float]:
    x, y = image.to_file(place).tolist()
    return x, y


def _point_in_file(image: Print, point: SingularPoint) -> SingularPoint:
    x, y = _in_file(image, (point.x, point.y))
    return replace(point, x=x, y=y, angle=image.angle_to_file(point.angle))


def _count_in_file(image: Print, line: RidgeCount) -> RidgeCount:
    crossings = tuple(_in_file(image, place) for place in line.crossings)
    return replace(
        line, delta=_in_file(image, line.delta), core=_in_file(image, line.core), crossings=crossings
    )


def _point_dict(point: SingularPoint) -> dict[str, float]:
    x, y = _rounded((point.x, point.y))
    return {"x": x, "y": y, "angle": round(degrees(point.angle)) % 360, "strength": round(point.strength, 2)}


def _rounded(place: tuple[float, float]) -> list[float]:
    return [round(value, 1) for value in place]
