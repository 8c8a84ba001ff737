"""What the server's worker processes make of each print. Nothing here needs FastAPI."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, Literal

import cv2
import numpy as np

from triradius.batch.stamps import State, state_of
from triradius.decision.prediction import Prediction
from triradius.marks import Marks, find_marks, marks_in_file, revise_marks
from triradius.pipeline import Analysis
from triradius.reading import read_print
from triradius.reading.prints import Print, Unreadable
from triradius.render.explanation import explain
from triradius.render.overlay_picture import encode_picture

View = Literal["thumbnail", "plain", "page"]

#: The longer side of each view, in pixels, at most. A 1000 ppi rolled print has 1,600.
_SIDES = {"thumbnail": 256, "plain": 4096, "page": 400}
_BOX_COLOUR = (10, 80, 232)


def predict(analysis: Analysis) -> Prediction:
    return analysis.prediction


def classified(analysis: Analysis) -> dict[str, Any]:
    return analysis.prediction.to_dict()


def by_part(work: Callable[[Analysis], Any], analysis: Analysis) -> tuple[int | None, Any]:
    return analysis.image.part, work(analysis)


def explained(analysis: Analysis) -> dict[str, Any]:
    """A print's row, with its cores, deltas and ridge counts."""
    return explain(analysis).to_dict()


def draw(analysis: Analysis) -> bytes | Unreadable:
    """The PNG that `triradius explain` writes for one print."""
    return analysis.image if isinstance(analysis.image, Unreadable) else encode_picture(explain(analysis))


def picture(view: View, analysis: Analysis) -> bytes | Unreadable:
    """A PNG of the plain view. Else a JPEG: a thumbnail, or a cut finger's box on its page."""
    image = analysis.image
    if isinstance(image, Unreadable):
        return image
    if view == "page" and image.box:
        pixels = _page(str(image.source), image.index, state_of(str(image.source))).copy()
        left, top, right, bottom = (
            round(edge * max(pixels.shape) / max(image.file_shape)) for edge in image.box
        )
        cv2.rectangle(pixels, (left, top), (right, bottom), _BOX_COLOUR, 3)
    else:
        pixels = _shrunk(image, _SIDES[view])
    return cv2.imencode(".png" if view == "plain" else ".jpg", pixels)[1].tobytes()


def marks(
    label: str | None, points: dict[str, Any] | None, analysis: Analysis
) -> dict[str, Any] | Unreadable:
    """What the page draws over a print, in the file's pixels, under an examiner's class and points."""
    image = analysis.image
    if isinstance(image, Unreadable):
        return image
    found = _marks(analysis, image, label, points)
    data = marks_in_file(found, image, flow=True)
    places = {kind: [(point["x"], point["y"]) for point in data[kind]] for kind in ("cores", "deltas")}
    return (
        data
        | places
        | {
            "left_count": found.left_count,
            "right_count": found.right_count,
            "height": image.shape[0],
            "width": image.shape[1],
            "from_file": np.linalg.inv(image.placement)[:2].T.ravel().tolist(),
        }
    )


def _marks(analysis: Analysis, image: Print, label: str | None, points: dict[str, Any] | None) -> Marks:
    label = label or analysis.prediction.label
    if points is None and label == analysis.prediction.label:
        return analysis.marks
    ppi, pose = analysis.scale.ridge_ppi, analysis.inference.pose
    angle = pose.angle if pose else None
    if points is None:
        return find_marks(image, ppi, str(label), angle)
    # A release may cut a finger otherwise than the one on which its points were set.
    cores, deltas = (
        image.to_file(image.from_file(np.reshape(points[kind], (-1, 2))).clip(0, image.shape[::-1])).tolist()
        for kind in ("cores", "deltas")
    )
    return revise_marks(image, ppi, label or "", cores, deltas, angle)


@lru_cache(maxsize=1)
def _page(source: str, index: int, _: State) -> np.ndarray:
    """It is read once for all its fingers."""
    whole = read_print(source, index, mirrored=False)
    assert isinstance(whole, Print)
    return cv2.cvtColor(_shrunk(whole, _SIDES["page"]), cv2.COLOR_GRAY2BGR)


def _shrunk(image: Print, side: int) -> np.ndarray:
    scale = side / max(image.shape)
    if scale >= 1:
        return image.pixels
    size = [max(1, round(length * scale)) for length in image.shape[::-1]]
    pixels = image.halved() if scale <= 0.5 and min(image.shape) > 1 else image.pixels
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
