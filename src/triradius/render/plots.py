"""Plots in one style, as figures inside a page. Needs Matplotlib, from the [train] extra."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from triradius.errors import needs_extra
from triradius.render.page import Html, element, image

with needs_extra("train"):
    from matplotlib import rc_context
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

#: Okabe and Ito's colours, which readers with any colour vision can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#8a96a3"
_INK = "#1c2733"


def new_axes(x: str, y: str, *, percent: str = "", size: tuple[float, float] = (5.0, 3.4)) -> Axes:
    """Labelled axes on a figure of their own; `percent` names those that show shares, as in "xy"."""
    axes = Figure(figsize=size, layout="constrained").add_subplot()
    axes.set(xlabel=x, ylabel=y)
    axes.set_prop_cycle(color=COLOURS)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.tick_params(color=GREY, labelsize=9)
    axes.grid(color="#e9edf1")
    axes.set_axisbelow(True)
    for name in percent:
        getattr(axes, f"{name}axis").set_major_formatter(PercentFormatter(1))
    return axes


def embed(axes: Axes, caption: str, *, legend_above: bool = False) -> Html:
    """The figure that `axes` is on, with a legend if its lines have labels, and a caption."""
    if axes.get_legend_handles_labels()[0]:
        above: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "ncols": 2, "borderpad": 0}
        axes.legend(edgecolor="none", fontsize=9, **(above if legend_above else {}))
    buffer = io.BytesIO()
    with rc_context({"svg.hashsalt": "triradius"}):  # The same plot gives the same bytes.
        axes.figure.figure.savefig(buffer, format="svg", metadata={"Date": None})
    return element(
        "figure", image(buffer.getvalue(), "image/svg+xml", caption), element("figcaption", caption)
    )


def count_matrix(counts: np.ndarray, rows: Sequence[str], columns: Sequence[str], x: str, y: str) -> Axes:
    """A table of counts, such as a confusion matrix, with each cell shaded by its share of its row."""
    axes = new_axes(x, y, size=(5.0, 1.5 + 0.46 * len(rows)))
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    axes.pcolormesh(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1.15, edgecolors="white", linewidth=1.5)
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.45 else _INK if count else GREY
        axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
    axes.set_xticks(np.arange(len(columns)) + 0.5, [name.replace(" ", "\n") for name in columns])
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.invert_yaxis()
    axes.grid(visible=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return axes
