"""The index file: an SQLite database that holds a model, and blocks of prints that are only ever added.

Each block is written in one transaction, so a kill loses at most the block in hand. A block holds the codes
of its described prints, and compressed JSON Lines: a `_Header`, then each print's stamp and `Listing`.
"""

import json
import os
import sqlite3
import zlib
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import deflate
import numpy as np

from triradius.errors import DataError, TriradiusError
from triradius.files import replacing
from triradius.model.embedding import LENGTH
from triradius.model.model import Model
from triradius.search.describing import Description, Listing

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"TRIX")
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE model (data BLOB);
    CREATE TABLE about (prints INTEGER, unfinished TEXT);
    CREATE TABLE blocks (first INTEGER PRIMARY KEY, checksum INTEGER, header TEXT, listings BLOB, codes BLOB);
"""
#: Seconds that a reader waits for a writer's transaction, and a writer for a reader's.
_PATIENCE = 120
_FAULTS_OF_THE_DISK = ("BUSY", "CANTOPEN", "FULL", "IOERR", "PERM", "READONLY")


class _Header(NamedTuple):
    """Prints are numbered through the whole index, from 0, in the order that they were added."""

    prints: int
    #: The working folder, which relative sources start from.
    folder: str
    undescribed: list[int]
    #: Earlier prints, whose files have been described again.
    replaced: list[int]


class Contents:
    """An index, read and checked. Listings stay compressed until they are asked for."""

    def __init__(self, path: Path, with_codes: bool = True) -> None:
        self._firsts: list[int] = []
        self._folders: list[str] = []
        self._listings: list[bytes | list[bytes]] = []
        with _connected(path) as database:
            database.execute("BEGIN")
            [(model, self.count, unfinished)] = database.execute("SELECT * FROM model, about")
            [(size,)] = database.execute(
                "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            )
            if size != path.stat().st_size or not 0 <= self.count <= size:
                raise ValueError("the file is cut off, or could not hold so many prints")
            self.model = Model(zlib.decompress(model), f"The model in {path}")
            #: The paths of runs that were stopped before their end.
            self.unfinished: list[str] = json.loads(unfinished)
            self._read_blocks(database, with_codes)

    def listing(self, number: int) -> Listing:
        block = bisect(self._firsts, number) - 1
        if isinstance(lines := self._listings[block], bytes):
            lines = self._listings[block] = zlib.decompress(lines).splitlines()
        return Listing(*json.loads(lines[number - self._firsts[block]])[1:])

    def each(self) -> Iterator[tuple[int, Listing, str, str | None]]:
        """The number, listing, working folder and stamp of every print that has not been replaced."""
        for first, folder, lines in zip(self._firsts, self._folders, self._listings, strict=True):
            lines = zlib.decompress(lines).splitlines() if isinstance(lines, bytes) else lines
            for number, (stamp, *fields) in enumerate(json.loads(b"[%b]" % b",".join(lines)), first):
                if self._current[number]:
                    yield number, Listing(*fields), folder, stamp

    def _read_blocks(self, database: sqlite3.Connection, with_codes: bool) -> None:
        codes = np.empty((self.count if with_codes else 0, LENGTH), np.int8)
        self._current, described = np.ones((2, self.count), bool)
        end = filled = 0
        for first, checksum, text, listings, own in database.execute("SELECT * FROM blocks ORDER BY first"):
            if first != end or checksum != _checksum(text, listings, own):
                raise ValueError("a block is missing or has changed")
            header = _Header(*json.loads(text))
            described[header.undescribed] = self._current[header.replaced] = False
            self._firsts.append(first)
            self._folders.append(header.folder)
            self._listings.append(listings)
            end += header.prints
            if with_codes:
                codes[filled : (filled := filled + len(own) // LENGTH)] = _rows(own)
        if end != self.count:
            raise ValueError("the last blocks are missing")
        kept = self._current[described]
        #: The embeddings of the described prints; their numbers; and the numbers of the others.
        self.codes = codes[:filled] if kept.all() or not with_codes else codes[:filled][kept]
        self.described = np.flatnonzero(self._current & described)
        self.undescribed = np.flatnonzero(self._current & ~described)


class Writer:
    """Adds to an index that holds `count` prints. The caller makes sure that it is the only one."""

    def __init__(self, database: sqlite3.Connection, count: int) -> None:
        self._database, self._count = database, count

    def append(self, prints: Sequence[tuple[str | None, Description]], replaced: list[int]) -> None:
        """One block: each print with its file's stamp, and the earlier prints that these replace."""
        undescribed = [number for number, (_, own) in enumerate(prints, self._count) if own.codes is None]
        header = json.dumps(_Header(len(prints), str(Path.cwd()), undescribed, replaced))
        lines = "\n".join(json.dumps([stamp, *own.listing], separators=(",", ":")) for stamp, own in prints)
        codes = b"".join(own.codes.tobytes() for _, own in prints if own.codes is not None)
        block = header, zlib.compress(lines.encode()), codes
        with self._database:
            self._database.execute(
                "INSERT INTO blocks VALUES (?,?,?,?,?)", (self._count, _checksum(*block), *block)
            )
            self._database.execute("UPDATE about SET prints = ?", (self._count + len(prints),))
        self._count += len(prints)

    def set_unfinished(self, paths: list[str]) -> None:
        with self._database:
            self._database.execute("UPDATE about SET unfinished = ?", (json.dumps(paths),))


