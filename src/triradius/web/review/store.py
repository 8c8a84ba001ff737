"""Reading and writing the review database."""

import json
import os
import secrets
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from triradius.fingers import is_stated
from triradius.web.review.database import FORMAT_VERSION, connect
from triradius.web.review.decisions import Decision
from triradius.web.review.findings import Findings
from triradius.web.review.places import Place

_NOW = "strftime('%Y-%m-%dT%H:%M:%fZ')"
_ENTRIES = """
    SELECT answers.*, origin, path, name, sha256, stamp,
           decisions.id AS decision, verdict, details, made_at,
           shown.mirrored AS shown_mirrored, shown.prediction AS shown_prediction
    FROM answers
    CROSS JOIN files ON (files.id, files.told) = (answers.file, answers.told)
    LEFT JOIN decisions ON decisions.id = (
        SELECT max(id) FROM decisions WHERE undone_at IS NULL
        AND (file, print_index, region) = (answers.file, answers.print_index, answers.region)
    )
    LEFT JOIN answers AS shown ON shown.id = decisions.answer
    WHERE present AND answers.settings = ?
"""
#: Whether the files `a` and `b` could be one file under two names: a rename keeps bytes, time and inode.
_ALIKE = """
    a.id != b.id AND a.sha256 = b.sha256 AND a.sha256 != '' AND a.modified = b.modified
    AND (a.inode = b.inode OR '0' IN (a.inode, b.inode))
"""
_DECIDED = "EXISTS (SELECT 1 FROM decisions WHERE file = {}.id AND undone_at IS NULL)"
#: Two cuts are of the same finger when they share more than this much of the area that they cover.
_SAME_FINGER = 0.5
_UNDECIDED = Decision()


@dataclass(frozen=True, slots=True)
class Entry:
    """One print under review, with the present model's row for it."""

    id: int
    place: Place
    name: str
    sha256: str
    stamp: str
    told: str
    #: Whether its file holds other prints too, and whether they state more than one finger.
    several: bool
    several_positions: bool
    row: dict[str, Any]
    decision: Decision

    @property
    def verdict(self) -> str | None:
        return self.decision.verdict


class Step(NamedTuple):
    """A decision that was undone or redone: its file's name, what it set, and its print if that is here."""

    name: str
    change: dict[str, Any]
    entry: Entry | None


