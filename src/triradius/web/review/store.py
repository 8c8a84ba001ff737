"""Reading and writing the review database."""

import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triradius.patterns import mirror
from triradius.web.review.database import connect
from triradius.web.review.places import Place
from triradius.web.tasks import Examined

UNUSABLE = "unusable"

_NOW = "strftime('%Y-%m-%dT%H:%M:%fZ')"
_ENTRIES = """
    SELECT answers.*, origin, path, name, sha256, stamp, verdict, made_at,
           shown.mirrored AS shown_mirrored, shown.prediction AS shown_prediction
    FROM answers
    CROSS JOIN files ON files.id = answers.file
    LEFT JOIN decisions ON decisions.id = (
        SELECT max(id) FROM decisions
        WHERE file = answers.file AND print_index = answers.print_index AND undone_at IS NULL
    )
    LEFT JOIN answers AS shown ON shown.id = decisions.answer
    WHERE present AND answers.settings = ?
"""


@dataclass(frozen=True, slots=True)
class Decision:
    """An examiner's verdict, with the model's row that it was made on."""

    verdict: str
    made_at: str
    shown: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Entry:
    """One print under review, with the present model's row for it."""

    id: int
    place: Place
    name: str
    sha256: str
    stamp: str
    several: bool
    impression: int | None
    row: dict[str, Any]
    decision: Decision | None

    @property
    def verdict(self) -> str | None:
        return self.decision.verdict if self.decision else None