def create(path: Path, model: Model, unfinished: list[str]) -> None:
    """An empty index that its owner alone can read, as then are the journals that SQLite puts beside it."""
    with replacing(path) as scratch:
        os.close(os.open(scratch, os.O_CREAT | os.O_EXCL, 0o600))
        with _errors_named(path), closing(sqlite3.connect(scratch)) as database, database:
            database.executescript(_SCHEMA)
            database.execute("INSERT INTO model VALUES (?)", (zlib.compress(model.data),))
            database.execute("INSERT INTO about VALUES (0, ?)", (json.dumps(unfinished),))
        forget_journal(path)


def forget_journal(path: Path) -> None:
    """Before an index is replaced: the journal of a kill would undo pages of the new one."""
    Path(f"{path}-journal").unlink(missing_ok=True)


@contextmanager
def writing(path: Path, count: int) -> Iterator[Writer]:
    with _errors_named(path), closing(_connect(path)) as database:
        yield Writer(database, count)


def _rows(codes: bytes) -> np.ndarray:
    return np.frombuffer(codes, np.int8).reshape(-1, LENGTH)


def _checksum(header: str, listings: bytes, codes: bytes) -> int:
    return int(deflate.crc32(codes, deflate.crc32(header.encode() + listings)))


def _connect(path: Path) -> sqlite3.Connection:
    # Even a reader writes if it may, to undo what a kill left half done.
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", _PATIENCE, uri=True)


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    """The database of an index that this release reads. A fault in what it holds becomes a `DataError`."""
    try:
        with path.open("rb") as file:
            start = file.read(72)
    except OSError as error:
        raise DataError(f"Cannot read the index {path}: {error.strerror}.") from error
    # These are the places of `application_id` and `user_version` in every SQLite file.
    if int.from_bytes(start[68:]) != _APPLICATION_ID:
        raise DataError(f"{path} is not a Triradius index, or is damaged. Make one with `triradius index`.")
    if (version := int.from_bytes(start[60:64])) > FORMAT_VERSION:
        raise DataError(f"{path} is an index of version {version}, from a newer release; upgrade Triradius.")
    try:
        with _errors_named(path), closing(_connect(path)) as database:
            yield database
    except (ValueError, TypeError, AttributeError, IndexError, zlib.error) as error:
        raise _damaged(path) from error


@contextmanager
def _errors_named(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").startswith(_FAULTS_OF_THE_DISK):
            raise TriradiusError(f"Cannot use the index {path}: {error}.") from error
        raise _damaged(path) from error


def _damaged(path: Path) -> DataError:
    return DataError(f"The index {path} is damaged. Restore it, or build it again with --overwrite.")
