"""The rows of label tables, found by the file that they name, in flat memory."""

import marshal
import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from triradius.errors import TriradiusError
from triradius.tables.reader import Row
from triradius.tables.text import encode, folded


class Listings:
    """A path is found though a table spells it with other slashes, letter case or accents."""

    def __init__(self) -> None:
        # With no name, SQLite keeps a few megabytes in memory and the rest in a file that it deletes.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE rows (path, number, row)")
        self._database.execute("CREATE INDEX by_path ON rows (path)")
        self._tables: list[Path] = []
        self._real_folder = lru_cache(maxsize=1024)(os.path.realpath)

    def add(self, table: Path, rows: Iterable[Row]) -> None:
        """Take the rows of one table, each of which names a file."""
        self._tables.append(table)
        number, folder = len(self._tables) - 1, str(table.parent)

        def records() -> Iterator[tuple[bytes, int, bytes]]:
            for row in rows:
                text = row.cells["file"]
                spellings = {os.path.join(folder, each) for each in (text, text.replace("\\", "/"))}  # noqa: PTH118
                # The result files of `classify` name a file from the folder where the command ran.
                for path in set(map(self._whole, spellings | {text} if "status" in row.cells else spellings)):
                    yield encode(folded(path)), number, marshal.dumps((path, row.line, row.cells))

        try:
            self._database.executemany("INSERT INTO rows VALUES (?, ?, ?)", records())
        except sqlite3.OperationalError as error:
            raise TriradiusError(f"The temporary folder cannot hold an index of {table}: {error}.") from error

    def find(self, path: str) -> tuple[Row, ...]:
        """A file's rows in the last table to list it."""
        whole = self._whole(path)
        query = "SELECT number, row FROM rows WHERE path = ? ORDER BY rowid"
        tables: dict[int, list[Row]] = {}
        for number, stored in self._database.execute(query, (encode(folded(whole)),)):
            spelt, line, cells = marshal.loads(stored)
            if spelt == whole or not _is_another_file(spelt, whole):
                tables.setdefault(number, []).append(Row(self._tables[number], line, cells))
        return tuple(tables[max(tables)]) if tables else ()

    def _whole(self, path: str) -> str:
        """Links to one file stay distinct, as they have rows of their own."""
        folder, name = os.path.split(path.replace("\0", ""))
        return f"{self._real_folder(folder)}{os.sep}{name}"


def _is_another_file(first: str, second: str) -> bool:
    try:
        return not os.path.samefile(first, second)  # noqa: PTH121
    except OSError:
        return False
