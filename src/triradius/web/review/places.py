"""Where a review's files are: the opened folder, which is only read, and the store, which is private."""

import hashlib
import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from triradius.errors import UsageError
from triradius.files import replacing

FOLDER, DROPPED = "folder", "dropped"
_PRIVATE = 0o700


class Place(NamedTuple):
    """Where a file is: its origin, and its path below that origin's folder."""

    origin: str
    path: str


@dataclass(frozen=True, slots=True)
class Places:
    """The opened folder, if any, and the store; both with their links resolved."""

    folder: Path | None
    store: Path

    @classmethod
    def prepare(cls, folder: Path | None, store: Path | None) -> "Places":
        """Check the folder and make the store, which by default is the user's own for that folder."""
        if folder is not None:
            if not folder.is_dir():
                raise UsageError(f"{folder} is not a folder. Give a folder of prints, or none to drop files.")
            if not os.access(folder, os.R_OK | os.X_OK):
                raise UsageError(f"You may not list {folder}; check its permissions.")
            folder = folder.resolve()
        places = cls(folder, (store or _default_store(folder)).resolve())
        try:
            places.store.parent.mkdir(_PRIVATE, parents=True, exist_ok=True)
            for made in places.store, places.store / DROPPED:
                made.mkdir(_PRIVATE, exist_ok=True)
        except OSError as error:
            raise UsageError(
                f"Cannot keep the review in {places.store}: {error.strerror}. "
                "Give another --store, or --api-only."
            ) from error
        return places

    @property
    def database(self) -> Path:
        return self.store / "review.sqlite"

    def path(self, place: Place) -> Path:
        return self._root(place) / place.path

    def confines(self, place: Place) -> bool:
        """Whether the file, once links are followed, is inside the folder that it was found in."""
        root = os.path.join(self._root(place), "")  # noqa: PTH118
        return os.path.realpath(root + place.path).startswith(root)

    def keep(self, name: str, file: IO[bytes]) -> Place:
        """Copy a dropped file into the store. Files of one name meet only if their bytes are the same."""
        digest = hashlib.file_digest(file, lambda: hashlib.sha256(name.encode() + b"\0"))  # type: ignore[call-overload]
        leaf = re.sub(r"[^\w.-]", "_", name.rpartition("/")[2])[-60:].strip(".") or "file"
        place = Place(DROPPED, f"{digest.hexdigest()[:24]}/{leaf}")
        path = self.path(place)
        if not path.exists():
            path.parent.mkdir(_PRIVATE, exist_ok=True)
            file.seek(0)
            with replacing(path) as scratch:
                scratch.touch(0o600)
                with scratch.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
                    copy.flush()
                    os.fsync(copy.fileno())
        return place

    def discard(self, place: Place) -> None:
        """Delete the copy of a dropped file."""
        path = self.path(place)
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()

    def _root(self, place: Place) -> Path:
        return self.folder if place.origin == FOLDER and self.folder else self.store / DROPPED


def _default_store(folder: Path | None) -> Path:
    """Under the user's local data, which is neither roamed nor synchronised with settings."""
    chosen = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_DATA_HOME")
    reviews = Path(chosen or Path.home() / ".local" / "share") / "triradius" / "reviews"
    if folder is None:
        return reviews / "inbox"
    return reviews / f"{folder.name[:40]}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:12]}"
