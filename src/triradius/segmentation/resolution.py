"""The resolution of a page. Measured over all of it, lines and text would pass for ridges."""

from math import log2

import cv2
import numpy as np

from triradius.reading.prints import Print
from triradius.reading.rasters import Raster
from triradius.ridges.resampling import STANDARD_PPI, WORKING_PPI
from triradius.ridges.scale import find_scale
from triradius.ridges.spacing import TYPICAL_SPACING, ridge_spacing
from triradius.segmentation.pads import peaks

#: Prints are sought in a thumbnail of this many pixels on its longer side, or up to twice as many.
_THUMBNAIL = 100
#: Ridges are measured in this many squares, of this side.
_SAMPLES, _SIDE = 6, 128
#: How far, as a ratio, people's ridges stray from the typical; and the lowest resolution that shows them.
_TOLERANCE, _LEAST_PPI = 1.38, 150


def page_resolution(image: Print) -> float:
    """Pixels per inch, by the tag where the ridges bear it out, and else by the ridges."""
    if image.ppi and image.ppi_given:
        return image.ppi
    if min(image.shape) < 2 * _SIDE:
        return find_scale(image.pixels, image.ppi).ppi
    places = _darkest(image)
    likely = [image.ppi] if image.ppi else []
    likely += [STANDARD_PPI, 2 * STANDARD_PPI]
    if likely[0] > 0.8 * STANDARD_PPI and isinstance(image.raster, Raster) and image.raster.halves_cheaply:
        # Where the halved image shows the ridges that are expected, the whole one need not be decoded.
        halved = _measured(_mosaic(image.halved(1), places / 2, _SIDE // 2), likely[0] / 2)
        if halved and (agreeing := [ppi for ppi in likely if _agree(2 * halved, ppi)]):
            return agreeing[0]
    # Fine ridges are sought first: once halved, they can pass for coarser ones.
    mosaic = _mosaic(image.pixels, places, _SIDE)
    measured = _measured(mosaic, WORKING_PPI)
    if measured is None or measured > 1.1 * WORKING_PPI:
        measured = _measured(mosaic, likely[0]) or likely[0]
    return next((ppi for ppi in likely if _agree(measured, ppi)), max(measured, _LEAST_PPI))


def _measured(pixels: np.ndarray, expected: float) -> float | None:
    """The resolution at which the ridges in an image would be an adult's."""
    spacing = ridge_spacing(pixels, TYPICAL_SPACING * expected / STANDARD_PPI)
    return spacing and STANDARD_PPI * spacing / TYPICAL_SPACING


def _agree(measured: float, ppi: float) -> bool:
    return 1 / _TOLERANCE < measured / ppi < _TOLERANCE


def _darkest(image: Print) -> np.ndarray:
    """Points in the broad marks that stand out most from the ground, be they dark or light."""
    level = max(0, int(log2(max(image.shape) / _THUMBNAIL)))
    small = image.halved(level)
    marks = cv2.absdiff(small, cv2.medianBlur(small, 41))
    broad = cv2.blur(cv2.erode(marks, np.ones((4, 4), np.uint8)).astype(np.float32), (5, 5))
    places = peaks(broad, -1, 5)[:_SAMPLES]
    return (np.resize(places, _SAMPLES) + 0.5 + 0.5j) * 2**level


def _mosaic(pixels: np.ndarray, places: np.ndarray, side: int) -> np.ndarray:
    corners = np.stack([places.imag, places.real], 1).astype(int) - side // 2
    squares = [
        pixels[top : top + side, left : left + side]
        for top, left in np.clip(corners, 0, np.subtract(pixels.shape, side))
    ]
    return np.block([squares[: _SAMPLES // 2], squares[_SAMPLES // 2 :]])
