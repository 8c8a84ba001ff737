"""The review database's format. Every later release must open it: change it only with a new version."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from triradius.errors import DataError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"3rad")

_TABLES = (
    """CREATE TABLE files (             -- One version of one file. No row is ever deleted.
        id INTEGER PRIMARY KEY,
        origin TEXT NOT NULL,           -- 'folder' or 'dropped'
        path BLOB NOT NULL,             -- Below the opened folder or the store's `dropped`, with slashes.
        name TEXT NOT NULL,             -- As shown.
        sha256 TEXT NOT NULL,           -- Empty if the file could not be read.
        stamp TEXT NOT NULL,            -- Size and times when it was read.
        present INTEGER NOT NULL,       -- Whether this version is on disk now.
        UNIQUE (origin, path, sha256)
    )""",
    """CREATE TABLE answers (           -- What one model said of one print. No row ever changes.
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        file INTEGER NOT NULL REFERENCES files,
        print_index INTEGER NOT NULL,
        settings TEXT NOT NULL,         -- JSON: the model, the release and the options.
        mirrored INTEGER NOT NULL,
        several INTEGER NOT NULL,       -- Whether the file holds other prints too.
        impression INTEGER,
        prediction TEXT NOT NULL,       -- JSON: the row that `classify` gives.
        UNIQUE (file, settings, print_index)
    )""",
    """CREATE TABLE decisions (         -- A print's verdict is its last decision that is not undone.
        id INTEGER PRIMARY KEY,
        file INTEGER NOT NULL REFERENCES files,       -- Follows the image when its file is renamed.
        print_index INTEGER NOT NULL,
        answer INTEGER NOT NULL REFERENCES answers,   -- What the examiner was shown.
        verdict TEXT NOT NULL,          -- A class, or 'unusable'.
        made_at TEXT NOT NULL,          -- UTC
        undone_at TEXT
    )""",
    "CREATE INDEX files_by_content ON files (sha256)",
    "CREATE INDEX decisions_by_print ON decisions (file, print_index)",
)


def connect(path: Path) -> sqlite3.Connection:
    """Open the database at `path`, making it if need be. One that cannot be used is left untouched."""
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path)) as first, first:
            first.execute("BEGIN IMMEDIATE")
            _check_or_create(first, path)
        connection = sqlite3.connect(path, check_same_thread=False, isolation_level="IMMEDIATE")
        connection.row_factory = sqlite3.Row
        # A commit is on the disk before it returns, so it survives a power cut as well as a kill.
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
        )
    except sqlite3.Error as error:
        raise DataError(
            f"Cannot open the review database {path}: {error}. "
            "Restore it from a backup, or give another --store."
        ) from error
    return connection


def _check_or_create(connection: sqlite3.Connection, path: Path) -> None:
    owner, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if version > FORMAT_VERSION and owner == APPLICATION_ID:
        raise DataError(
            f"The review database {path} has format version {version}, newer than the {FORMAT_VERSION} "
            "that this release reads; upgrade Triradius."
        )
    if owner == APPLICATION_ID:
        return
    if tables:
        raise DataError(f"{path} is not a Triradius review database; give another --store.")
    for statement in _TABLES:
        connection.execute(statement)
    # Ids start at random, so that a page left open on one review can name no print of another.
    connection.execute("INSERT INTO sqlite_sequence VALUES ('answers', ?)", (secrets.randbits(50),))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
