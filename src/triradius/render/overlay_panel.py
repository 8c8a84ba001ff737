"""The panel beside a marked print or page: the answer, the probabilities, the numbers and a key."""

import textwrap
from collections.abc import Sequence
from functools import cache
from pathlib import PurePath

import cv2
import numpy as np

from triradius.decision.prediction import Prediction
from triradius.fingers import NAMES, PLAIN_THUMBS
from triradius.patterns import WHORL
from triradius.render import overlay
from triradius.render.explanation import Explanation
from triradius.render.overlay import BLUE, INK, Colour, lettering

WIDTH, MIN_HEIGHT = 300, 512
_MARGIN, _LINE, _CHARACTERS = 20, 20, 35
_KEY_HEIGHT, _FOOT = 96, 30
#: The height that a finger takes in the list beside a page.
_ENTRY = 3 * _LINE + 8
_GREY, _PALE = (90, 90, 90, 255), (225, 225, 225, 255)
_TRACINGS = {"I": "inner", "M": "meeting", "O": "outer"}


def panel(explanations: Sequence[Explanation], height: int) -> np.ndarray:
    """RGB, `WIDTH` wide: all about one print, or a list of the fingers that were cut from a page."""
    canvas = np.full((height, WIDTH, 3), 255, np.uint8)
    if len(explanations) == 1:
        _describe(canvas, explanations[0])
    else:
        for number, explanation in enumerate(explanations):
            _list(canvas, 16 + number * _ENTRY, explanation)
    if any(explanation.marks.flow for explanation in explanations):
        canvas[-_KEY_HEIGHT - _FOOT : -_FOOT] = _key()
    _text(canvas, _MARGIN, height - 26, _origin(explanations), 13, _GREY)
    return canvas


def least_height(prints: int) -> int:
    """The height that the panel of this many prints needs."""
    return max(MIN_HEIGHT, 16 + prints * _ENTRY + _KEY_HEIGHT + _FOOT)


def title(prediction: Prediction) -> str:
    """The class, or that there is none."""
    return {"refused": "Refused", "error": "Unreadable"}.get(prediction.status) or _name(prediction.label)


def _describe(canvas: np.ndarray, explanation: Explanation) -> None:
    prediction = explanation.prediction
    _text(canvas, _MARGIN, 12, title(prediction), 30)
    top = _paragraphs(canvas, 52, [_verdict(prediction)]) + 8
    for name, probability in (prediction.probabilities or {}).items():
        _bar(canvas, top, name, probability, name in prediction.candidates)
        top += 23
    _paragraphs(canvas, top + 8, _facts(explanation))


def _list(canvas: np.ndarray, top: int, explanation: Explanation) -> None:
    prediction, marks = explanation.prediction, explanation.marks
    position = prediction.finger or 0
    finger = NAMES.get(PLAIN_THUMBS.get(position, position), "finger unknown")
    answer = [title(prediction) + ("?" if prediction.status == "uncertain" else "")]
    answer.append(
        _share(prediction.confidence) if prediction.confidence else _name(prediction.reason).lower()
    )
    details = [_name(marks.subtype).lower() if marks.subtype else "", _TRACINGS.get(marks.tracing or "", "")]
    details.append(f"count {marks.ridge_count}" if marks.ridge_count else "")
    details.append("the marks disagree" if marks.agree is False else "")
    _text(canvas, _MARGIN, top, f"Part {prediction.part}: {finger}", 15, _GREY)
    _text(canvas, _MARGIN, top + _LINE, ", ".join(answer), 15)
    _text(canvas, _MARGIN, top + 2 * _LINE, ", ".join(filter(None, details)), 15)


def _name(label: str | None) -> str:
    return str(label).replace("_", " ").capitalize()


def _verdict(prediction: Prediction) -> str:
    if prediction.status == "uncertain":
        return f"Uncertain: could be {' or '.join(_name(c).lower() for c in prediction.candidates[1:])}."
    return prediction.message or "The only candidate."


