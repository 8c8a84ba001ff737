"""The files that a table's rows name. A table from another system may differ in slashes, case and accents."""

import os
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from triradius.tables.reader import Row
from triradius.tables.text import folded


def locator() -> Callable[[Row], Path | None]:
    """A function from a row to the file that it names, which lists no folder twice."""
    return partial(_locate, listing=cache(_listing))


def _locate(row: Row, listing: Callable[[Path], dict[str, list[str]]]) -> Path | None:
    text = row.cells.get("file")
    if text is None:
        return None
    path = row.table.parent / text
    if os.path.lexists(path):
        return path
    # The result files of `classify` name a file as it was given, from the folder where the command ran.
    if "status" in row.cells and os.path.lexists(text):
        return Path(text)
    found = row.table.parent
    for part in Path(text.replace("\\", "/")).parts:
        matches = [part] if os.path.lexists(found / part) else listing(found).get(folded(part), [])
        if len(matches) != 1:
            return path
        found /= matches[0]
    return found


def _listing(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else ():  # noqa: PTH208, PTH112
        names.setdefault(folded(name), []).append(name)
    return names
