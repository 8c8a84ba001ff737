"""From the paths that a user names to the files to read."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

RECORD_SUFFIXES = frozenset(
    {".an2", ".an2k", ".ebts", ".eft", ".fir", ".iso", ".lff", ".lffs", ".nist", ".nst"}
)
SUFFIXES = RECORD_SUFFIXES | {
    *(".bmp", ".dib", ".gif", ".jfif", ".jpe", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp", ".wsq"),
    *(".j2c", ".j2k", ".jp2", ".jpf", ".jpx", ".pbm", ".pgm", ".pnm", ".ppm"),
    *(".heic", ".heif", ".hif", ".pdf"),
}
#: What a folder's own table may be called, the first that is there being used.
TABLE_NAMES = ("labels.csv", "labels.xlsx")
#: Headerless files, which a folder search takes only when their size is given.
RAW_SUFFIXES = frozenset({".bin", ".gray", ".grey", ".raw"})
_MOST_NAMED = 5

_Identity = tuple[int, int] | str


def suffix_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122


class FoundFiles(Iterator[str]):
    """The files under some paths, found as they are asked for, and spelt as the paths were.

    A file that is named is always yielded, even if it is missing, and so is a folder that cannot be listed:
    reading it gives the error row. Memory grows with the largest folder, not with the tree.
    """

    def __init__(self, paths: Iterable[str | os.PathLike[str]], raw: bool = False) -> None:
        self._suffixes = SUFFIXES | RAW_SUFFIXES if raw else SUFFIXES
        self._left_out: Counter[str] = Counter()
        self._files = self._find(paths)

    @property
    def passed_over(self) -> int:
        """How many files in folders have been left out so far, for their suffix or for being hidden."""
        return self._left_out.total()

    def note(self) -> str | None:
        """A sentence for the user about the files passed over so far, if there are any."""
        if not self._left_out:
            return None
        kinds = [f"{count:,} {kind}" for kind, count in self._left_out.most_common(_MOST_NAMED)]
        kinds += ["and others"] * (len(self._left_out) > _MOST_NAMED)
        files = "1 other file" if self.passed_over == 1 else f"{self.passed_over:,} other files"
        advice = "Name a file to have it read whatever its suffix."
        if self._left_out.keys() & RAW_SUFFIXES:
            advice = "A sensor's bare pixels are read with --raw WIDTHxHEIGHT."
        return f"Passed over {files} ({', '.join(kinds)}). {advice}"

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
                    if (identity := _identity(entry[0])) not in open_folders:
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
                kind = _kind(entry, self._suffixes)
                if kind == "folder":
                    folders.add(entry.name)
                if kind is not None:
                    names.append(entry.name)
                elif entry.name.lower() not in TABLE_NAMES:
                    self._left_out[_description(entry.name)] += 1
        names.sort()
        return ((os.path.join(folder, name), name in folders) for name in names)  # noqa: PTH118


def find_files(paths: Iterable[str | os.PathLike[str]], raw: bool = False) -> FoundFiles:
    """The files to read for these files and folders, or `-` for one path a line on stdin.

    With `raw`, a folder's headerless files are taken too.
    """
    return FoundFiles(paths, raw)


def _identity(folder: str) -> _Identity:
    """Some network drives number no file, and there the resolved path must do."""
    status = os.stat(folder)  # noqa: PTH116
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)


def _is_hidden(name: str) -> bool:
    """Such are macOS's `._` companions, wastebaskets, notebook checkpoints and the like."""
    return name.startswith(".") or name == "__MACOSX"


def _description(name: str) -> str:
    """What follows a name's last dot may be a person's name or number, so only a short word is repeated."""
    suffix = suffix_of(name)
    plain = len(suffix) <= 5 and suffix[1:].isalnum() and not suffix[1:].isdigit()
    return "hidden" if _is_hidden(name) else suffix if plain else "without a usual suffix"


def _kind(entry: os.DirEntry[str], suffixes: frozenset[str]) -> str | None:
    if _is_hidden(entry.name):
        return None
    suffix = suffix_of(entry.name)
    try:
        if entry.is_dir():
            return "folder"
        # A broken link deserves its error row; a pipe would block its reader.
        readable = entry.is_file() or not os.path.exists(entry.path)  # noqa: PTH110
        if readable and suffix == ".iso":  # Disc images and minutiae templates have this suffix too.
            with open(entry, "rb") as file:  # noqa: PTH123
                readable = file.read(4) == b"FIR\0"
    except OSError:
        readable = True
    return "file" if readable and suffix in suffixes else None


def _lines_of_stdin() -> Iterator[str]:
    for line in sys.stdin.buffer:
        path = os.fsdecode(line).removeprefix("\ufeff").rstrip("\r\n")
        if path.strip():
            yield path
