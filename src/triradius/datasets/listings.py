"""The rows of label tables, found by the file that they name, in flat memory."""

import marshal
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from triradius.datasets.file_index import FileIndex
from triradius.tables.reader import Row
from triradius.tables.text import folded


class Listings:
    """A path is found though a table spells it with other slashes, letter case or accents."""

    def __init__(self) -> None:
        self._index = FileIndex("number", "row", normalised=folded)
        self._tables: list[Path] = []

    def add(self, table: Path, rows: Iterable[Row]) -> None:
        """Take the rows of one table, each of which names a file."""
        self._tables.append(table)
        number, folder = len(self._tables) - 1, str(table.parent)

        def records() -> Iterator[tuple[str, int, bytes]]:
            for row in rows:
                text = row.cells["file"]
                spellings = {os.path.join(folder, each) for each in (text, text.replace("\\", "/"))}  # noqa: PTH118
                # The result files of `classify` name a file from the folder where the command ran.
                for path in set(
                    map(self._index.whole, spellings | {text} if "status" in row.cells else spellings)
                ):
                    yield path, number, marshal.dumps((path, row.line, row.cells))

        self._index.add(records())

    def find(self, path: str) -> tuple[Row, ...]:
        """A file's rows in the last table to list it."""
        whole = self._index.whole(path)
        tables: dict[int, list[Row]] = {}
        for number, stored in self._index.find(path):
            spelt, line, cells = marshal.loads(stored)
            if spelt == whole or not _is_another_file(spelt, whole):
                tables.setdefault(number, []).append(Row(self._tables[number], line, cells))
        return tuple(tables[max(tables)]) if tables else ()


def _is_another_file(first: str, second: str) -> bool:
    try:
        return not os.path.samefile(first, second)  # noqa: PTH121
    except OSError:
        return False
