"""Drawing the marks of an explanation: flow, cores, deltas and count lines.

Shape alone tells them apart, and a white edge lifts each from dark ink. Places are complex, x + iy.
"""

from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from triradius.errors import UsageError
from triradius.model.marks import Marks
from triradius.render.explanation import Explanation
from triradius.ridges.flow import RidgeFlow, smooth

Colour = tuple[int, int, int, int]

WHITE, INK = (255, 255, 255, 255), (26, 26, 26, 255)
# From Okabe and Ito's palette, which stays distinct without colour vision.
BLUE, VERMILION, YELLOW = (0, 114, 178, 255), (213, 94, 0, 255), (240, 228, 66, 255)

_FRACTION_BITS = 4
#: Canvas pixels between dashes of flow, and the least clarity that earns one.
_DASH_PITCH, _CLEAR = 22, 0.15
_CORE_RADIUS, _DELTA_RADIUS = 11, 15


def overlay(explanation: Explanation, scale: float = 1.0) -> Image.Image:
    """The marks alone on a transparent image, which covers the print's frame at `scale` times its size.

    The frame is that of `explanation.image.pixels`. Marks keep their size in pixels at any scale.
    """
    if explanation.image is None:
        raise UsageError(f"There is no image to mark. {explanation.prediction.message}")
    height, width = (max(1, round(side * scale)) for side in explanation.image.pixels.shape)
    canvas = np.zeros((height, width, 4), np.uint8)
    draw_marks(canvas, explanation.marks, scale)
    # Blending onto nothing leaves colours multiplied by their alpha.
    return Image.frombytes("RGBa", (width, height), canvas.tobytes()).convert("RGBA")


def draw_marks(canvas: np.ndarray, marks: Marks, scale: float, corner: complex = 0) -> None:
    """Draw onto an RGB or RGBA array that shows the print at `scale` times its size, from `corner` on."""

    def place(x: float, y: float) -> complex:
        return (complex(x + 0.5, y + 0.5) - corner) * scale - (0.5 + 0.5j)

    if marks.flow:
        busy = [place(point.x, point.y) for point in marks.cores + marks.deltas]
        busy += [place(*crossing) for line in marks.counts for crossing in line.crossings]
        draw_dashes(canvas, *_dashes(marks.flow, scale, corner, np.array(busy)))
    for delta in marks.deltas:
        draw_delta(canvas, place(delta.x, delta.y), delta.angle)
    for core in marks.cores:
        draw_core(canvas, place(core.x, core.y), core.angle)
    for line in marks.counts:
        start, end = place(*line.delta), place(*line.core)
        draw_count(canvas, start, end, [place(*crossing) for crossing in line.crossings])
        upper_side = np.exp(1j * np.angle(end - start)) * (1j if end.real < start.real else -1j)
        _badge(canvas, (start + end) / 2 + 26 * upper_side, str(line.count))


def draw_dashes(canvas: np.ndarray, places: np.ndarray, angles: np.ndarray) -> None:
    """A short line along the ridges at each place."""
    paths = places[:, None] + np.exp(1j * angles)[:, None] * [-6, 6]
    _stroke(canvas, paths, BLUE, 2)


def draw_core(canvas: np.ndarray, place: complex, angle: float) -> None:
    """A circle, with a tail the way that the loop opens."""
    circle = np.exp(1j * (angle + np.linspace(0, 2 * np.pi, 25)))
    _edged(canvas, place + _CORE_RADIUS * np.append(circle, 2 * circle[0]), VERMILION, 2)


def draw_delta(canvas: np.ndarray, place: complex, angle: float) -> None:
    """A triangle, with a corner on each arm."""
    _edged(canvas, place + _DELTA_RADIUS * np.exp(1j * (angle + np.arange(4) * 2 * np.pi / 3)), VERMILION, 2)


def draw_count(canvas: np.ndarray, start: complex, end: complex, crossings: list[complex]) -> None:
    """A line, with a dot on each ridge that was counted."""
    _edged(canvas, np.array([start, end]), INK, 1)
    dots = np.repeat(np.array(crossings, complex)[:, None], 2, axis=1)
    _stroke(canvas, dots, INK, 6)
    _stroke(canvas, dots, YELLOW, 4)


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The font that comes with Pillow, so that pictures are the same everywhere."""
    return ImageFont.load_default(size)


def _dashes(
    flow: RidgeFlow, scale: float, corner: complex, busy: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The places and angles of a grid of dashes over the clear ridges, away from the `busy` places."""
    cell = flow.field.step * scale
    stride = max(1, round(_DASH_PITCH / cell))
    grid = np.s_[stride // 2 :: stride, stride // 2 :: stride]
    # The filters that find ridges reach a cell past the last of them.
    inked = cv2.erode((flow.foreground & flow.ridged).astype(np.uint8), np.ones((3, 3), np.uint8))
    directions = (smooth(flow.fine, 0.8) * inked)[grid]
    columns, rows = (axis[grid] for axis in np.meshgrid(*map(np.arange, flow.fine.shape[::-1])))
    places = (columns + 0.5 + 1j * (rows + 0.5)) * cell - corner * scale - (0.5 + 0.5j)
    keep = (np.abs(directions) > _CLEAR) & (np.abs(places[..., None] - busy) > 16).all(-1)
    return places[keep], np.angle(directions[keep]) / 2


def _badge(canvas: np.ndarray, place: complex, text: str) -> None:
    """A number in a box, kept within the canvas."""
    badge = Image.new("RGBA", (30, 24), YELLOW)
    draw = ImageDraw.Draw(badge)
    draw.rectangle((0, 0, badge.width - 1, badge.height - 1), outline=INK)
    draw.text((badge.width / 2, badge.height / 2), text, INK, font(18), "mm")
    left = max(0, min(round(place.real - badge.width / 2), canvas.shape[1] - badge.width))
    top = max(0, min(round(place.imag - badge.height / 2), canvas.shape[0] - badge.height))
    under = canvas[top : top + badge.height, left : left + badge.width]
    under[:] = np.asarray(badge)[: under.shape[0], : under.shape[1], : under.shape[2]]


def _edged(canvas: np.ndarray, path: np.ndarray, colour: Colour, width: int) -> None:
    _stroke(canvas, path[None], WHITE, width + 2)
    _stroke(canvas, path[None], colour, width)


def _stroke(canvas: np.ndarray, paths: np.ndarray, colour: Colour, width: int) -> None:
    points = np.rint(np.stack([paths.real, paths.imag], -1) * 2**_FRACTION_BITS).astype(np.int32)
    cv2.polylines(canvas, list(points), False, colour, width, cv2.LINE_AA, _FRACTION_BITS)
