"""The panel beside a marked print: the answer, the probabilities, the numbers and a key."""

import textwrap
from functools import cache
from pathlib import PurePath

import numpy as np
from PIL import Image, ImageDraw

from triradius.decision.prediction import Prediction
from triradius.patterns import PATTERNS, SCHEMES, WHORL
from triradius.render.explanation import Explanation
from triradius.render.overlay import BLUE, INK, WHITE, draw_core, draw_count, draw_dashes, draw_delta, font

WIDTH, MIN_HEIGHT = 300, 480
_MARGIN, _LINE, _CHARACTERS = 20, 21, 35
_GREY, _PALE = (90, 90, 90, 255), (225, 225, 225, 255)


def panel(explanation: Explanation, height: int) -> Image.Image:
    """An RGB image, `WIDTH` wide."""
    prediction = explanation.prediction
    image = Image.new("RGB", (WIDTH, height), WHITE)
    draw = ImageDraw.Draw(image)
    title = {"refused": "Refused", "error": "Unreadable"}.get(prediction.status) or _name(prediction.label)
    draw.text((_MARGIN, 16), title, INK, font(30))
    top = _write(draw, 56, [_verdict(prediction)]) + 14
    for name, probability in (prediction.probabilities or {}).items():
        _bar(draw, top, name, probability, name in prediction.candidates)
        top += 26
    _write(draw, top + 10, _facts(explanation))
    if explanation.marks.flow:
        image.paste(_key(), (0, height - 108))
    draw.text((_MARGIN, height - 28), _origin(prediction), _GREY, font(13))
    return image


def _name(label: str | None) -> str:
    return str(label).replace("_", " ").capitalize()


def _verdict(prediction: Prediction) -> str:
    if prediction.status == "uncertain":
        return f"Uncertain: could be {' or '.join(_name(c).lower() for c in prediction.candidates[1:])}."
    return prediction.message or "The only candidate."


def _facts(explanation: Explanation) -> list[str]:
    facts = []
    label = explanation.prediction.label
    if label in PATTERNS + SCHEMES[3]:
        count = explanation.ridge_count
        unknown = "a side is unclear" if label == WHORL and explanation.counts else "unclear or out of view"
        facts.append(f"Ridge count: {unknown if count is None else count}")
    if explanation.ridge_spacing:
        in_mm = f", {explanation.ridge_spacing_mm:.2f} mm" if explanation.ridge_spacing_mm else ""
        facts.append(f"Ridge spacing: {explanation.ridge_spacing:.1f} px{in_mm}")
    if explanation.image and explanation.image.mirrored:
        facts.append("The file is mirrored; shown flipped.")
    return facts


def _origin(prediction: Prediction) -> str:
    parts = [PurePath(prediction.source).name] if prediction.source else []
    if prediction.finger:
        parts.append(f"finger {prediction.finger}")
    elif prediction.index:
        parts.append(f"index {prediction.index}")
    if prediction.ppi:
        parts.append(f"{prediction.ppi} ppi")
    text = "".join(c if c.isprintable() else "?" for c in ", ".join(parts))
    return text if len(text) <= 40 else f"...{text[-37:]}"


def _write(draw: ImageDraw.ImageDraw, top: int, paragraphs: list[str]) -> int:
    """Write wrapped text, and return where it ends."""
    for paragraph in paragraphs:
        for line in textwrap.wrap(paragraph, _CHARACTERS):
            draw.text((_MARGIN, top), line, INK, font(15))
            top += _LINE
    return top


def _bar(draw: ImageDraw.ImageDraw, top: int, name: str, probability: float, candidate: bool) -> None:
    left, length = 112, 116
    colour = INK if candidate else _GREY
    draw.text((_MARGIN, top), _name(name), colour, font(15))
    draw.rectangle((left, top + 3, left + length, top + 16), _PALE)
    if filled := round(length * probability):
        draw.rectangle((left, top + 3, left + filled, top + 16), BLUE if candidate else _GREY)
    # A calibrated model is never certain, so rounding must not say that it is.
    share = ">99.9%" if probability > 0.999 else "<0.1%" if probability < 0.001 else f"{probability:.1%}"
    draw.text((WIDTH - _MARGIN + 4, top), share, colour, font(15), "ra")


@cache
def _key() -> Image.Image:
    canvas = np.full((76, WIDTH, 3), 255, np.uint8)
    draw_core(canvas, 35 + 16j, np.pi / 4)
    draw_delta(canvas, 35 + 57j, -np.pi / 2)
    draw_dashes(canvas, np.array([136 + 18j, 156 + 18j]), np.array([-0.4, 0.4]))
    draw_count(canvas, 128 + 55j, 164 + 55j, [136 + 55j, 146 + 55j, 156 + 55j])
    image = Image.fromarray(canvas)
    for text, place in (
        ("Core", (62, 18)),
        ("Delta", (62, 55)),
        ("Ridge flow", (174, 18)),
        ("Counted ridges", (174, 55)),
    ):
        ImageDraw.Draw(image).text(place, text, INK, font(15), "lm")
    return image
