"""One module a format, chosen by a file's first bytes and imported only when it is met.

Each module has `records(data) -> Iterator[Record]`, which raises `Fault` if the whole file is unusable.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from triradius.reading import headerless
from triradius.reading.records import Record
from triradius.reading.unknown import unknown_format

_SIGNATURES = re.compile(
    rb"(?P<png>\x89PNG)"
    rb"|(?P<wsq>\xff\xa0\xff)"
    rb"|(?P<jpeg>\xff\xd8\xff)"
    rb"|(?P<tiff>II[*+]\0|MM\0[*+])"
    rb"|(?P<jpeg2000>\0\0\0\x0cjP  |\xff\x4f\xff\x51)"
    rb"|(?P<bmp>BM(?s:.{12})[\x0c-\x7c]\0\0\0)"
    rb"|(?P<pgm>P[1-6]\s+[#0-9])"
    rb"|(?P<gif>GIF8[79]a)"
    rb"|(?P<webp>RIFF(?s:.{4})WEBP)"
    rb"|(?P<heic>(?s:.{4})ftyp(?:hei[cxms]|hev[cx]|mif1))"
    rb"|(?P<pdf>(?:\xef\xbb\xbf)?\s{0,16}%PDF-)"
    rb"|(?P<ansi_nist>1\.0{0,8}1:[0-9])"
    rb"|(?P<iso19794>FIR\0)"
)
TRANSACTIONS = ("ansi_nist", "iso19794")


def format_of(data: bytes) -> str | None:
    """The name of the module that reads a file that starts with `data`."""
    match = _SIGNATURES.match(data)
    return match.lastgroup if match else None


@cache
def reader(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def records(data: bytes, raw: tuple[int, int] | None = None) -> Iterator[Record]:
    """The images in a file of any known format, or in a headerless one of the `raw` width and height."""
    name = format_of(data)
    if name is None and raw and data:
        return headerless.records(data, raw)
    if name is None:
        raise unknown_format(data)
    return reader(name).records(data)
