"""Netpbm files: PGM, and its one-bit and colour kin."""

from collections.abc import Iterator

from PIL.PpmImagePlugin import PpmImageFile

from triradius.reading.pillow import one_record
from triradius.reading.records import Record


def records(data: bytes) -> Iterator[Record]:
    return one_record(PpmImageFile, data)
