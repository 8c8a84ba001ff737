"""The image inside an ANSI/NIST or ISO record."""

from typing import NamedTuple

import numpy as np

from triradius.reading import formats
from triradius.reading.faults import Fault, check_size
from triradius.reading.pixels import to_raster
from triradius.reading.records import Picture
from triradius.reading.resolution import Resolution

#: Some writers pad an image to a whole number of words.
_PADDING = 3


class Embedded(NamedTuple):
    """An image's bytes, and what its record says of them."""

    data: memoryview
    width: int
    height: int
    depth: int
    compressed: bool
    resolution: Resolution | None
    #: Uncompressed pixels follow each other bit by bit, rather than each starting a byte.
    packed: bool = False

    def decode(self) -> Picture:
        """A compressed image goes by its own format and size, which headers often get wrong."""
        bits = self.depth if self.packed else -(-self.depth // 8) * 8
        spare = len(self.data) - -(-self.width * self.height * bits // 8)
        if not self.compressed and 0 <= spare <= _PADDING:
            return Picture(to_raster(self._raw(bits)), self.resolution)
        if formats.format_of(bytes(self.data[:32])) in (None, *formats.TRANSACTIONS):
            raise Fault("damaged")
        raster, own_resolution = next(formats.records(bytes(self.data))).decode()
        return Picture(raster, self.resolution or own_resolution)

    def _raw(self, bits: int) -> np.ndarray:
        check_size(self.width, self.height)
        count = self.width * self.height
        if bits == 24:
            return np.frombuffer(self.data, np.uint8, 3 * count).reshape(self.height, self.width, 3).copy()
        if bits in (8, 16):
            values = np.frombuffer(self.data, f">u{bits // 8}", count)
        elif 0 < bits < 16:
            planes = np.unpackbits(np.frombuffer(self.data, np.uint8), count=count * bits).reshape(
                count, bits
            )
            values = planes @ (1 << np.arange(bits - 1, -1, -1)).astype(np.uint16)
        else:
            raise Fault("damaged")
        if self.depth < 8:
            values = values / np.float32(2**self.depth - 1)
        # A copy, so that a print does not keep its whole transaction in memory.
        return values.reshape(self.height, self.width).copy()