def _facts(explanation: Explanation) -> list[str]:
    marks, whorl, facts = explanation.marks, explanation.prediction.label == WHORL, []
    if marks.agree is False:
        suggested = f" They suggest: {_name(marks.suggested).lower()}." if marks.suggested else ""
        facts.append(f"The cores and deltas do not fit this class.{suggested}")
    elif marks.agree:
        unknown = "a side is unclear" if whorl and marks.counts else "unclear or out of view"
        facts.append(f"Ridge count: {unknown if marks.ridge_count is None else marks.ridge_count}")
    if whorl and marks.agree:
        subtypes = [_name(name).lower() for name in (marks.subtype, *marks.other_subtypes) if name]
        tracings = [_TRACINGS[name] for name in (marks.tracing, *marks.other_tracings) if name]
        facts.append(f"Subtype: {', or '.join(subtypes) or 'unclear or out of view'}")
        facts.append(f"Tracing: {', or '.join(tracings) or 'unclear or out of view'}")
    if explanation.ridge_spacing:
        in_mm = f", {explanation.ridge_spacing_mm:.2f} mm" if explanation.ridge_spacing_mm else ""
        facts.append(f"Ridge spacing: {explanation.ridge_spacing:.1f} px{in_mm}")
    if explanation.prediction.mirrored:
        facts.append("Classed as its mirror image.")
    return facts


def _origin(explanations: Sequence[Explanation]) -> str:
    prediction = explanations[0].prediction
    parts = [PurePath(prediction.source).name] if prediction.source else []
    if prediction.finger and len(explanations) == 1:
        parts.append(f"finger {prediction.finger}")
    elif prediction.index:
        parts.append(f"index {prediction.index}")
    if prediction.ppi:
        parts.append(f"{prediction.ppi} ppi")
    text = "".join(c if c.isprintable() else "?" for c in ", ".join(parts))
    return text if len(text) <= 40 else f"...{text[-37:]}"


def _text(canvas: np.ndarray, left: int, top: int, text: str, size: int, colour: Colour = INK) -> None:
    """Write a line in a grey `colour` where the canvas is white."""
    cover = lettering(text, size)[: max(0, len(canvas) - top), : WIDTH - left]
    if cover.size:
        grey = cv2.convertScaleAbs(cover, alpha=colour[0] / 255 - 1, beta=255)
        canvas[top : top + len(cover), left : left + cover.shape[1]] = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def _paragraphs(canvas: np.ndarray, top: int, paragraphs: list[str]) -> int:
    """Write wrapped text, and return where it ends."""
    for paragraph in paragraphs:
        for line in textwrap.wrap(paragraph, _CHARACTERS):
            _text(canvas, _MARGIN, top, line, 15)
            top += _LINE
    return top


def _share(probability: float) -> str:
    """A calibrated model is never certain, so rounding must not say that it is."""
    return ">99.9%" if probability > 0.999 else "<0.1%" if probability < 0.001 else f"{probability:.1%}"


def _bar(canvas: np.ndarray, top: int, name: str, probability: float, candidate: bool) -> None:
    left, length = 112, 116
    colour, share = INK if candidate else _GREY, _share(probability)
    _text(canvas, _MARGIN, top, _name(name), 15, colour)
    bar = canvas[top + 3 : top + 17, left : left + length]
    bar[:] = _PALE[0]
    bar[:, : round(length * probability)] = (BLUE if candidate else _GREY)[:3]
    _text(canvas, WIDTH - _MARGIN + 4 - lettering(share, 15).shape[1], top, share, 15, colour)


@cache
def _key() -> np.ndarray:
    canvas = np.full((_KEY_HEIGHT, WIDTH, 3), 255, np.uint8)
    overlay.draw_core(canvas, 35 + 14j, np.pi / 4)
    overlay.draw_delta(canvas, 35 + 52j, -np.pi / 2)
    overlay.draw_trace(canvas, np.array([22 + 76j, 28 + 80j, 35 + 82j, 48 + 78j]))
    overlay.draw_dashes(canvas, np.array([136 + 16j, 156 + 16j]), np.array([-0.4, 0.4]))
    overlay.draw_count(canvas, 128 + 48j, 164 + 48j, [136 + 48j, 146 + 48j, 156 + 48j])
    overlay.draw_delta_line(canvas, 128 + 80j, 164 + 80j)
    for left, names in (
        (62, ("Core", "Delta", "Trace")),
        (174, ("Ridge flow", "Counted ridges", "Delta to delta")),
    ):
        for row, name in enumerate(names):
            _text(canvas, left, 7 + 32 * row, name, 15)
    return canvas
