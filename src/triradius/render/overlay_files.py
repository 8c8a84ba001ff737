"""Where a run's pictures go, so that none takes the place of a print or of another picture."""

import os
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from triradius.batch.rows import check_replaceable
from triradius.errors import UsageError
from triradius.files import check_writable, replacing
from triradius.render.overlay_encoding import SUFFIXES

_ENDING = ".explained.png"
#: Leaves room, within a file name's 255 bytes, for an ending and for the scratch name around it.
_STEM_BYTES = 180


class OnePicture:
    """An output that is a file."""

    def __init__(self, output: Path, files: list[str], overwrite: bool) -> None:
        self._output, self.suffix = output, output.suffix
        if len(files) > 1:
            raise UsageError(f"There are {len(files):,} files to explain; give a folder as --output.")
        check_writable(output)
        check_replaceable(output, overwrite)

    def write(self, file: str, index: int | None, picture: bytes) -> Path:
        if index is not None:
            raise UsageError(f"{file} holds several images; give a folder as --output.")
        return _write(self._output, picture)


class PictureFolder:
    """An output that is a folder. A picture is named after its file's path below the files' common folder."""

    suffix = ".png"

    def __init__(self, output: Path, files: list[str], overwrite: bool) -> None:
        self._output, self._overwrite = output, overwrite
        if output.exists() and not output.is_dir():
            raise UsageError(f"{output} is a file; give a folder, or a name that ends in .png or .jpg.")
        self._inputs = {os.path.realpath(file).casefold() for file in files}
        levels = zip(*{_parts(file)[:-1] for file in files}, strict=False)
        self._shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        self._uses: Counter[str] = Counter()
        self._written: set[str] = set()
        for file in files:
            for stem in self._stem(file), f"{self._stem(file)}.0":
                check_replaceable(output / f"{stem}{_ENDING}", overwrite)

    def write(self, file: str, index: int | None, picture: bytes) -> Path:
        """`index` is None for a file that holds one image."""
        self._output.mkdir(parents=True, exist_ok=True)
        stem = self._stem(file) + ("" if index is None else f".{index}")
        while True:
            self._uses[stem] += 1
            path = self._output / f"{stem}{'' if self._uses[stem] == 1 else f'-{self._uses[stem]}'}{_ENDING}"
            # Names that differ only in case are one file on some systems.
            key = os.path.realpath(path).casefold()
            if (
                key not in self._inputs
                and key not in self._written
                and (self._overwrite or not path.exists())
            ):
                self._written.add(key)
                return _write(path, picture)

    def _stem(self, file: str) -> str:
        *folders, name = _parts(file)[self._shared :]
        stem = "_".join([*(folder.strip("\\/:") for folder in folders), Path(name).stem]).lstrip(".")
        return stem.encode(errors="replace")[-_STEM_BYTES:].decode(errors="ignore")


def without_pictures(found: Iterable[str], named: list[str]) -> list[str]:
    """The files found, less the pictures of earlier runs, unless those were asked for by name."""
    asked_for = set(named)
    return [file for file in found if file in asked_for or not file.endswith(_ENDING)]


def destination(output: str, files: list[str], overwrite: bool) -> OnePicture | PictureFolder:
    """Check `output` for the pictures of `files`."""
    path = Path(output)
    if output.endswith(("/", os.sep)) or path.is_dir() or not path.suffix[1:].isalpha():
        return PictureFolder(path, files, overwrite)
    if path.suffix.lower() not in SUFFIXES:
        raise UsageError(
            f"Pictures cannot be {path.suffix} files. End --output in .png or .jpg, or in / for a folder."
        )
    return OnePicture(path, files, overwrite)


def _parts(file: str) -> tuple[str, ...]:
    return Path(os.path.abspath(file)).parts  # noqa: PTH100 (resolving a link would change its name)


def _write(path: Path, picture: bytes) -> Path:
    with replacing(path) as scratch:
        scratch.write_bytes(picture)
    return path
