import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

import cv2
import numpy as np
import pytest

import triradius
from triradius import DataError, Gallery, TriradiusError, UsageError, embed
from triradius.search.store import Contents


@pytest.fixture(scope="module")
def built(prints, tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "gallery.index"
    return Gallery.build([prints / "first", prints / "blank.png", prints / "broken.png"], path, jobs=1)


@pytest.fixture
def copy(built, tmp_path):
    return Path(shutil.copy(built.path, tmp_path / "copy.index"))


def names(listings):
    return [Path(listing.source).name for listing in listings]


class TestEmbed:
    def test_it_is_a_plain_vector_that_is_nearest_to_its_mate(self, prints):
        first, second = (
            np.array([*map(embed, sorted((prints / own).glob("*.png")))]) for own in ("first", "second")
        )
        assert (first.dtype, first.shape) == (np.float32, (12, 192))
        assert np.linalg.norm(first, axis=1) == pytest.approx(1)
        assert (second @ first.T).argmax(1).tolist() == list(range(12))

    @pytest.mark.parametrize("zoom", [0.55, 0.8, 1.2, 2])
    def test_turn_and_scale_do_not_matter(self, prints, zoom):
        pixels = cv2.imread(str(prints / "first/ann-2.png"), 0)
        changed = cv2.resize(np.rot90(pixels), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        assert embed(pixels) @ embed(changed) > 0.7

    @pytest.mark.parametrize(("name", "reason"), [("blank.png", "blank"), ("broken.png", "damaged|cut_off")])
    def test_a_print_without_one_raises(self, prints, name, reason):
        with pytest.raises(DataError, match=reason):
            embed(prints / name)

    def test_it_needs_neither_pytorch_nor_scipy(self, prints):
        script = (
            "import sys, triradius as t; t.embed(sys.argv[1]); assert not {'torch', 'scipy'} & {*sys.modules}"
        )
        subprocess.run([sys.executable, "-c", script, prints / "first/ann-2.png"], check=True)


class TestSearch:
    def test_each_probe_gets_its_mate_first(self, built, prints):
        rows = built.search(prints / "second", 3)
        assert [row.rank for row in rows] == [1, 2, 3] * 12
        for best, second in zip(rows[::3], rows[1::3], strict=True):
            assert Path(best.source).name == Path(best.match_source).name
            assert f"{best.match_person}-{best.match_finger}.png" == Path(best.source).name
            assert best.score > second.score

    def test_arrays_bytes_and_paths_agree(self, built, prints):
        path = prints / "second/cy-3.png"
        found = [built.search(source, 50) for source in (path, path.read_bytes(), cv2.imread(str(path), 0))]
        assert len({tuple((row.match_source, row.score) for row in rows) for rows in found}) == 1
        assert len(found[0]) == len(built) == 12

    def test_a_refused_probe_has_a_row_and_no_candidates(self, built, prints):
        blank, broken = built.search([prints / "blank.png", prints / "broken.png"])
        assert (blank.status, blank.reason, blank.rank, blank.match_source) == (
            "refused",
            "blank",
            None,
            None,
        )
        assert (broken.status, broken.rank) == ("error", None)

    def test_by_person(self, built, prints):
        rows = built.search(prints / "second", 2, by_person=True)
        assert [(row.person, row.match_person, row.fingers) for row in rows[::2]] == [
            (name, name, 3) for name in ("ann", "bob", "cy", "di")
        ]
        assert all(
            best.score > max(0, second.score + 5) for best, second in zip(rows[::2], rows[1::2], strict=True)
        )

    def test_by_person_arrays_are_one_person_whom_a_bad_finger_does_not_lose(self, built, prints):
        paths = ["second/di-2.png", "second/di-7.png", "blank.png"]
        arrays = [cv2.imread(str(prints / path), 0) for path in paths]
        [row] = built.search([*arrays, np.fliplr(arrays[0])], 1, by_person=True)
        assert (row.person, row.match_person, row.fingers) == (None, "di", 3)
        [row] = built.search(arrays[-1], by_person=True)
        assert (row.reason, row.rank) == ("blank", None)

    def test_an_index_of_nothing_says_so(self, prints, tmp_path):
        gallery = Gallery.build(prints / "blank.png", tmp_path / "empty.index", jobs=1)
        for by_person in False, True:
            assert [
                row.reason for row in gallery.search(prints / "first/ann-2.png", by_person=by_person)
            ] == ["empty_gallery"]

    @pytest.mark.parametrize("top", [0, -1, 2.5, "3", True])
    def test_a_bad_top_is_refused(self, built, prints, top):
        with pytest.raises(UsageError, match="whole number"):
            built.search(prints / "second", top)


class TestIndex:
    def test_undescribed_prints_are_listed(self, built):
        undescribed = Gallery.open(built.path).undescribed
        assert names(undescribed) == ["blank.png", "broken.png"]
        assert [listing.status for listing in undescribed] == ["refused", "error"]

    @pytest.mark.skipif(sys.platform == "win32", reason="has no modes")
    def test_only_its_owner_can_read_it(self, built):
        assert stat.S_IMODE(built.path.stat().st_mode) == 0o600
        assert [path.name for path in built.path.parent.iterdir()] == [built.path.name]

    def test_it_keeps_its_own_model(self, other_model, prints, tmp_path):
        Gallery.build(prints / "first/ann-2.png", tmp_path / "own.index", other_model, jobs=1)
        gallery = Gallery.open(tmp_path / "own.index")
        gallery.add(prints / "first", jobs=1)
        assert gallery.model.sha256 == other_model.sha256 != triradius.load_model().sha256
        rows = gallery.search(prints / "second", 1)
        assert names(rows) == [Path(row.match_source).name for row in rows]

    def test_adding_follows_the_files(self, prints, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        Path("in").mkdir()
        for name, source in ("a", "first/ann-2"), ("b", "first/bob-2"), ("c", "broken"), ("d", "first/di-2"):
            shutil.copy(prints / f"{source}.png", f"in/{name}.png")
        gallery = Gallery.build(["in", "in/a.png"], "g.index", jobs=1)
        assert (len(gallery), names(gallery.undescribed)) == (3, ["c.png"])
        shutil.copy(prints / "first/bob-3.png", "in/b.png")
        shutil.copy(prints / "first/cy-2.png", "in/c.png")
        Path("in/d.png").unlink()
        monkeypatch.chdir("in")
        gallery.add([".", "d.png"], jobs=1)
        assert (len(gallery), gallery.undescribed, Contents(gallery.path).count) == (4, [], 6)
        best = gallery.search(
            [prints / f"first/{name}.png" for name in ("ann-2", "bob-3", "cy-2", "di-2")], 1
        )
        assert [(Path(row.match_source).stem, row.score > 0.99) for row in best] == [
            (n, True) for n in "abcd"
        ]

        Path("labels.csv").write_text("file,person\na.png,Ann\n")
        gallery.add(".", jobs=1)
        assert (len(gallery), gallery.search("a.png", 1)[0].match_person) == (4, "Ann")
        gallery.add("a.png", jobs=1, mirrored=True)
        assert gallery.search("a.png", 1)[0].score < 0.9

    def test_it_is_replaced_only_when_asked_and_whole(self, copy, prints):
        before = copy.read_bytes()

        def failing():
            yield prints / "first/ann-2.png"
            raise OSError("unplugged")

        with pytest.raises(UsageError, match="--add"):
            Gallery.build(prints / "first", copy)
        with pytest.raises(UsageError, match="left as it was"):
            Gallery.build(prints / "nowhere", copy, overwrite=True, jobs=1)
        with pytest.raises(OSError, match="unplugged"):
            Gallery.build(failing(), copy, overwrite=True, jobs=1)
        assert copy.read_bytes() == before
        assert len(Gallery.build(prints / "first/ann-2.png", copy, overwrite=True, jobs=1)) == 1
        assert list(copy.parent.iterdir()) == [copy]

    @pytest.mark.skipif(sys.platform == "win32", reason="has no process groups")
    def test_a_killed_build_says_so_and_is_finished_by_adding(self, built, prints, tmp_path):
        path, files = tmp_path / "killed.index", sorted(map(str, (prints / "first").glob("*.png")))
        command = [sys.executable, "-m", "triradius", "index", "-", "-o", path, "-j1"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, start_new_session=True) as process:
            deadline, count = time.monotonic() + 60, 0
            print(*files[:5], sep="\n", file=process.stdin, flush=True)
            while count < 5 and time.monotonic() < deadline:
                time.sleep(0.3)
                with suppress(DataError):
                    count = Contents(path).count
            os.killpg(process.pid, signal.SIGKILL)
        with pytest.warns(UserWarning, match="has not finished"):
            gallery = Gallery.open(path)
        assert len(gallery) == 5
        gallery.add(files[-1], jobs=1)
        assert gallery.caution
        gallery.add(iter(files), jobs=1)
        assert gallery.caution is None
        probe = prints / "second/bob-7.png"
        assert gallery.search(probe) == built.search(probe)

    def test_a_cut_or_changed_file_never_gives_other_answers(self, built, copy, prints):
        whole, probe = copy.read_bytes(), prints / "second/bob-7.png"
        for length in 0, 50, 5000, len(whole) // 2, len(whole) - 1000:
            copy.write_bytes(whole[:length])
            with pytest.raises(DataError, match="damaged"):
                Gallery.open(copy)
        codes = whole.index(Contents(built.path).codes[-1, :16].tobytes())
        caught = 0
        for place in codes, len(whole) // 2, *range(16, 120, 13), *range(3700, 17000, 683):
            copy.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
            try:
                assert Gallery.open(copy).search(probe) == built.search(probe)
            except TriradiusError:
                caught += 1
            else:
                assert place != codes
        assert caught > 2

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ("PRAGMA user_version = 2", "upgrade"),
            ("DELETE FROM blocks", "damaged"),
            ("DROP TABLE about", "damaged"),
        ],
    )
    def test_a_newer_or_emptied_index_is_refused(self, copy, change, message):
        with closing(sqlite3.connect(copy)) as database, database:
            database.execute(change)
        with pytest.raises(DataError, match=message):
            Gallery.open(copy)

    def test_a_version_1_file_opens(self, prints, tmp_path):
        """Written by hand as version 1 has it, so that a change of the format cannot pass unnoticed."""
        probe, path = prints / "first/ann-2.png", tmp_path / "stored.index"
        header = '[3, "/data", [1], [0]]'
        lines = [
            '["aa","a.png",0,null,null,null,null,null,null,null]',
            '["bb","b.png",0,null,"Bo",7,"refused","blank","It is blank.",null]',
            '["cc","a.png",1,2,"Ann",3,null,null,null,null]',
        ]
        listings = zlib.compress("\n".join(lines).encode())
        codes = np.rint(200 * embed(probe)).astype(np.int8).tobytes() * 2
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(
                "PRAGMA application_id = 1414678872; PRAGMA user_version = 1; CREATE TABLE model (data);"
                "CREATE TABLE about (prints, unfinished); INSERT INTO about VALUES (3, '[]');"
                "CREATE TABLE blocks (first INTEGER PRIMARY KEY, checksum, header, listings, codes);"
            )
            database.execute("INSERT INTO model VALUES (?)", [zlib.compress(triradius.load_model().data)])
            block = zlib.crc32(header.encode() + listings + codes), header, listings, codes
            database.execute("INSERT INTO blocks VALUES (0, ?, ?, ?, ?)", block)
        gallery = Gallery.open(path)
        [row] = gallery.search(probe)
        assert (row.match_source, row.match_index, row.match_part, row.match_person) == ("a.png", 1, 2, "Ann")
        assert row.score > 0.99
        assert [(own.person, own.reason) for own in gallery.undescribed] == [("Bo", "blank")]

    def test_a_cluster_builds_the_same(self, built, prints, tmp_path):
        distributed = pytest.importorskip("distributed")
        local = {
            "host": "127.0.0.1",
            "protocol": "tcp",
            "processes": False,
            "dashboard_address": "127.0.0.1:0",
        }
        with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster:
            gallery = Gallery.build(
                prints / "first", tmp_path / "g.index", scheduler=cluster.scheduler_address
            )
        assert gallery.search(prints / "second/cy-2.png") == built.search(prints / "second/cy-2.png")
