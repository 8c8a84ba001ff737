"""Keeping a second run away from a result file."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from triradius.errors import UsageError


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Refuse if another process is in this block for `path`. The lock ends with its process."""
    marker = path.with_name(f".{path.name}.lock")
    with marker.open("ab") as file:
        if not _lock(file.fileno()) or not _is_still(marker, file.fileno()):
            raise UsageError(f"Another run is writing {path}. Wait for it to end, or give another name.")
        try:
            yield
        finally:
            if sys.platform == "win32":
                file.close()
            with suppress(OSError):
                marker.unlink()


def _lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            # Unlike flock, this is not inherited by workers, which may briefly outlive a killed run.
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Any other error means a file system without locks, which should still take results.
        return error.errno not in (errno.EACCES, errno.EAGAIN)
    return True


def _is_still(marker: Path, descriptor: int) -> bool:
    """The run before us may have removed the marker between our opening it and locking it."""
    try:
        return os.path.samestat(marker.stat(), os.fstat(descriptor))
    except FileNotFoundError:
        return False
