"""The picture of an explanation, and the `explain` of the public API."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Unpack

import cv2
import numpy as np
from PIL import Image

from triradius.errors import UsageError
from triradius.files import replacing
from triradius.model.model import Model, Options, load_model
from triradius.pipeline import Input, analyse_one
from triradius.reading.prints import Source
from triradius.reading.rasters import scaling
from triradius.render import explanation as data
from triradius.render import overlay_panel
from triradius.render.overlay import draw_marks, overlay
from triradius.render.overlay_encoding import SUFFIXES, encode, with_palette
from triradius.ridges.flow import RidgeFlow
from triradius.ridges.resampling import STANDARD_PPI

#: The longer side of the print in a picture, in pixels. Within these limits it is shown at 500 ppi.
_SMALLEST, _LARGEST = 480, 900
#: The grey that the darkest ink is lightened to, so that the marks stand out.
_DARKEST = 70


@dataclass(frozen=True, slots=True, eq=False)
class Explanation(data.Explanation):
    """A prediction with its grounds, which a notebook shows as a picture."""

    def picture(self) -> Image.Image:
        """The marked print beside its class, probabilities and numbers."""
        return with_palette(_compose(self)).convert("RGB")

    def overlay(self, scale: float = 1.0) -> Image.Image:
        """The marks alone, on a transparent image that covers `image.pixels` at `scale` times its size."""
        return overlay(self, scale)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture to a .png or .jpg file, which must not be the print's own."""
        path, source = Path(path), self.prediction.source
        if path.suffix.lower() not in SUFFIXES:
            raise UsageError(f"End the name {path} in .png or .jpg.")
        if source and path.resolve() == Path(source).resolve():
            raise UsageError(f"{path} is the print itself; give another name.")
        with replacing(path) as scratch:
            scratch.write_bytes(encode_picture(self, path.suffix))

    def _repr_png_(self) -> bytes:
        return encode_picture(self)


def explain(
    source: Source,
    model: Model | None = None,
    *,
    index: int | None = None,
    part: int | None = None,
    **options: Unpack[Options],
) -> Explanation:
    """Classify the print in a path, bytes, array or Pillow image, and show why.

    Give an `index`, from 0, where the source holds several images, and a `part` where one holds
    several fingers.
    """
    given = Input(source, indices=None if index is None else [index], part=part)
    found = data.explain(
        analyse_one(given, model or load_model(), "choose one with index= or part=", **options)
    )
    return Explanation(*(getattr(found, field.name) for field in fields(found)))


def encode_picture(explanation: data.Explanation, suffix: str = ".png") -> bytes:
    """The picture as the bytes of a file with one of `SUFFIXES`."""
    return encode(_compose(explanation), suffix)


def lightened(pixels: np.ndarray) -> np.ndarray:
    """Greys as RGB, with the paper white and the ink pale enough for marks to stand out."""
    return cv2.cvtColor(
        cv2.normalize(pixels, np.empty_like(pixels), _DARKEST, 255, cv2.NORM_MINMAX), cv2.COLOR_GRAY2RGB
    )


def beside_panel(canvas: np.ndarray, explanations: Sequence[data.Explanation]) -> np.ndarray:
    """A marked print or page, with the panel of its prints on its right."""
    spare = max(0, overlay_panel.least_height(len(explanations)) - len(canvas))
    width = overlay_panel.WIDTH
    whole = cv2.copyMakeBorder(
        canvas, spare // 2, spare - spare // 2, 0, width, cv2.BORDER_CONSTANT, value=(255,) * 3
    )
    whole[:, -width:] = overlay_panel.panel(explanations, len(whole))
    return whole


def _compose(explanation: data.Explanation) -> np.ndarray:
    if explanation.image is None:
        return overlay_panel.panel([explanation], overlay_panel.MIN_HEIGHT)
    natural = STANDARD_PPI / (explanation.prediction.ppi or STANDARD_PPI)
    pixels, corner = explanation.image.pixels, 0j
    if max(pixels.shape) * natural > _LARGEST and (flow := explanation.marks.flow) and flow.foreground.any():
        pixels, corner = _close_up(pixels, flow)
    scale = min(max(natural, _SMALLEST / max(pixels.shape)), _LARGEST / max(pixels.shape))
    height, width = (max(1, round(side * scale)) for side in pixels.shape)
    shown = cv2.resize(
        pixels, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    # A refused print keeps its own greys, which may be the reason.
    canvas = lightened(shown) if explanation.prediction.label else cv2.cvtColor(shown, cv2.COLOR_GRAY2RGB)
    to_canvas = scaling(scale, scale)
    to_canvas[:2, 2] -= scale * corner.real, scale * corner.imag
    draw_marks(canvas, explanation.marks, to_canvas)
    return beside_panel(canvas, [explanation])


def _close_up(pixels: np.ndarray, flow: RidgeFlow) -> tuple[np.ndarray, complex]:
    """The part of a large scan that holds the print, and that part's top left corner."""
    x, y, width, height = cv2.boundingRect(flow.foreground.astype(np.uint8))
    cells = x - 3, y - 3, x + width + 3, y + height + 3
    left, top, right, bottom = (max(0, round(cell * flow.field.step)) for cell in cells)
    return pixels[top:bottom, left:right], complex(left, top)
