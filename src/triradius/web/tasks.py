"""What the server's worker processes do. Each task takes the model last, and nothing here needs FastAPI."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from triradius.batch.classification import predict_safely
from triradius.batch.worker import Crashed
from triradius.decision.prediction import Prediction
from triradius.model import explanation
from triradius.model.model import Look, Model, Options
from triradius.reading import amputated_fingers, read_print, read_prints
from triradius.reading.prints import Print, Source, Unreadable
from triradius.render.overlay import overlay
from triradius.render.overlay_picture import encode_picture

View = Literal["thumbnail", "plain", "overlay"]

#: The longer side of each view, in pixels, at most. A 1000 ppi rolled print has 1,600.
_SIDES = {"thumbnail": 256, "plain": 4096}
#: The overlay's longer side: about the size at which it is shown, so that its lines come out crisp.
_OVERLAY_SIDE = 900


def perform(model: Model, tasks: list[Callable[[Model], Any]]) -> list[Any]:
    return [task(model) for task in tasks]


def failure(cause: Crashed, options: Options, model: Model) -> Prediction:
    """The row for a file that its worker did not survive."""
    return model.predict(Unreadable(cause.reason, cause.message), Look(), model.decider(**options))


def classify(source: Source, options: Options, model: Model) -> list[tuple[Prediction, int | None]]:
    """The row and the impression type of each print in a file."""
    decider = model.decider(**options)
    return [
        (predict_safely(model, [image], decider)[0], image.impression if isinstance(image, Print) else None)
        for image in read_prints(source, **_reading(options))
    ]


def explain(source: Source, options: Options, model: Model) -> list[dict[str, Any]]:
    """The row of each print in a file, with its cores, deltas and ridge counts."""
    images = read_prints(source, **_reading(options))
    return [explanation.explain(image, model, **options).to_dict() for image in images]


def draw(source: Source, index: int, options: Options, model: Model) -> bytes | Unreadable:
    """The PNG that `triradius explain` writes for one print."""
    image = read_print(source, index, **_reading(options))
    if isinstance(image, Unreadable):
        return image
    return encode_picture(explanation.explain(image, model, **options))


class Examined(NamedTuple):
    """What a file was when it was read, and what `classify` made of it."""

    sha256: str
    stamp: str
    answers: list[tuple[Prediction, int | None]]


def examine(path: Path, options: Options, model: Model) -> Examined:
    # The stamp comes first: a file that changes under us then looks changed to the next scan.
    return Examined(stamp=stamp_of(path), sha256=digest_of(path), answers=classify(path, options, model))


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


def picture(path: Path, index: int, view: View, options: Options, model: Model) -> bytes | Unreadable:
    """A JPEG for a thumbnail, else a PNG. The overlay is transparent, and covers the plain view exactly."""
    image = read_print(path, index, **_reading(options))
    if isinstance(image, Unreadable):
        return image
    if view == "overlay":
        marks = overlay(explanation.explain(image, model, **options), _OVERLAY_SIDE / max(image.pixels.shape))
        pixels = cv2.cvtColor(np.asarray(marks), cv2.COLOR_RGBA2BGRA)
    else:
        pixels = _shrunk(image.pixels, _SIDES[view])
    return cv2.imencode(".jpg" if view == "thumbnail" else ".png", pixels)[1].tobytes()


def amputations(path: Path, _: Model) -> frozenset[int]:
    return amputated_fingers(path)


def _shrunk(pixels: np.ndarray, side: int) -> np.ndarray:
    scale = side / max(pixels.shape)
    size = [max(1, round(length * scale)) for length in pixels.shape[::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if scale < 1 else pixels


def _reading(options: Options) -> dict[str, Any]:
    return {"ppi": options.get("ppi"), "mirrored": options.get("mirrored", False)}
