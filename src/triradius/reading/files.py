"""From the paths that a user names to the files to read."""

import os
import sys
from collections.abc import Iterable, Iterator

RECORD_SUFFIXES = frozenset({".an2", ".an2k", ".ebts", ".eft", ".fir", ".lff", ".lffs", ".nist", ".nst"})
SUFFIXES = RECORD_SUFFIXES | {
    *(".bmp", ".dib", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp", ".wsq"),
    *(".j2c", ".j2k", ".jp2", ".jpf", ".jpx", ".pbm", ".pgm", ".pnm", ".ppm"),
}

_Identity = tuple[int, int]


def suffix_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122


class FoundFiles(Iterator[str]):
    """The files under some paths, found as they are asked for, and spelt as the paths were.

    A file that is named is always yielded, even if it is missing, and so is a folder that cannot be listed:
    reading it gives the error row. Memory grows with the largest folder, not with the tree.
    """

    def __init__(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        #: How many files in folders have been left out so far, for their suffix or for being hidden.
        self.passed_over = 0
        self._files = self._find(paths)

    def __next__(self) -> str:
        return next(self._files)

    def _find(self, paths: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
        for given in (os.fspath(path) for path in paths):
            for path in _lines_of_stdin() if given == "-" else [given]:
                if os.path.isdir(path):  # noqa: PTH112
                    yield from self._walk(path)
                else:
                    yield path

    def _walk(self, top: str) -> Iterator[str]:
        """Depth first, by name. A link back to a folder that is being walked is not followed."""
        open_folders: dict[_Identity, Iterator[tuple[str, bool]]] = {}
        entry: tuple[str, bool] | None = (top, True)
        while True:
            if entry is None:
                open_folders.popitem()
            elif not entry[1]:
                yield entry[0]
            else:
                try:
                    status = os.stat(entry[0])  # noqa: PTH116
                    if (identity := (status.st_dev, status.st_ino)) not in open_folders:
                        open_folders[identity] = self._list(entry[0])
                except OSError:
                    yield entry[0]
            if not open_folders:
                return
            entry = next(next(reversed(open_folders.values())), None)

    def _list(self, folder: str) -> Iterator[tuple[str, bool]]:
        """The path of each print and subfolder, and whether it is a folder."""
        names, folders = [], set()
        with os.scandir(folder) as entries:
            for entry in entries:
                kind = _kind(entry)
                if kind == "folder":
                    folders.add(entry.name)
                if kind is None:
                    self.passed_over += 1
                else:
                    names.append(entry.name)
        names.sort()
        return ((os.path.join(folder, name), name in folders) for name in names)  # noqa: PTH118


def find_files(paths: Iterable[str | os.PathLike[str]]) -> FoundFiles:
    """The files to read for these files and folders, or `-` for one path a line on stdin."""
    return FoundFiles(paths)


def _kind(entry: os.DirEntry[str]) -> str | None:
    # Hidden names are macOS's `._` companions, wastebaskets, notebook checkpoints and the like.
    if entry.name.startswith(".") or entry.name == "__MACOSX":
        return None
    try:
        if entry.is_dir():
            return "folder"
        # A broken link deserves its error row; a pipe would block its reader.
        readable = entry.is_file() or not os.path.exists(entry.path)  # noqa: PTH110
    except OSError:
        readable = True
    return "file" if readable and suffix_of(entry.name) in SUFFIXES else None


def _lines_of_stdin() -> Iterator[str]:
    for line in sys.stdin.buffer:
        path = os.fsdecode(line).removeprefix("\ufeff").rstrip("\r\n")
        if path.strip():
            yield path
