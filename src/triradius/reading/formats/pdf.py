"""PDF: one record a page, drawn at the resolution of the scans on it. Its text is neither read nor drawn."""

import ctypes
import threading
import weakref
import zlib
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from triradius.reading.faults import MAX_PIXELS, Fault, check_pages, check_size
from triradius.reading.pixels import to_raster
from triradius.reading.records import Picture, Record
from triradius.reading.resolution import tagged

_POINTS_PER_INCH = 72
#: A page without scans is drawn at the first. One with several is drawn at their resolution up to the last,
#: and if it is then too large, at no less than the second.
_DRAWING_PPI, _LEAST_PPI, _MOST_PPI = 250, 500, 1200
#: An image with less than this share of the largest's area is a logo or a stamp, and sets no resolution.
_MINOR = 1 / 16
_LOCKED = "The PDF is encrypted. Open it with its password, and save a copy without one."
_TAIL = 2048
#: PDFium rounds an image's edges outwards, so a lone scan is drawn this part of a pixel inside its bitmap.
_INSET = 0.1
#: PDFium must never be entered by two threads at once.
_lock = threading.RLock()


def records(data: bytes) -> Iterator[Record]:
    # PDFium would mend a file that is cut off, and draw as much of a scan as there is.
    if b"%%EOF" not in data.rstrip(b"\0")[-_TAIL:]:
        raise Fault("cut_off")
    document = _Document(data)
    check_pages(document.pages)
    if not document.pages:
        raise Fault("damaged")
    return (Record(partial(document.draw, number)) for number in range(document.pages))


class _Document:
    """An open file, which is closed when the last of its records has gone."""

    def __init__(self, data: bytes) -> None:
        with _lock:
            try:
                self._pdf = pdfium.PdfDocument(data)
            except pdfium.PdfiumError as error:
                if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                    raise Fault("unreadable", _LOCKED) from error
                raise
            self.pages = len(self._pdf)
        weakref.finalize(self, _close, self._pdf)

    def draw(self, number: int) -> Picture:
        with _lock, closing(self._pdf[number]) as page:
            scans = []
            for item in page.get_objects():
                if item.type == raw.FPDF_PAGEOBJ_TEXT:
                    raw.FPDFPageObj_SetIsActive(item, False)
                elif item.type == raw.FPDF_PAGEOBJ_IMAGE and (scan := _scan(item)):
                    scans.append(scan)
            if len(scans) == 1:
                _crop(page, scans[0].bounds)
            ppi = _resolution(scans, *page.get_size())
            width, height = (max(1, round(side * ppi / _POINTS_PER_INCH)) for side in page.get_size())
            check_size(width, height)
            for scan in scans:
                _check(scan.image)
            coloured = any(scan.image.get_metadata().bits_per_pixel > 8 for scan in scans)
            pixels = _render(page, width, height, coloured, _INSET if len(scans) == 1 else 0)
        return Picture(to_raster(pixels), tagged(ppi, ppi))


def _close(pdf: pdfium.PdfDocument) -> None:
    with _lock:
        pdf.close()


class _Scan(NamedTuple):
    """An image on a page, with its left, bottom, right and top, and its area, in points."""

    image: pdfium.PdfImage
    bounds: tuple[float, float, float, float]
    area: float
    ppi: float


def _scan(image: pdfium.PdfImage) -> _Scan | None:
    width, height = image.get_px_size()
    check_size(width, height)
    matrix, holder = image.get_matrix(), image.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    across, down = hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d)
    if not across * down:
        return None
    ppi = _POINTS_PER_INCH * max(width / across, height / down)
    return _Scan(image, matrix.on_rect(0, 0, 1, 1), across * down, ppi)


def _crop(page: pdfium.PdfPage, bounds: tuple[float, float, float, float]) -> None:
    """Leave out the paper around a page's only image."""
    both = np.array([bounds, page.get_bbox()])
    low, high = both[:, :2].max(0), both[:, 2:].min(0)
    if (low < high).all():
        page.set_cropbox(*low.tolist(), *high.tolist())


def _resolution(scans: list[_Scan], width: float, height: float) -> float:
    if len(scans) < 2:
        return scans[0].ppi if scans else _DRAWING_PPI
    largest = max(scan.area for scan in scans)
    finest = max(scan.ppi for scan in scans if scan.area >= _MINOR * largest)
    fitting = int(_POINTS_PER_INCH * sqrt(MAX_PIXELS / (width * height))) - 1
    return min(finest, _MOST_PPI, max(fitting, _LEAST_PPI))


def _check(image: pdfium.PdfImage) -> None:
    """PDFium draws a damaged image in part, or not at all, and says nothing."""
    filters = image.get_filters()
    if filters == ["FlateDecode"]:
        width, height = image.get_px_size()
        stream, rest, room = zlib.decompressobj(), bytes(image.get_data()), 8 * (width + 1) * height
        while not stream.eof:
            size = len(stream.decompress(rest, 1 << 24))
            rest, room = stream.unconsumed_tail, room - size
            if room < 0 or not (size or stream.eof):
                raise Fault("damaged")
    elif filters in (["DCTDecode"], ["JPXDecode"]) and b"\xff\xd9" not in bytes(image.get_data())[-_TAIL:]:
        raise Fault("damaged")
    if not image.get_metadata().bits_per_pixel:
        raise Fault("damaged")


def _render(page: pdfium.PdfPage, width: int, height: int, coloured: bool, inset: float) -> np.ndarray:
    """The library's own `render` rounds the size up, which would resample a scan that fits exactly."""
    pixels = np.full((height, width, 3) if coloured else (height, width), 255, np.uint8)
    kind, flags = (raw.FPDFBitmap_BGR, raw.FPDF_REVERSE_BYTE_ORDER) if coloured else (raw.FPDFBitmap_Gray, 0)
    bitmap = raw.FPDFBitmap_CreateEx(
        width, height, kind, ctypes.c_void_p(pixels.ctypes.data), pixels.strides[0]
    )
    across, down = (side - 2 * inset for side in (width, height))
    matrix = raw.FS_MATRIX(across / page.get_width(), 0, 0, down / page.get_height(), inset, inset)
    raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, raw.FS_RECTF(0, 0, width, height), flags)
    raw.FPDFBitmap_Destroy(bitmap)
    return pixels