class Store:
    """The review as seen under one model and its settings. Safe to share among threads."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self._connection = connect(path)
        self._settings = json.dumps(settings | {"format": FORMAT_VERSION}, sort_keys=True)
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

    def invalidate(self) -> None:
        """Make every page fetch its prints anew."""
        with self.held():
            self._changes += 1

    def entries(self, after: int = 0, limit: int = -1) -> list[Entry]:
        """The prints whose id is past `after`, in the order in which they arrived."""
        return self._entries("answers.id > ? ORDER BY answers.id LIMIT ?", after, limit)

    def named(self, ids: Sequence[int]) -> list[Entry]:
        """Those of `ids` that are under review."""
        return self._entries("answers.id IN (SELECT value FROM json_each(?))", json.dumps(ids))

    def decide(self, answer: int, decision: Decision) -> None:
        """Save a decision on the print that `answer` is about."""
        with self.held() as db:
            db.execute("UPDATE decisions SET redoable = 0 WHERE redoable")
            db.execute(
                "INSERT INTO decisions (file, print_index, region, answer, verdict, details, made_at) "
                f"SELECT file, print_index, region, id, ?, ?, {_NOW} FROM answers WHERE id = ?",
                (decision.verdict, json.dumps(decision.details), answer),
            )
            self._changes += 1

    def undo(self) -> Step | None:
        """Take back the last decision, even if its file has gone."""
        return self._step("undone_at IS NULL ORDER BY id DESC", f"undone_at = {_NOW}, redoable = 1")

    def redo(self) -> Step | None:
        """Restore the decision that was undone last, unless one has been made since."""
        return self._step("redoable ORDER BY id", "undone_at = NULL, redoable = 0")

    def reconcile(self, files: dict[Place, tuple[str, str]]) -> set[Place]:
        """Given each file's stamp and `told`, hide those gone or changed; give those that are up to date."""
        with self.held() as db:
            current, gone = set(), []
            for row in db.execute(
                "SELECT *, EXISTS (SELECT 1 FROM answers WHERE (file, settings, told) = "
                "(files.id, ?, files.told)) AS answered FROM files WHERE present",
                (self._settings,),
            ):
                if files.get(_place(row)) != (row["stamp"], row["told"]):
                    gone.append((row["id"],))
                elif row["answered"]:
                    current.add(_place(row))
            # A file with a twin, such as a hard link, has no heir: the twin would pass for its new name.
            db.executemany(
                f"UPDATE files AS a SET modified = NULL WHERE id = ? AND {_DECIDED.format('a')} "
                f"AND EXISTS (SELECT 1 FROM files AS b WHERE b.present AND {_ALIKE})",
                gone,
            )
            db.executemany("UPDATE files SET present = 0 WHERE id = ?", gone)
            self._changes += bool(gone)
            return current

    def contents(self) -> dict[Place, str]:
        """The SHA-256 of each file under review."""
        with self.held() as db:
            return {_place(row): row["sha256"] for row in db.execute("SELECT * FROM files WHERE present")}

    def dropped(self) -> dict[Place, str]:
        """The name that each dropped file came with, the oldest first."""
        with self.held() as db:
            return {
                _place(row): row["name"]
                for row in db.execute("SELECT * FROM files WHERE origin = 'dropped' ORDER BY id")
            }

    def hide(self, place: Place) -> None:
        with self.held() as db:
            db.execute(
                "UPDATE files SET present = 0 WHERE origin = ? AND path = ?",
                (place.origin, os.fsencode(place.path)),
            )
            self._changes += 1

    def record(self, files: Iterable[tuple[Place, str, Findings]]) -> int:
        """Save what was found in each (place, name, findings); give how many were not under review yet."""
        with self.held() as db:
            return sum(self._record(db, *file) for file in files)

    def follow_renames(self) -> None:
        """Pass a vanished file's decisions to the same file under its new name, and never to a copy."""
        with self.held() as db:
            pairs = db.execute(
                f"SELECT a.id, b.id FROM files AS a CROSS JOIN files AS b ON b.present AND {_ALIKE} "
                f"WHERE NOT a.present AND {_DECIDED.format('a')} AND NOT {_DECIDED.format('b')}"
            ).fetchall()
            claims = Counter(file for pair in pairs for file in pair)
            sure = [(heir, gone) for gone, heir in pairs if claims[gone] == claims[heir] == 1]
            db.executemany("UPDATE decisions SET file = ? WHERE file = ?", sure)
            self._changes += bool(sure)

    def _step(self, which: str, update: str) -> Step | None:
        with self.held() as db:
            row = db.execute(f"SELECT * FROM decisions WHERE {which} LIMIT 1").fetchone()
            if row is None:
                return None
            db.execute(f"UPDATE decisions SET {update} WHERE id = ?", (row["id"],))
            self._changes += 1
            key = (row["file"], row["print_index"], row["region"])
            before = db.execute(
                "SELECT * FROM decisions WHERE (file, print_index, region) = (?, ?, ?) "
                "AND id < ? AND undone_at IS NULL ORDER BY id DESC",
                (*key, row["id"]),
            ).fetchone()
            (name,) = db.execute("SELECT name FROM files WHERE id = ?", key[:1]).fetchone()
            here = self._entries("(answers.file, answers.print_index, answers.region) = (?, ?, ?)", *key)
            change = _said(row).since(_said(before) if before else _UNDECIDED)
            return Step(name, change, here[0] if here else None)

    def _record(self, db: sqlite3.Connection, place: Place, name: str, found: Findings) -> bool:
        key = (place.origin, os.fsencode(place.path), found.sha256)
        known = db.execute(
            "SELECT present FROM files WHERE origin = ? AND path = ? AND sha256 = ?", key
        ).fetchone()
        (file,) = db.execute(
            "INSERT INTO files (origin, path, sha256, name, stamp, inode, modified, told, present) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1) ON CONFLICT DO UPDATE "
            "SET (stamp, inode, modified, told, present) = "
            "(excluded.stamp, excluded.inode, excluded.modified, excluded.told, 1) RETURNING id",
            (*key, name, found.stamp, str(found.inode), found.modified, found.told),
        ).fetchone()
        prints_in, taken = Counter(row.index for row in found.rows), set[int]()
        several = (len(found.rows) > 1, len({row.finger for row in found.rows if is_stated(row.finger)}) > 1)
        for row in found.rows:
            region = 0
            if row.box and prints_in[row.index] > 1:
                region = _region(db, found.sha256, row.index, row.box, taken)
                taken.add(region)
            answer = (row.mirrored, row.impression, json.dumps(row.to_dict()))
            db.execute(
                "INSERT OR IGNORE INTO answers (file, print_index, region, settings, told, several, "
                "several_positions, mirrored, impression, prediction) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (file, row.index, region, self._settings, found.told, *several, *answer),
            )
        # A file that comes back has old ids, which a page that asks only for new prints would miss.
        self._changes += bool(known and not known["present"])
        return not (known and known["present"])

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        with self.held() as db:
            rows = db.execute(f"{_ENTRIES} AND {condition}", (self._settings, *values)).fetchall()
        return [_entry(row) for row in rows]


def _place(row: sqlite3.Row) -> Place:
    return Place(row["origin"], os.fsdecode(row["path"]))


def _said(row: sqlite3.Row) -> Decision:
    return Decision(row["verdict"], json.loads(row["details"]))


def _entry(row: sqlite3.Row) -> Entry:
    prediction, decision = json.loads(row["prediction"]), _UNDECIDED
    if row["decision"] is not None:
        shown, details = json.loads(row["shown_prediction"]), json.loads(row["details"])
        decision = Decision(row["verdict"], details, row["decision"], row["made_at"], shown)
        decision = decision.beside(prediction, flipped=row["shown_mirrored"] != row["mirrored"])
    return Entry(
        id=row["id"],
        place=_place(row),
        name=row["name"],
        sha256=row["sha256"],
        stamp=row["stamp"],
        told=row["told"],
        several=bool(row["several"]),
        several_positions=bool(row["several_positions"]),
        row=prediction,
        decision=decision,
    )


def _region(db: sqlite3.Connection, sha256: str, index: int, box: Sequence[int], taken: set[int]) -> int:
    """The finger that lies in `box`. A release may number the parts anew, so they go by their places."""
    known = db.execute("SELECT id, box FROM regions WHERE (sha256, print_index) = (?, ?)", (sha256, index))
    overlaps = [(_overlap(box, json.loads(other)), region) for region, other in known if region not in taken]
    share, region = max(overlaps, default=(0, 0))
    if share > _SAME_FINGER:
        return region
    added = "INSERT INTO regions (sha256, print_index, box) VALUES (?, ?, ?) RETURNING id"
    return db.execute(added, (sha256, index, json.dumps(box))).fetchone()[0]


def _overlap(one: Sequence[int], other: Sequence[int]) -> float:
    def area(left: int, top: int, right: int, bottom: int) -> int:
        return max(0, right - left) * max(0, bottom - top)

    shared = area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
    return shared / max(1, area(*one) + area(*other) - shared)
