"""Files and bytes to `Print`: the only place that knows about files' quirks."""

import io
import os
from collections.abc import Iterator

import numpy as np
import wsq  # noqa: F401
from PIL import Image

from triradius.reading.prints import Print, Source, Unreadable


def read_prints(
    source: Source, *, ppi: float | None = None, mirrored: bool = False
) -> Iterator[Print | Unreadable]:
    """Every print in a source, in order; at least one item, and no exception for a bad file."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    try:
        if isinstance(source, np.ndarray):
            source = Image.fromarray(source)
        elif not isinstance(source, Image.Image):
            source = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
        pixels = np.asarray(source.convert("L"))
    except Exception:
        yield Unreadable("damaged", "The file could not be read.", name)
        return
    tag = source.info.get("dpi", (None,))[0]
    yield Print(pixels[:, ::-1].copy() if mirrored else pixels, name, 0, ppi or tag, bool(ppi), mirrored)
