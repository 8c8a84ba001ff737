"""Marks in the pixels of the print's file, which may be a mirror image or a page of several prints."""

from dataclasses import replace
from math import degrees
from typing import Any

import cv2
import numpy as np

from triradius.marks.records import Marks, Point, SingularPoint
from triradius.reading.prints import Print
from triradius.ridges.flow import RidgeFlow, smooth

#: The least clarity that earns a dash of flow.
_CLEAR = 0.15


def to_file(marks: Marks, image: Print) -> Marks:
    """The marks with every place and angle as in the file, and without the flow."""

    def moved(*points: Point) -> tuple[Point, ...]:
        return tuple((x, y) for x, y in image.to_file(np.reshape(points, (-1, 2))).tolist())

    def turned(point: SingularPoint) -> SingularPoint:
        return SingularPoint(*moved((point.x, point.y))[0], image.angle_to_file(point.angle), point.strength)

    counts = []
    for line in marks.counts:
        delta, core, *crossings = moved(line.delta, line.core, *line.crossings)
        counts.append(replace(line, delta=delta, core=core, crossings=tuple(crossings)))
    if trace := marks.trace:
        delta, *crossings = moved(trace.delta, *trace.crossings)
        trace = replace(trace, path=moved(*trace.path), delta=delta, crossings=tuple(crossings))
    cores, deltas = (tuple(map(turned, points)) for points in (marks.cores, marks.deltas))
    return replace(marks, flow=None, cores=cores, deltas=deltas, counts=tuple(counts), trace=trace)


def to_dict(marks: Marks) -> dict[str, Any]:
    """The marks' fields of a row, as JSON data: to a tenth of a pixel, and with angles in degrees."""
    return {
        "cores": [_point(core) for core in marks.cores],
        "deltas": [_point(delta) for delta in marks.deltas],
        "counts": [
            {
                "side": line.side,
                "delta": _rounded(line.delta),
                "core": _rounded(line.core),
                "count": line.count,
            }
            for line in marks.counts
        ],
        "ridge_count": marks.ridge_count,
        "subtype": marks.subtype,
        "other_subtypes": list(marks.other_subtypes),
        "tracing": marks.tracing,
        "other_tracings": list(marks.other_tracings),
        "marks_agree": marks.agree,
        "suggested_label": marks.suggested,
    }


def marks_in_file(marks: Marks, image: Print, flow: bool = False) -> dict[str, Any]:
    """All that it takes to draw the marks, as JSON data in the file's pixels.

    With `flow`, that includes dashes along the ridges, each as x, y and degrees.
    """
    moved = to_file(marks, image)
    data: dict[str, Any] = to_dict(moved) | {"trace": None}
    for entry, line in zip(data["counts"], moved.counts, strict=True):
        entry["crossings"] = _rounded(line.crossings)
    if trace := moved.trace:
        drawn = {name: _rounded(getattr(trace, name)) for name in ("path", "delta", "crossings")}
        data["trace"] = drawn | {"ridges": trace.ridges}
    if flow:
        places, angles = flow_dashes(marks.flow, 3) if marks.flow else (np.zeros(0), np.zeros(0))
        points = _rounded(image.to_file(np.stack([places.real, places.imag], 1)))
        turns = (round(degrees(image.angle_to_file(angle))) % 180 for angle in angles.tolist())
        data["flow"] = [[*point, turn] for point, turn in zip(points, turns, strict=True)]
    return data


def flow_dashes(flow: RidgeFlow, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """The places and angles of the clear ridges, every `stride` cells, in the print's pixels."""
    grid = np.s_[stride // 2 :: stride, stride // 2 :: stride]
    # The filters that find ridges reach a cell past the last of them.
    inked = cv2.erode((flow.foreground & flow.ridged).astype(np.uint8), np.ones((3, 3), np.uint8))
    directions = (smooth(flow.fine, 0.8) * inked)[grid]
    rows, columns = (axis[grid] for axis in flow.field.to_pixels(np.indices(flow.fine.shape)))
    clear = np.abs(directions) > _CLEAR
    return (columns + 1j * rows)[clear], np.angle(directions[clear]) / 2


def _point(point: SingularPoint) -> dict[str, float]:
    x, y = _rounded((point.x, point.y))
    return {"x": x, "y": y, "angle": round(degrees(point.angle)) % 360, "strength": round(point.strength, 2)}


def _rounded(values: Any) -> list[Any]:
    return list(np.round(values, 1).tolist())