class Store:
    """The review as seen under one model and its settings. Safe to share among threads."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self._connection = connect(path)
        self._settings = json.dumps(settings, sort_keys=True)
        self._mirrored = bool(settings.get("mirrored"))
        self._lock = threading.RLock()
        self._changes = secrets.randbits(48)

    @contextmanager
    def held(self) -> Iterator[sqlite3.Connection]:
        """Keep other threads out. What is written inside is committed when the innermost block ends."""
        with self._lock, self._connection:
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def version(self) -> str:
        """Differs after any change, here or by another server, that is more than new prints."""
        with self.held() as db:
            return f"{self._changes}.{db.execute('PRAGMA data_version').fetchone()[0]}"

    def entries(self, after: int = 0, limit: int = -1) -> list[Entry]:
        """The prints whose id is past `after`, in the order in which they arrived."""
        return self._entries("answers.id > ? ORDER BY answers.id LIMIT ?", after, limit)

    def named(self, ids: Sequence[int]) -> list[Entry]:
        """Those of `ids` that are under review."""
        return self._entries("answers.id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def decide(self, answer: int, verdict: str) -> bool:
        """Save a verdict on the print that `answer` is about; false if there is no such answer."""
        with self.held() as db:
            self._changes += 1
            return bool(
                db.execute(
                    "INSERT INTO decisions (file, print_index, answer, verdict, made_at) "
                    f"SELECT file, print_index, id, ?, {_NOW} FROM answers WHERE id = ?",
                    (verdict, answer),
                ).rowcount
            )

    def undo(self) -> Entry | None:
        """Take back the last decision on a print that is under review, and give that print."""
        with self.held() as db:
            last = db.execute(
                "SELECT decisions.id, answers.id FROM decisions CROSS JOIN answers USING (file, print_index) "
                "CROSS JOIN files ON files.id = file WHERE undone_at IS NULL AND present AND settings = ? "
                "ORDER BY decisions.id DESC LIMIT 1",
                (self._settings,),
            ).fetchone()
            if last is None:
                return None
            db.execute(f"UPDATE decisions SET undone_at = {_NOW} WHERE id = ?", (last[0],))
            self._changes += 1
            return self.named([last[1]])[0]

    def last_decision_is_hidden(self) -> bool:
        """Whether the last decision is on a file that is gone, or that the present model has not seen."""
        with self.held() as db:
            last = db.execute(
                "SELECT NOT (present AND files.id IN (SELECT file FROM answers WHERE settings = ?)) "
                "FROM decisions CROSS JOIN files ON files.id = decisions.file WHERE undone_at IS NULL "
                "ORDER BY decisions.id DESC LIMIT 1",
                (self._settings,),
            ).fetchone()
        return bool(last and last[0])

    def invalidate(self) -> None:
        """Make every page fetch its prints anew."""
        with self.held():
            self._changes += 1

    def reconcile(self, stamps: dict[Place, str]) -> set[Place]:
        """Hide each file that has gone or changed; give the places that need no new look."""
        with self.held() as db:
            current, gone = set(), []
            for row in db.execute(
                "SELECT *, EXISTS (SELECT 1 FROM answers WHERE file = files.id AND settings = ?) AS answered "
                "FROM files WHERE present",
                (self._settings,),
            ):
                if stamps.get(_place(row)) != row["stamp"]:
                    gone.append((row["id"],))
                elif row["answered"]:
                    current.add(_place(row))
            db.executemany("UPDATE files SET present = 0 WHERE id = ?", gone)
            self._changes += bool(gone)
            return current

    def dropped(self) -> dict[Place, str]:
        """The name that each dropped file came with."""
        with self.held() as db:
            return {
                _place(row): row["name"] for row in db.execute("SELECT * FROM files WHERE origin = 'dropped'")
            }

    def record(self, files: Iterable[tuple[Place, str, Examined]]) -> int:
        """Save what was found in each (place, name, findings); give how many were not under review yet."""
        with self.held() as db:
            return sum(self._record(db, *file) for file in files)

    def follow_renames(self) -> None:
        """Pass the decisions on each vanished file to an undecided one with the same bytes."""
        with self.held() as db:
            for gone, sha256 in db.execute(
                "SELECT id, sha256 FROM files WHERE NOT present AND sha256 != '' "
                "AND id IN (SELECT file FROM decisions WHERE undone_at IS NULL)"
            ).fetchall():
                heir = db.execute(
                    "SELECT id FROM files WHERE present AND sha256 = ? "
                    "AND NOT EXISTS (SELECT 1 FROM decisions WHERE file = files.id)",
                    (sha256,),
                ).fetchone()
                if heir:
                    db.execute("UPDATE decisions SET file = ? WHERE file = ?", (heir[0], gone))
                    self._changes += 1

    def _record(self, db: sqlite3.Connection, place: Place, name: str, found: Examined) -> bool:
        key = (place.origin, os.fsencode(place.path), found.sha256)
        known = db.execute(
            "SELECT present FROM files WHERE origin = ? AND path = ? AND sha256 = ?", key
        ).fetchone()
        (file,) = db.execute(
            "INSERT INTO files (origin, path, sha256, name, stamp, present) VALUES (?, ?, ?, ?, ?, 1) "
            "ON CONFLICT DO UPDATE SET stamp = excluded.stamp, present = 1 RETURNING id",
            (*key, name, found.stamp),
        ).fetchone()
        several = len(found.answers) > 1
        db.executemany(
            "INSERT OR IGNORE INTO answers "
            "(file, print_index, settings, mirrored, several, impression, prediction) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    file,
                    row.index,
                    self._settings,
                    self._mirrored,
                    several,
                    impression,
                    json.dumps(row.to_dict()),
                )
                for row, impression in found.answers
            ],
        )
        # A file that comes back has old ids, which a page that asks only for new prints would miss.
        self._changes += bool(known and not known["present"])
        return not (known and known["present"])

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        with self.held() as db:
            rows = db.execute(f"{_ENTRIES} AND {condition}", (self._settings, *values)).fetchall()
        return [
            Entry(
                id=row["id"],
                place=_place(row),
                name=row["name"],
                sha256=row["sha256"],
                stamp=row["stamp"],
                several=bool(row["several"]),
                impression=row["impression"],
                row=json.loads(row["prediction"]),
                decision=_decision(row),
            )
            for row in rows
        ]


def _place(row: sqlite3.Row) -> Place:
    return Place(row["origin"], os.fsdecode(row["path"]))


def _decision(row: sqlite3.Row) -> Decision | None:
    if row["verdict"] is None:
        return None
    # The verdict is about the picture that the examiner saw, which --mirrored flips.
    verdict = row["verdict"] if row["shown_mirrored"] == row["mirrored"] else mirror(row["verdict"])
    return Decision(verdict, row["made_at"], json.loads(row["shown_prediction"]))
