"""The review database, and where files are kept."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.decision.prediction import Prediction
from triradius.errors import DataError
from triradius.patterns import PATTERNS
from triradius.tables.text import printable
from triradius.web.review.places import FOLDER, Place, Places
from triradius.web.review.store import UNUSABLE, Store
from triradius.web.tasks import Examined

ROW = Prediction(source=None, status="classified", label="arch", confidence=0.9, model="m@1")


def add(store, *names, content=None):
    store.record(
        (Place(FOLDER, name), name, Examined(content or name, "stamp", [(ROW, None)])) for name in names
    )


def verdicts(store):
    return {entry.name: entry.verdict for entry in store.entries()}


@settings(max_examples=20)
@given(st.lists(st.none() | st.tuples(st.sampled_from("abc"), st.sampled_from([*PATTERNS, UNUSABLE]))))
def test_undo_unwinds_decisions_in_order(tmp_path_factory, steps):
    with closing(Store(tmp_path_factory.mktemp("store") / "review.sqlite", {})) as store:
        add(store, *"abc")
        ids, made = {entry.name: entry.id for entry in store.entries()}, []
        for step in steps[:12]:
            if step:
                store.decide(ids[step[0]], step[1])
                made.append(step)
            else:
                undone = store.undo()
                assert (undone and undone.name) == (made.pop()[0] if made else None)
        assert verdicts(store) == dict.fromkeys("abc") | dict(made)


def test_a_copy_takes_a_decision_only_when_its_original_goes(tmp_path):
    with closing(Store(tmp_path / "review.sqlite", {})) as store:
        add(store, "a", "b", content="same")
        store.decide(store.entries()[0].id, "whorl")
        store.follow_renames()
        assert verdicts(store) == {"a": "whorl", "b": None}
        store.reconcile({Place(FOLDER, "b"): "stamp"})
        store.follow_renames()
        assert verdicts(store) == {"b": "whorl"}


def test_a_loop_turns_with_the_picture(tmp_path):
    path = tmp_path / "review.sqlite"
    with closing(Store(path, {})) as plain, closing(Store(path, {"mirrored": True})) as flipped:
        add(plain, "a")
        add(flipped, "a")
        before = flipped.version()
        plain.decide(plain.entries()[0].id, "left_loop")
        assert (verdicts(plain), verdicts(flipped)) == ({"a": "left_loop"}, {"a": "right_loop"})
        assert flipped.version() != before


def test_an_id_from_one_review_names_nothing_in_another(tmp_path):
    with closing(Store(tmp_path / "one", {})) as one, closing(Store(tmp_path / "two", {})) as two:
        add(one, "a")
        add(two, "b")
        assert not two.decide(one.entries()[0].id, "whorl")


def test_a_database_of_format_1_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "review.sqlite")) as old:
        old.executescript(Path(__file__).with_name("review-format-1.sql").read_text())
    with closing(Store(tmp_path / "review.sqlite", {"model": "later"})) as store:
        add(store, "a.png")
        [entry] = store.entries()
        assert (entry.verdict, entry.decision.shown["model"]) == ("whorl", "m@1")
        assert store.undo().verdict is None


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (f"PRAGMA application_id = {int.from_bytes(b'3rad')}; PRAGMA user_version = 2", "version 2.*upgrade"),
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
