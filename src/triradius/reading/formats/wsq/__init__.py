"""WSQ, the FBI's wavelet format for fingerprints (IAFIS-IC-0110).

An image is split into 64 subbands, whose coefficients are quantised and then Huffman coded, coarse to fine.
Reading decodes and checks all the codes. The coefficients become pixels only at the size that is asked for.
"""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from triradius.reading.formats.wsq import wavelets
from triradius.reading.formats.wsq.huffman import decode_blocks
from triradius.reading.formats.wsq.segments import Header, parse
from triradius.reading.rasters import Raster
from triradius.reading.records import Picture, Record


def records(data: bytes) -> Iterator[Record]:
    yield Record(partial(_decode, data))


def _decode(data: bytes) -> Picture:
    header, blocks = parse(data)
    return Picture(_Wavelets(header, blocks), header.resolution)


class _Wavelets(Raster):
    """An image as its quantised coefficients."""

    halves_cheaply = True

    def __init__(self, header: Header, blocks: list[tuple[bytes, bytes]]) -> None:
        super().__init__(header.shape)
        self._header = header
        self._shapes = wavelets.subband_shapes(header.shape)
        # A subband whose bins have no width is left out of the file.
        self._starts = np.cumsum(
            [0, *np.prod(self._shapes, axis=1) * (header.bin_widths > 0)], dtype=np.int32
        )
        self._values, advances = decode_blocks(blocks, int(self._starts[-1]))
        #: For each value, how many coefficients there are up to it and with it.
        self._ends = np.cumsum(advances, out=advances)
        self._firsts = np.searchsorted(self._ends, self._starts, "right")
        self._approximations: dict[int, np.ndarray] = {}

    def _compute(self, times: int) -> np.ndarray:
        if times >= len(wavelets.LEVELS):
            return super()._compute(times)
        image = self._approximation(times)
        if times:
            rows, columns = self.halved_shape(times)
            image = wavelets.as_block_means(image, self._header.filters, times)[:rows, :columns]
        return cv2.addWeighted(image, self._header.scale, image, 0, self._header.mean, dtype=cv2.CV_8U)

    def _approximation(self, level: int) -> np.ndarray:
        """The low band after `level` splits. Level 0 is the image, less its mean and over its scale."""
        if level in self._approximations:
            return self._approximations[level]
        tree, numbers = wavelets.LEVELS[level]
        bands = self._subbands(numbers)
        if level + 1 < len(wavelets.LEVELS):
            bands[wavelets.COARSER] = self._approximation(level + 1)
        image = wavelets.synthesise(tree, bands, self._header.filters)
        if level:
            self._approximations[level] = image
        return image

    def _subbands(self, numbers: range) -> dict[int, wavelets.Band]:
        """Each quantised value stands for the same point of its bin; the bin around zero is wider."""
        header, chosen = self._header, slice(numbers.start, numbers.stop)
        firsts = self._firsts[numbers.start : numbers.stop + 1]
        values, counts = self._values[firsts[0] : firsts[-1]], np.diff(firsts)
        widths = header.bin_widths[chosen]
        offsets = header.zero_widths[chosen] / 2 - widths * header.bin_centre
        starts = (self._starts[numbers.start : numbers.stop + 1] - self._starts[numbers.start]).tolist()
        flat = np.zeros(1 + starts[-1], np.float32)
        flat[self._ends[firsts[0] : firsts[-1]] - self._starts[numbers.start]] = values * widths.repeat(
            counts
        ) + np.sign(values) * offsets.repeat(counts)
        return {
            number: flat[1 + start : 1 + end].reshape(shape) if end > start else shape
            for number, shape, start, end in zip(
                numbers, self._shapes[chosen], starts, starts[1:], strict=False
            )
        }
