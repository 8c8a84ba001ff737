"""Writing files safely: a half-written one never replaces a good one, and no output replaces an input."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from triradius.errors import UsageError


class Outputs:
    """Those of a run's outputs that exist already, and so could be among its inputs."""

    def __init__(self, paths: Iterable[Path | None]) -> None:
        self.existing = [path for path in paths if path is not None and path.is_file()]

    def check_not_read(self, source: str | Path) -> None:
        """Raises `UsageError` if a file to read is one of the outputs, by any spelling or link."""
        for output in self.existing:
            if is_same_file(source, output):
                raise UsageError(
                    f"{output} is read by this run, so it cannot be its output. Give another name."
                )


def is_same_file(one: str | Path, other: str | Path) -> bool:
    with suppress(OSError, ValueError):
        first, second = Path(one).stat(), Path(other).stat()
        # Some network drives give every file the number 0.
        return os.path.samestat(first, second) and (
            first.st_ino != 0 or Path(one).resolve() == Path(other).resolve()
        )
    return False


def check_writable(path: Path) -> None:
    """Refuse an output path before any long work is spent on it."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder; give the name of a file to write.")
    if not path.parent.is_dir():
        raise UsageError(f"The folder {path.parent} does not exist; create it first.")
    if not os.access(path.parent, os.W_OK):
        raise UsageError(f"The folder {path.parent} is not writable; choose another.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block succeeds."""
    check_writable(path)
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
