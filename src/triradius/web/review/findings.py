"""What a file was when it was read, and what the model made of it."""

import hashlib
from pathlib import Path
from typing import NamedTuple

from triradius.batch.stamps import state_of
from triradius.batch.worker import CRASHED, TIMED_OUT
from triradius.decision.prediction import Prediction


class Findings(NamedTuple):
    #: Empty if the file could not be read.
    sha256: str
    stamp: str
    #: These two stay the same when a file is renamed, and tell it from a copy.
    inode: int
    modified: int | None
    #: See `People.told`.
    told: str
    rows: list[Prediction]

    @classmethod
    def before_reading(cls, path: Path, told: str) -> "Findings":
        """The stamp comes first: a file that changes under us then looks changed to the next scan."""
        stamp = stamp_of(path)
        try:
            status = path.lstat()
        except OSError:
            return cls("", stamp, 0, None, told, [])
        return cls(digest_of(path), stamp, status.st_ino, status.st_mtime_ns, told, [])

    def with_rows(self, rows: list[Prediction]) -> "Findings":
        """A file that ended its worker passes for an unread one, so that the next scan tries it again."""
        if any(row.reason in (CRASHED.reason, TIMED_OUT.reason) for row in rows):
            return self._replace(stamp="", told="lost", rows=rows)
        return self._replace(rows=rows)


def stamp_of(path: Path) -> str:
    """Changes whenever the file does."""
    state = state_of(str(path))
    return " ".join(map(str, state)) if state else "missing"


def digest_of(path: Path) -> str:
    """The file's SHA-256; empty if it cannot be read."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return ""
