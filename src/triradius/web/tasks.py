"""What the server's worker processes make of each print. Nothing here needs FastAPI."""

import hashlib
from pathlib import Path
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from triradius.decision.prediction import Prediction
from triradius.pipeline import Analysis
from triradius.reading import amputated_fingers
from triradius.reading.prints import Print, Unreadable
from triradius.render.explanation import explain
from triradius.render.overlay import overlay
from triradius.render.overlay_picture import encode_picture

View = Literal["thumbnail", "plain", "overlay"]

#: The longer side of each view, in pixels, at most. A 1000 ppi rolled print has 1,600.
_SIDES = {"thumbnail": 256, "plain": 4096}
#: The overlay's longer side: about the size at which it is shown, so that its lines come out crisp.
_OVERLAY_SIDE = 900


def answer(analysis: Analysis) -> tuple[Prediction, int | None]:
    """A print's row and its impression type."""
    image = analysis.image
    return analysis.prediction, image.impression if isinstance(image, Print) else None


def explained(analysis: Analysis) -> dict[str, Any]:
    """A print's row, with its cores, deltas and ridge counts."""
    return explain(analysis).to_dict()


def draw(analysis: Analysis) -> bytes | Unreadable:
    """The PNG that `triradius explain` writes for one print."""
    return analysis.image if isinstance(analysis.image, Unreadable) else encode_picture(explain(analysis))


class Examined(NamedTuple):
    """What a file was when it was read, and what `classify` made of it."""

    sha256: str
    stamp: str
    answers: list[tuple[Prediction, int | None]]


def stamp_of(path: Path) -> str:
    """Changes whenever the file does, even under a copy that keeps its size and time."""
    try:
        status = path.stat()
    except OSError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def digest_of(path: Path) -> str:
    """The file's SHA-256; empty if it cannot be read."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def picture(view: View, analysis: Analysis) -> bytes | Unreadable:
    """A JPEG for a thumbnail, else a PNG. The overlay is transparent, and covers the plain view exactly."""
    image = analysis.image
    if isinstance(image, Unreadable):
        return image
    if view == "overlay":
        marks = overlay(explain(analysis), _OVERLAY_SIDE / max(image.pixels.shape))
        pixels = cv2.cvtColor(np.asarray(marks), cv2.COLOR_RGBA2BGRA)
    else:
        pixels = _shrunk(image.pixels, _SIDES[view])
    return cv2.imencode(".jpg" if view == "thumbnail" else ".png", pixels)[1].tobytes()


def amputations(analysis: Analysis) -> frozenset[int]:
    return amputated_fingers(str(analysis.image.source))


def _shrunk(pixels: np.ndarray, side: int) -> np.ndarray:
    scale = side / max(pixels.shape)
    size = [max(1, round(length * scale)) for length in pixels.shape[::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if scale < 1 else pixels
