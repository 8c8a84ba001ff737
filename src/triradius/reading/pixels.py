"""Any array of pixels to 8-bit grey."""

from functools import partial

import cv2
import numpy as np

from triradius.reading.faults import Fault, check_size
from triradius.reading.rasters import Decoded, Raster

#: Ink whose grey varies less than this is of one colour.
_FLAT = 8
#: Deep data that would keep fewer grey levels than this is stretched instead.
_FEW_LEVELS = 32
#: Changes of colour along the rows, for each pixel of the rarer colour. Ridges give under 1; dots, up to 2.
_DITHERED = 1.15


def to_raster(array: np.ndarray) -> Raster:
    """An array of any kind that `to_grey` takes, keeping its colours if it has them."""
    grey = to_grey(array)
    coloured = array.shape[:2] == grey.shape and array.shape[2:] in ((3,), (4,))
    return Decoded(grey, partial(_to_bytes, array[:, :, :3]) if coloured else None)


def to_grey(array: np.ndarray) -> np.ndarray:
    """Grey, grey and alpha, RGB or RGBA of any numeric type, as contiguous uint8. Copies only if it must."""
    if array.ndim == 3 and 1 in (array.shape[0], array.shape[2]):
        array = array[:, :, 0] if array.shape[2] == 1 else array[0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (2, 3, 4))
    if not shaped or array.dtype.kind not in "buif":
        raise Fault(
            "not_an_image",
            f"An array of {array.dtype} with shape {array.shape} is not an image. "
            "Pass numbers as (rows, columns) or (rows, columns, channels).",
        )
    if not array.size:
        raise Fault("empty", "The array has no pixels. Pass an image.")
    check_size(array.shape[1], array.shape[0])
    if array.ndim == 2:
        return _to_bytes(array)
    if array.shape[2] == 2:
        grey = _to_bytes(array[:, :, 0])
    else:
        grey = cv2.cvtColor(_to_bytes(array[:, :, :3]), cv2.COLOR_RGB2GRAY)
    return grey if array.shape[2] == 3 else _on_paper(grey, _to_bytes(array[:, :, -1]))


def _on_paper(grey: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Lay a partly transparent image on white. Ink of one colour, even white, is drawn by its alpha alone."""
    if alpha.min() == alpha.max():
        return grey
    if cv2.meanStdDev(grey, mask=alpha)[1].item() < _FLAT:
        return ~alpha
    return cv2.bitwise_not(cv2.multiply(~grey, alpha, scale=1 / 255))


def _to_bytes(array: np.ndarray) -> np.ndarray:
    """Scale by the depth that the values use, which for 10- and 12-bit sensors is less than their type's."""
    if array.dtype == np.uint8:
        return np.ascontiguousarray(array)
    if array.dtype == bool:
        bits = np.where(array, np.uint8(255), np.uint8(0))
        return cv2.GaussianBlur(bits, (0, 0), 1) if _is_dithered(array) else bits
    with np.errstate(over="ignore"):
        values = np.array(array, dtype=np.float32, order="C")
    known = np.isfinite(values)
    if not known.all():
        values[~known] = values[known].max() if known.any() else 0
    black, top = float(values.min()), float(values.max())
    if black < 0:
        white = top
    else:
        black, white = 0, 1 if top <= 1 else 2 ** max(8, int(top).bit_length()) - 1
    low, high = map(float, np.percentile(values[::3, ::3], (0.5, 99.5)))
    eight_bit = white == 255 and array.dtype.kind != "f"
    if not eight_bit and 0 < (high - low) * 255 < _FEW_LEVELS * (white - black):
        black, white = low, high
    np.clip(values, black, white, out=values)
    values *= 255 / ((white - black) or 1)
    values -= black * 255 / ((white - black) or 1)
    return np.rint(values, out=values).astype(np.uint8)


def _is_dithered(bits: np.ndarray) -> bool:
    """Whether a black and white image shows its greys as scattered dots."""
    white = np.count_nonzero(bits)
    return bool(np.count_nonzero(bits[:, 1:] != bits[:, :-1]) > _DITHERED * min(white, bits.size - white))
