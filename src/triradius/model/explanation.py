"""The grounds for a class, as plain data: ridge flow, cores, deltas and ridge counts."""

from cmath import phase, rect
from dataclasses import dataclass, field, replace
from math import degrees, dist
from typing import Any, Unpack

from triradius.decision.prediction import Prediction
from triradius.model.model import Look, Model, Options
from triradius.patterns import ARCH, LEFT_LOOP, LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL
from triradius.reading.prints import Print, Unreadable
from triradius.ridges.counting import RidgeCount, count_ridges
from triradius.ridges.flow import RidgeFlow, ridge_flow
from triradius.ridges.scale import find_scale
from triradius.ridges.singular import Landmarks, SingularPoint, find_landmarks

#: The pairs of a core and a delta that each class has, and so, but for arches, its ridge counts.
_PAIRS = {ARCH: 0, TENTED_ARCH: 1, LEFT_LOOP: 1, RIGHT_LOOP: 1, LOOP: 1, WHORL: 2}
#: Refusals that the ridge flow helps to understand.
_SHOWN_BY_FLOW = ("poor_quality", "pattern_out_of_view")
_MM_PER_INCH = 25.4


@dataclass(frozen=True, slots=True, eq=False)
class Marks:
    """What there is to draw, in the frame of `Print.pixels`: after any flip or stretch of the file's."""

    flow: RidgeFlow | None = None
    cores: tuple[SingularPoint, ...] = ()
    deltas: tuple[SingularPoint, ...] = ()
    counts: tuple[RidgeCount, ...] = ()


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


def explain(image: Print | Unreadable, model: Model, **options: Unpack[Options]) -> Explanation:
    """Classify a print that has been read already, and find the grounds for its class."""
    decider = model.decider(**options)
    if isinstance(image, Unreadable):
        return Explanation(model.predict(image, Look(), decider))
    [look] = model.look([image])
    prediction = model.predict(image, look, decider)
    if prediction.label is None:
        flow = ridge_flow(image.pixels, look.ppi) if look.ppi and look.refusal in _SHOWN_BY_FLOW else None
        return Explanation(prediction, image=image, marks=Marks(flow))
    scale = find_scale(image.pixels, image.ppi, image.ppi_given)
    ppi = look.ppi or scale.ppi
    marks = find_marks(image, ppi, prediction.label, look.pose.angle if look.pose else None)
    # A scale that was inferred from the ridges can say nothing of their size.
    measured = scale.spacing if ppi == image.ppi else None
    return Explanation(
        prediction,
        tuple(_point_in_file(image, core) for core in marks.cores),
        tuple(_point_in_file(image, delta) for delta in marks.deltas),
        tuple(_count_in_file(image, line) for line in marks.counts),
        finger_count(prediction.label, marks.counts),
        None if scale.spacing is None else round(scale.spacing, 1),
        None if measured is None else round(measured * _MM_PER_INCH / ppi, 2),
        image,
        marks,
    )


def find_marks(image: Print, ppi: float, label: str, angle: float | None = None) -> Marks:
    """The flow, points and counts of a print of the class `label`, turned by `angle` if that is known."""
    flow = ridge_flow(image.pixels, ppi)
    landmarks = find_landmarks(flow, angle, _PAIRS.get(label, 0))
    counts = (count_ridges(image.pixels, flow, delta, core) for delta, core in _lines(landmarks, label))
    return Marks(flow, landmarks.cores, landmarks.deltas, tuple(filter(None, counts)))


def finger_count(label: str, counts: tuple[RidgeCount, ...]) -> int | None:
    """The count that goes into a total ridge count. One of a whorl's two cannot say which is the larger."""
    if label in (ARCH, TENTED_ARCH):
        return 0
    return max(line.count for line in counts) if len(counts) == _PAIRS.get(label) else None


def _lines(landmarks: Landmarks, label: str) -> list[tuple[SingularPoint, SingularPoint]]:
    """The delta and the core of each count that a print of this class has."""
    cores, deltas = landmarks.cores, landmarks.deltas
    if not cores or not deltas:
        return []
    if label == WHORL:
        return [(d, min(cores, key=lambda core: dist((core.x, core.y), (d.x, d.y)))) for d in deltas]
    delta = {LEFT_LOOP: deltas[-1], RIGHT_LOOP: deltas[0], LOOP: max(deltas, key=lambda d: d.strength)}
    return [(delta[label], cores[0])] if label in delta else []


def _in_file(image: Print, place: tuple[float, float]) -> tuple[float, float]:
    x, y = place
    if image.mirrored:
        x = image.pixels.shape[1] - 1 - x
    return (x + 0.5) / image.stretch[0] - 0.5, (y + 0.5) / image.stretch[1] - 0.5


def _point_in_file(image: Print, point: SingularPoint) -> SingularPoint:
    step = rect(1, point.angle)
    x, y = _in_file(image, (point.x, point.y))
    ahead = complex(*_in_file(image, (point.x + step.real, point.y + step.imag)))
    return replace(point, x=x, y=y, angle=phase(ahead - complex(x, y)))


def _count_in_file(image: Print, line: RidgeCount) -> RidgeCount:
    crossings = tuple(_in_file(image, place) for place in line.crossings)
    return RidgeCount(_in_file(image, line.delta), _in_file(image, line.core), crossings)


def _point_dict(point: SingularPoint) -> dict[str, float]:
    x, y = _rounded((point.x, point.y))
    return {"x": x, "y": y, "angle": round(degrees(point.angle)) % 360, "strength": round(point.strength, 2)}


def _rounded(place: tuple[float, float]) -> list[float]:
    return [round(value, 1) for value in place]
