"""The review database, and where files are kept."""

import io
import shutil
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.decision.prediction import Prediction
from triradius.errors import DataError
from triradius.patterns import PATTERNS
from triradius.tables.text import printable
from triradius.web.review.database import FORMAT_VERSION
from triradius.web.review.decisions import UNUSABLE, Decision
from triradius.web.review.findings import Findings
from triradius.web.review.places import FOLDER, Place, Places
from triradius.web.review.store import Store

ROW = Prediction(source=None, status="classified", label="arch", confidence=0.9, model="m@1")


def add(store, *names, content=None, inode=0, modified=1, rows=(ROW,)):
    store.record(
        (Place(FOLDER, name), name, Findings(content or name, "stamp", inode, modified, "", list(rows)))
        for name in names
    )


def verdicts(store):
    return {entry.name: entry.verdict for entry in store.entries()}


@pytest.fixture
def opened(tmp_path):
    """Opens one database under any settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(closing(Store(tmp_path / "review.sqlite", settings)))


@settings(max_examples=30)
@given(
    st.lists(
        st.sampled_from(["undo", "redo"])
        | st.tuples(st.sampled_from("abc"), st.sampled_from([*PATTERNS, UNUSABLE])),
        min_size=8,
        max_size=16,
    )
)
def test_undo_and_redo_walk_the_decisions_in_order(tmp_path_factory, steps):
    with closing(Store(tmp_path_factory.mktemp("store") / "review.sqlite", {})) as store:
        add(store, *"abc")
        ids, made, undone = {entry.name: entry.id for entry in store.entries()}, [], []
        for step in steps:
            if step in ("undo", "redo"):
                source, target = (made, undone) if step == "undo" else (undone, made)
                taken = getattr(store, step)()
                assert (taken and taken.name) == (source[-1][0] if source else None)
                target += [source.pop()] if source else []
            else:
                store.decide(ids[step[0]], Decision(step[1]))
                made.append(step)
                undone.clear()
        assert verdicts(store) == dict.fromkeys("abc") | dict(made)


@pytest.mark.parametrize(
    ("before", "after", "heir"),
    [
        pytest.param({"a": (1, 1), "copy": (2, 1)}, {"copy": (2, 1), "new": (1, 1)}, "new", id="renamed"),
        pytest.param({"a": (1, 1), "copy": (2, 1)}, {"copy": (2, 1)}, None, id="removed"),
        pytest.param({"a": (1, 1), "copy": (2, 1)}, {"x": (2, 1), "y": (1, 1)}, "y", id="both renamed"),
        pytest.param({"a": (1, 1)}, {"copy": (1, 2)}, None, id="a later copy gets the freed inode"),
        pytest.param({"a": (1, 1), "link": (1, 1)}, {"link": (1, 1)}, None, id="hard link"),
        pytest.param({"a": (0, 1)}, {"new": (0, 1)}, "new", id="renamed, without inodes"),
        pytest.param({"a": (0, 1), "copy": (0, 1)}, {"x": (0, 1)}, None, id="either, without inodes"),
        pytest.param({"a": (0, 1)}, {"x": (0, 1), "y": (0, 1)}, None, id="two heirs, without inodes"),
    ],
)
def test_a_decision_follows_its_file_or_waits(opened, before, after, heir):
    store = opened()

    def scan(files):
        store.reconcile({Place(FOLDER, name): ("stamp", "") for name in files})
        for name, (inode, modified) in files.items():
            add(store, name, content="same", inode=inode, modified=modified)
        store.follow_renames()
        return [name for name, verdict in verdicts(store).items() if verdict]

    scan(before)
    store.decide(store.entries()[0].id, Decision("whorl"))
    assert scan(after) == ([heir] if heir else [])
    assert scan(before) == ["a"]


def test_a_decision_stays_with_its_finger_however_a_release_cuts_the_image(opened):
    def parts(*lefts):
        return [replace(ROW, part=part, box=(left, 0, left + 100, 150)) for part, left in enumerate(lefts)]

    first, later, uncut = opened(release=1), opened(release=2), opened(release=3)
    add(first, "slap", rows=parts(200, 400))
    first.decide(first.entries()[0].id, Decision("whorl"))
    add(later, "slap", rows=parts(0, 210, 390))
    add(uncut, "slap")
    assert [entry.verdict for entry in later.entries() + uncut.entries()] == [None, "whorl", None, None]


def test_loops_and_tracings_turn_with_the_picture(opened):
    plain, flipped = opened(), opened(mirrored=True)
    add(plain, "a")
    add(flipped, "a", rows=[replace(ROW, mirrored=True)])
    before = flipped.version()
    plain.decide(plain.entries()[0].id, Decision("left_loop"))
    assert (verdicts(plain), verdicts(flipped)) == ({"a": "left_loop"}, {"a": "right_loop"})
    assert flipped.version() != before
    plain.decide(plain.entries()[0].id, Decision("whorl", {"second_label": "left_loop", "tracing": "I"}))
    assert flipped.entries()[0].decision.details == {"second_label": "right_loop", "tracing": "O"}


def test_a_count_goes_with_the_class_and_the_points_that_it_was_for(opened):
    counted = Decision().changed({"ridge_count": 12, "finger": 3}, "left_loop")
    assert counted.changed({"verdict": "left_loop"}, "left_loop").measures() == {"ridge_count": 12}
    assert counted.changed({"verdict": "whorl"}, "left_loop").details == {"finger": 3}
    assert counted.changed({"points": {"cores": [], "deltas": []}}, "left_loop").measures() == {}
    assert Decision("arch", {"second_label": "whorl"}).changed({"verdict": "whorl"}, None).details == {}

    first, later = opened(model=1), opened(model=2)
    add(first, "a", rows=[replace(ROW, label="left_loop")])
    add(later, "a", rows=[replace(ROW, label="whorl")])
    first.decide(first.entries()[0].id, counted)
    assert [store.entries()[0].decision.measures() for store in (first, later)] == [{"ridge_count": 12}, {}]


def test_an_id_from_one_review_names_nothing_in_another(tmp_path):
    with closing(Store(tmp_path / "one", {})) as one, closing(Store(tmp_path / "two", {})) as two:
        add(one, "a")
        add(two, "b")
        assert two.named([one.entries()[0].id]) == []


def test_the_migration_keeps_every_value_and_gives_the_tables_of_a_new_database(tmp_path, opened):
    def read(path, query):
        with closing(sqlite3.connect(path)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(query)]

    released, migrated = tmp_path / "released", tmp_path / "review.sqlite"
    for copy in released, migrated:
        shutil.copy(Path(__file__).with_name("released-review") / "store" / "review.sqlite", copy)
    opened()
    for table in "files", "answers", "decisions", "sqlite_sequence":
        old = read(released, f"SELECT * FROM {table}")
        assert read(migrated, f"SELECT {', '.join(old[0])} FROM {table}") == old
    Store(tmp_path / "new", {}).close()
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert read(migrated, schema) == read(tmp_path / "new", schema)
    assert read(migrated, "PRAGMA foreign_key_check") == []
    times = read(migrated, "SELECT stamp, modified FROM files WHERE present")
    assert [row["modified"] for row in times] == [int(row["stamp"].split()[1]) for row in times]


def test_a_database_of_format_1_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "review.sqlite")) as old:
        old.executescript(Path(__file__).with_name("review-format-1.sql").read_text())
    with closing(Store(tmp_path / "review.sqlite", {"model": "later"})) as store:
        add(store, "a.png")
        [entry] = store.entries()
        assert (entry.verdict, entry.decision.shown["model"]) == ("whorl", "m@1")
        assert store.undo().entry.verdict is None


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            f"PRAGMA application_id = {int.from_bytes(b'3rad')}; PRAGMA user_version = {FORMAT_VERSION + 1}",
            "newer.*upgrade",
        ),
        ("CREATE TABLE accounts (id)", "not a Triradius review database"),
        (None, "Restore it from a backup"),
    ],
)
def test_a_database_that_cannot_be_used_is_named_and_left_alone(tmp_path, script, message):
    path = tmp_path / "review.sqlite"
    if script:
        with closing(sqlite3.connect(path)) as other:
            other.executescript(script)
    else:
        path.write_text("Not a database. " * 50)
    before = path.read_bytes()
    with pytest.raises(DataError, match=message):
        Store(path, {})
    assert path.read_bytes() == before


@settings(max_examples=20)
@given(st.text(max_size=300) | st.sampled_from(["../../up.png", "/etc/a", "..", "C:\\a.png", "𠀀" * 200]))
def test_a_dropped_file_of_any_name_stays_in_the_store_and_replaces_nothing(tmp_path_factory, name):
    places = Places.prepare(None, tmp_path_factory.mktemp("store"))
    kept = [places.keep(printable(name), io.BytesIO(data)) for data in (b"one", b"two", b"one")]
    assert [places.path(place).read_bytes() for place in kept] == [b"one", b"two", b"one"]
    assert all(places.path(place).parent.parent == places.store / "dropped" for place in kept)
    assert kept[0] == kept[2]
