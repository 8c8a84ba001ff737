"""What the network that finds cores and deltas is shown of a print. Its weights depend on this result."""

import cv2
import numpy as np

from triradius.ridges.flow import RidgeFlow, even_contrast
from triradius.ridges.resampling import halve

CHANNELS = 16


def clues(working: np.ndarray, flow: RidgeFlow, quarters: int = 0) -> np.ndarray:
    """(`CHANNELS`, rows, columns) on the flow's cells, from the print at `WORKING_PPI`.

    The print is first turned anticlockwise by `quarters` of a circle. The channels are seven fields of
    directions, each as cos 2θ and sin 2θ; the contrast; and ones, which tell the image from its padding.
    """
    rows, columns = flow.fine.shape
    wave, contrast = even_contrast(working[: 4 * rows, : 4 * columns], 5)
    across, down = cv2.Scharr(wave, -1, 1, 0), cv2.Scharr(wave, -1, 0, 1)
    xx, yy, xy = (halve(product) for product in (across * across, down * down, across * down))
    # Half cells show the tight turns, such as a pocket of one ridge, that the flow smooths away.
    tight = np.rot90((yy - xx - 2j * xy) / (xx + yy + 150), quarters)
    fields = [np.rot90(flow.broad, quarters), np.rot90(flow.fine, quarters)]
    fields.append(np.rot90(flow.field.vectors[0] + 1j * flow.field.vectors[1], quarters))
    fields += [tight[row::2, column::2] for row in (0, 1) for column in (0, 1)]
    contrast = np.rot90(halve(halve(contrast)), quarters)
    contrast = contrast / (contrast + np.percentile(contrast, 90) + 1) * 2
    sign = (-1) ** quarters
    parts = [sign * part for field in fields for part in (field.real, field.imag)]
    return np.array([*parts, contrast, np.ones_like(contrast)], np.float32)


def mirrored(batch: np.ndarray) -> np.ndarray:
    """The clues (prints, `CHANNELS`, rows, columns) of the prints' mirror images."""
    order = [0, 1, 2, 3, 4, 5, 8, 9, 6, 7, 12, 13, 10, 11, 14, 15]
    signs = np.array([1, -1] * 7 + [1, 1], batch.dtype)
    return batch[:, order, :, ::-1] * signs[:, None, None]
