"""Facts about millions of files, kept in flat memory."""

import os
import sqlite3
import weakref
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from triradius.errors import TriradiusError
from triradius.tables.text import encode


class FileIndex:
    """A temporary table of rows, found by a file's path however its folder is spelt.

    Paths that `normalised` makes equal are one; by default, those that this system takes for one.
    """

    def __init__(self, *columns: str, normalised: Callable[[str], str] = os.path.normcase) -> None:
        self._normalised = normalised
        # With no name, SQLite keeps a few megabytes in memory and the rest in a file that it deletes.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute(f"CREATE TABLE files ({', '.join(['path', *columns])})")
        self._database.execute("CREATE INDEX by_path ON files (path)")
        self._insert = f"INSERT INTO files VALUES (?{', ?' * len(columns)})"
        self._real_folder = lru_cache(maxsize=1024)(os.path.realpath)

    def add(self, rows: Iterable[tuple[Any, ...]]) -> None:
        """Each row is a path, then a value for each column."""
        try:
            self._database.executemany(self._insert, ((self._key(path), *rest) for path, *rest in rows))
        except sqlite3.OperationalError as error:
            raise TriradiusError(
                f"The temporary folder cannot hold an index of the files: {error}."
            ) from error

    def find(self, path: str) -> list[tuple[Any, ...]]:
        """The values of each row for `path`."""
        rows = self._database.execute("SELECT * FROM files WHERE path = ? ORDER BY rowid", (self._key(path),))
        return [row[1:] for row in rows]

    def remove_one(self, path: str) -> bool:
        """Remove one row for `path`, and say whether there was one."""
        query = "DELETE FROM files WHERE rowid = (SELECT rowid FROM files WHERE path = ? LIMIT 1)"
        return self._database.execute(query, (self._key(path),)).rowcount > 0

    def whole(self, path: str) -> str:
        """A path with the links in its folder resolved. Links to one file stay distinct, as their rows do."""
        folder, name = os.path.split(path.replace("\0", ""))
        return f"{self._real_folder(folder)}{os.sep}{name}"

    def _key(self, path: str) -> bytes:
        return encode(self._normalised(self.whole(path)))
