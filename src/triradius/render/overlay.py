"""Drawing the marks of an explanation: flow, cores, deltas, count lines and the traced ridge.

Shape alone tells them apart, and a white edge lifts each from dark ink. Places are complex, x + iy.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from triradius.errors import UsageError
from triradius.marks import Marks, SingularPoint
from triradius.marks.export import flow_dashes
from triradius.reading.rasters import scaling
from triradius.render.explanation import Explanation

Colour = tuple[int, int, int, int]

WHITE, INK = (255, 255, 255, 255), (26, 26, 26, 255)
# From Okabe and Ito's palette, which stays distinct without colour vision.
BLUE, VERMILION, YELLOW, GREEN = (
    (0, 114, 178, 255),
    (213, 94, 0, 255),
    (240, 228, 66, 255),
    (0, 158, 115, 255),
)

_FRACTION_BITS = 4
#: Canvas pixels between dashes of flow.
_DASH_PITCH = 22
_CORE_RADIUS, _DELTA_RADIUS = 11, 15


def overlay(explanation: Explanation, scale: float = 1.0) -> Image.Image:
    """The marks alone on a transparent image, which covers the print's frame at `scale` times its size.

    The frame is that of `explanation.image.pixels`. Marks keep their size in pixels at any scale.
    """
    if explanation.image is None:
        raise UsageError(f"There is no image to mark. {explanation.prediction.message}")
    height, width = (max(1, round(side * scale)) for side in explanation.image.shape)
    canvas = np.zeros((height, width, 4), np.uint8)
    draw_marks(canvas, explanation.marks, scaling(scale, scale))
    # Blending onto nothing leaves colours multiplied by their alpha.
    return Image.frombytes("RGBa", (width, height), canvas.tobytes()).convert("RGBA")


def draw_marks(canvas: np.ndarray, marks: Marks, to_canvas: np.ndarray) -> None:
    """Draw onto an RGB or RGBA array. `to_canvas` is the 3×3 map from the print's pixels to its own."""
    across, down, origin = to_canvas[0] + 1j * to_canvas[1]

    def placed(points: ArrayLike) -> np.ndarray:
        return np.reshape(points, (-1, 2)) @ (across, down) + origin

    def turned(angles: ArrayLike) -> np.ndarray:
        return np.angle(np.cos(angles) * across + np.sin(angles) * down)

    def posed(point: SingularPoint) -> tuple[complex, float]:
        return placed((point.x, point.y))[0], float(turned(point.angle))

    trace = marks.trace
    if marks.flow:
        busy = [(point.x, point.y) for point in marks.cores + marks.deltas]
        busy += [crossing for line in marks.counts for crossing in line.crossings]
        busy += [*trace.path[::3], *trace.crossings] if trace else []
        places, angles = flow_dashes(
            marks.flow, max(1, round(_DASH_PITCH / abs(across) / marks.flow.field.step))
        )
        places = placed(np.stack([places.real, places.imag], 1))
        free = (np.abs(places.astype(np.complex64)[:, None] - placed(busy).astype(np.complex64)) > 16).all(1)
        draw_dashes(canvas, places[free], turned(angles[free]))
    if marks.subtype and len(marks.deltas) > 1:
        draw_delta_line(canvas, posed(marks.deltas[0])[0], posed(marks.deltas[-1])[0])
    if trace:
        draw_trace(canvas, placed(trace.path))
        _dots(canvas, placed(trace.crossings), GREEN, WHITE)
    for delta in marks.deltas:
        draw_delta(canvas, *posed(delta))
    for core in marks.cores:
        draw_core(canvas, *posed(core))
    for line in marks.counts:
        start, end = placed([line.delta, line.core])
        draw_count(canvas, start, end, placed(line.crossings))
        upper_side = np.exp(1j * np.angle(end - start)) * (1j if end.real < start.real else -1j)
        draw_badge(canvas, (start + end) / 2 + 26 * upper_side, str(line.count), YELLOW)


