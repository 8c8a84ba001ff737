"""The review database's format. Every later release must open it: change it only with a new version."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from triradius.errors import DataError

FORMAT_VERSION = 2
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
        inode TEXT,                     -- With `modified`, tells a renamed file from a copy. '0' if unknown.
        modified INTEGER,               -- In nanoseconds. Null if this file cannot be told from a copy.
        told TEXT NOT NULL DEFAULT '',  -- A digest of the fingers and mirroring that tables and names give.
        UNIQUE (origin, path, sha256)
    )""",
    """CREATE TABLE regions (           -- One finger of a slap or a card, however a release cuts it.
        id INTEGER PRIMARY KEY,
        sha256 TEXT NOT NULL,
        print_index INTEGER NOT NULL,
        box TEXT NOT NULL               -- JSON: left, top, right and bottom, as first cut.
    )""",
    """CREATE TABLE answers (           -- What one model said of one print. No row ever changes.
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        file INTEGER NOT NULL REFERENCES files,
        print_index INTEGER NOT NULL,   -- Which image of the file.
        region INTEGER NOT NULL,        -- One of `regions`, or 0 for an image's only print.
        settings TEXT NOT NULL,         -- JSON: the model, the release and the options.
        told TEXT NOT NULL DEFAULT '',  -- The file's, when it was read.
        mirrored INTEGER NOT NULL,
        several INTEGER NOT NULL,       -- Whether the file holds other prints too.
        several_positions INTEGER NOT NULL DEFAULT 0, -- Whether they state more than one finger.
        impression INTEGER,
        prediction TEXT NOT NULL,       -- JSON: the row that `classify` gives.
        UNIQUE (file, settings, told, print_index, region)
    )""",
    """CREATE TABLE decisions (         -- A print stands as its last decision that is not undone has it.
        id INTEGER PRIMARY KEY,
        file INTEGER NOT NULL REFERENCES files,       -- Follows the image when its file is renamed.
        print_index INTEGER NOT NULL,
        region INTEGER NOT NULL,
        answer INTEGER NOT NULL REFERENCES answers,   -- What the examiner was shown.
        verdict TEXT,                   -- A class, 'unusable', 'missing' or 'scarred'; or null.
        details TEXT NOT NULL,          -- JSON: the count, subtype, tracing, second class, finger and points.
        made_at TEXT NOT NULL,          -- UTC
        undone_at TEXT,
        redoable INTEGER NOT NULL DEFAULT 0           -- Undone, with no new decision since.
    )""",
    "CREATE INDEX files_by_content ON files (sha256)",
    "CREATE INDEX regions_by_image ON regions (sha256, print_index)",
    "CREATE INDEX decisions_by_print ON decisions (file, print_index, region)",
    "CREATE INDEX decisions_to_redo ON decisions (id) WHERE redoable",
)

#: Version 1 knew whole images and verdicts alone. Its tables make way for the present ones, and are copied.
_FROM_VERSION_1 = (
    "DROP INDEX files_by_content",
    "DROP INDEX decisions_by_print",
    *(f"ALTER TABLE {name} RENAME TO old_{name}" for name in ("files", "answers", "decisions")),
    *_TABLES,
    "UPDATE sqlite_sequence SET name = 'answers' WHERE name = 'old_answers'",
    # A stamp holds the size, the time modified and the time changed. A cast reads a text's first number.
    "INSERT INTO files (id, origin, path, name, sha256, stamp, present, inode, modified) SELECT *, '0', "
    "iif(present AND instr(stamp, ' '), CAST(substr(stamp, instr(stamp, ' ')) AS INTEGER), NULL) "
    "FROM old_files",
    "INSERT INTO answers "
    "(id, file, print_index, settings, mirrored, several, impression, prediction, region) "
    "SELECT *, 0 FROM old_answers",
    "INSERT INTO decisions (id, file, print_index, answer, verdict, made_at, undone_at, region, details) "
    "SELECT *, 0, '{}' FROM old_decisions",
    *(f"DROP TABLE old_{name}" for name in ("decisions", "answers", "files")),
)


def connect(path: Path) -> sqlite3.Connection:
    """Open the database at `path`, made or upgraded if need be. One that cannot be used is left untouched."""
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path)) as first, first:
            first.execute("BEGIN IMMEDIATE")
            _bring_up_to_date(first, path)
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


def _bring_up_to_date(connection: sqlite3.Connection, path: Path) -> None:
    owner, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if version > FORMAT_VERSION and owner == APPLICATION_ID:
        raise DataError(
            f"The review database {path} has format version {version}, newer than the {FORMAT_VERSION} "
            "that this release reads; upgrade Triradius."
        )
    if owner == APPLICATION_ID and version == FORMAT_VERSION:
        return
    if owner != APPLICATION_ID and tables:
        raise DataError(f"{path} is not a Triradius review database; give another --store.")
    for statement in _FROM_VERSION_1 if tables else _TABLES:
        connection.execute(statement)
    if not tables:
        # Ids start at random, so that a page left open on one review can name no print of another.
        connection.execute("INSERT INTO sqlite_sequence VALUES ('answers', ?)", (secrets.randbits(50),))
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
