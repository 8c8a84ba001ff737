"""Knowing whether a file has changed since its rows were written, in eight bytes a file."""

import hashlib
import os
from pathlib import Path

import numpy as np

#: A file's size and times, which change whenever it does, even under a copy that keeps its date.
State = tuple[int, int, int] | None


def state_of(source: str) -> State:
    """Take it before the file is read: if the file changes meanwhile, it then looks changed."""
    try:
        status = os.stat(source)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def stamp(source: str, state: State, rows: int) -> bytes:
    """Says that a file in this state gave this many rows. Fewer rows mean that some were cut off."""
    return hashlib.blake2b(ascii((source, state, rows)).encode(), digest_size=8).digest()


class Stamps:
    """The stamps that are kept beside a result file."""

    def __init__(self, result: Path) -> None:
        path = stamps_path(result)
        self._known = np.sort(np.fromfile(path, "<u8")) if path.exists() else None
        self._written = result.stat().st_mtime_ns

    def vouch_for(self, source: str, state: State, rows: int, last: bool) -> bool:
        """Whether a file's rows are all there and still true. `last` says that they end the result."""
        if self._known is None:
            # A result without stamps has only its own date to go by, and may end within a file's rows.
            return not last and state is not None and state[1] <= self._written
        [key] = np.frombuffer(stamp(source, state, rows), "<u8")
        place = self._known.searchsorted(key)
        return bool(place < len(self._known) and self._known[place] == key)


def stamps_path(result: Path) -> Path:
    return result.with_name(f".{result.name}.stamps")