def draw_dashes(canvas: np.ndarray, places: np.ndarray, angles: np.ndarray) -> None:
    """A short line along the ridges at each place."""
    # Two thin lines side by side are drawn in a fraction of the time of a thick one.
    outline = [-7 - 0.5j, 7 - 0.5j, 7 + 0.5j, -7 + 0.5j]
    _stroke(canvas, places[:, None] + np.exp(1j * angles)[:, None] * outline, BLUE, 1)


def draw_core(canvas: np.ndarray, place: complex, angle: float) -> None:
    """A circle, with a tail the way that the loop opens."""
    circle = np.exp(1j * (angle + np.linspace(0, 2 * np.pi, 19)))
    draw_path(canvas, place + _CORE_RADIUS * np.append(circle, 2 * circle[0]), VERMILION, 2)


def draw_delta(canvas: np.ndarray, place: complex, angle: float) -> None:
    """A triangle, with a corner on each arm."""
    draw_path(
        canvas, place + _DELTA_RADIUS * np.exp(1j * (angle + np.arange(4) * 2 * np.pi / 3)), VERMILION, 2
    )


def draw_count(
    canvas: np.ndarray, start: complex, end: complex, crossings: Sequence[complex] | np.ndarray
) -> None:
    """A line, with a dot on each ridge that was counted."""
    draw_path(canvas, np.array([start, end]), INK, 1)
    _dots(canvas, np.asarray(crossings), YELLOW, INK)


def draw_trace(canvas: np.ndarray, path: np.ndarray) -> None:
    """A thick line along the traced ridge."""
    draw_path(canvas, np.append(path[:-1:2], path[-1]), GREEN, 2)


def draw_delta_line(canvas: np.ndarray, start: complex, end: complex) -> None:
    """A broken line between a whorl's deltas, which tells a plain one from a central pocket."""
    pieces = np.linspace(start, end, 2 * max(2, round(abs(end - start) / 16))).reshape(-1, 2)
    _stroke(canvas, pieces, WHITE, 3)
    _stroke(canvas, pieces, VERMILION, 1)


def draw_path(canvas: np.ndarray, path: np.ndarray, colour: Colour, width: int) -> None:
    """A line through places, with a white edge."""
    _stroke(canvas, path[None], WHITE, width + 2)
    _stroke(canvas, path[None], colour, width)


def draw_badge(canvas: np.ndarray, place: complex, text: str, colour: Colour) -> None:
    """Text in a box around `place`, kept within the canvas."""
    cover = np.pad(lettering(text, 18), ((1, 1), (6, 6)))
    cover[[0, -1]] = cover[:, [0, -1]] = 255
    left = max(0, min(round(place.real - cover.shape[1] / 2), canvas.shape[1] - cover.shape[1]))
    top = max(0, min(round(place.imag - cover.shape[0] / 2), canvas.shape[0] - cover.shape[0]))
    under = canvas[top : top + cover.shape[0], left : left + cover.shape[1]]
    blend = np.linspace(colour, INK, 256).astype(np.uint8)
    under[:] = blend[cover[: under.shape[0], : under.shape[1]], : under.shape[2]]


@lru_cache(maxsize=1024)
def lettering(text: str, size: int) -> np.ndarray:
    """How much of each pixel a line of text covers, from 0 to 255. It is shared, so do not write to it."""
    image = Image.new("L", (int(_font(size).getlength(text)) + 1, round(1.25 * size)))
    ImageDraw.Draw(image).text((0, 0), text, 255, _font(size))
    return np.asarray(image)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The font that comes with Pillow, so that pictures are the same everywhere."""
    return ImageFont.load_default(size)


def _dots(canvas: np.ndarray, places: np.ndarray, colour: Colour, edge: Colour) -> None:
    dots = np.repeat(places[:, None], 2, axis=1)
    _stroke(canvas, dots, edge, 6)
    _stroke(canvas, dots, colour, 4)


def _stroke(canvas: np.ndarray, paths: np.ndarray, colour: Colour, width: int) -> None:
    points = np.rint(np.stack([paths.real, paths.imag], -1) * 2**_FRACTION_BITS).astype(np.int32)
    cv2.polylines(canvas, list(points), False, colour, width, cv2.LINE_AA, _FRACTION_BITS)
