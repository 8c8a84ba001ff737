import csv
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

from triradius.batch import results
from triradius.batch.recovery import whole_rows
from triradius.model.model import load_model
from triradius.synthesis.cards import synthesize_card
from triradius.tables.text import encode
from triradius.tables.writer import Format, Formatter

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def prints_in(path):
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [(Path(row["source"]).name, int(row["index"])) for row in csv.DictReader(file)]


def feed(process, names, output, lines):
    """Give a waiting run some paths, and wait for its file to reach a number of lines."""
    process.stdin.write("".join(f"prints/{name}\n" for name in names).encode())
    process.stdin.flush()
    while not (Path(output).exists() and Path(output).read_bytes().count(b"\n") >= lines):
        assert process.poll() is None
        time.sleep(0.02)


@pytest.mark.parametrize("format", [Format.csv, Format.jsonl])
def test_a_cut_at_any_byte_keeps_exactly_the_whole_rows(tmp_path, format):
    columns = ["source", "index", "status", "model"]
    names = ["a.png", 'line\nbreak, "quoted"\n', "=é\r", "\udcff.png"]
    rows = [{"source": name, "index": 0, "status": "error", "model": "m"} for name in names]
    formatter = Formatter(format, columns)
    ends = [len(encode(formatter.text(rows[: n + 1], header=True))) for n in range(len(rows))]
    data, path = encode(formatter.text(rows, header=True)), tmp_path / "cut"
    for cut in range(len(data) + 1):
        path.write_bytes(data[:cut])
        expected = [(name, end) for name, end in zip(names, ends, strict=True) if end <= cut]
        assert [(row.source, row.end) for row in whole_rows(path, format, columns)] == expected


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_resuming_from_within_any_row_gives_the_same_file(gallery, classify, name):
    output, call = Path(name), ("prints", "prints/a.png", "-j", 1, "-o", name, "--resume")
    assert classify(*call)[0] == 1
    whole = output.read_bytes()
    for cut in [0, *(i - 3 for i, byte in enumerate(whole) if byte == ord("\n")), len(whole)]:
        output.write_bytes(whole[:cut])
        assert classify(*call)[0] == 1
        assert output.read_bytes() == whole
    assert sorted(os.listdir()) == [f".{name}.stamps", name, f"{name}.settings.json", "prints"]  # noqa: PTH208


def test_the_folder_may_change_and_be_spelt_otherwise_between_runs(gallery, classify):
    classify("prints", "-o", "out.csv")
    output = Path("out.csv")
    output.write_bytes(b"".join(output.read_bytes().splitlines(keepends=True)[:5]))
    shutil.copy(gallery / "a.png", gallery / "0.png")
    (gallery / "b.png").unlink()
    (gallery / "e.png").unlink()
    code, _, err = classify(gallery, "-o", "out.csv", "--resume")
    assert (code, "2 had been done" in err) == (0, True)
    one_each = [(f"{name}.png", 0) for name in "ab0df"]
    assert prints_in(output) == [*one_each[:2], ("c.tif", 0), ("c.tif", 1), ("c.tif", 2), *one_each[2:]]


@pytest.mark.parametrize(
    "change", ["--classes=4", "--ppi=250", "--mirrored", "--error-rate=0.1", "--fuzzy=0.5", "--format=jsonl"]
)
def test_settings_are_never_mixed(gallery, classify, change):
    classify("prints/a.png", "-o", "out.csv")
    before = Path("out.csv").read_bytes()
    code, _, err = classify("prints", "-o", "out.csv", "--resume", change)
    assert (code, Path("out.csv").read_bytes()) == (2, before)
    assert f"{change.split('=')[0]} was" in err


def test_models_are_never_mixed_but_a_default_may_be_spelt_out(gallery, classify):
    other = onnx.load_from_string(load_model().data)
    other.doc_string = "another file"
    onnx.save(other, "other.onnx")
    classify("prints/a.png", "-o", "out.csv")
    assert "--model was" in classify("prints/b.png", "-o", "out.csv", "--resume", "--model=other.onnx")[2]
    assert classify("prints/b.png", "-o", "out.csv", "--resume", "--error-rate=0.02", "--classes=5")[0] == 0
    assert prints_in("out.csv") == [("a.png", 0), ("b.png", 0)]


def test_settings_of_format_version_1_still_resume(gallery, classify):
    classify("prints/a.png", "-o", "out.csv")
    stored = {"format_version": 1, "model": load_model().id, "format": "csv", "classes": 5, "ppi": None}
    stored |= {"mirrored": False, "error_rate": 0.02, "fuzzy": None, "folder": "/moved/since"}
    side = Path("out.csv.settings.json")
    side.write_text(json.dumps(stored))
    assert classify("prints/b.png", "-o", "out.csv", "--resume")[0] == 0
    side.write_text(json.dumps(stored | {"format_version": 3}))
    assert "upgrade" in classify("prints", "-o", "out.csv", "--resume")[2]


def test_a_file_that_is_not_ours_or_was_edited_is_left_alone(gallery, classify):
    classify("prints", "-o", "out.csv")
    edited = Path("out.csv").read_text().replace("prints/b.png".replace("/", os.sep), "one,more")
    for name, text, cause in ("out.csv", edited, "line 3"), ("mine.csv", "file,label", "missing"):
        Path(name).write_text(text)
        code, _, err = classify("prints", "-o", name, "--resume")
        assert (code, cause in err, Path(name).read_text()) == (2, True, text)


def test_relative_sources_are_resumed_from_their_own_folder(gallery, classify, monkeypatch):
    classify("prints/a.png", "-o", "out.csv")
    monkeypatch.chdir(gallery)
    assert "Resume from that folder" in classify(".", "-o", "../out.csv", "--resume")[2]


@pytest.mark.parametrize("name", ["out.csv", "out.txt"])
def test_a_call_that_cannot_start_loses_nothing(gallery, classify, name):
    Path("none").mkdir()
    classify("prints/a.png", "-o", name)
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    assert classify("prints", "-o", name)[0] == 2
    for call in (
        ["typo"],
        ["none"],
        ["prints", "--classes=7"],
        ["prints", "--model=no"],
        ["prints", "--scheduler="],
    ):
        assert classify(*call, "-o", name, "--overwrite")[0] == 2
        assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


@pytest.mark.parametrize("step", [0, 1])
def test_a_crash_while_a_result_is_replaced_resumes(gallery, classify, monkeypatch, step):
    classify("prints/a.png", "-o", "out.csv")
    steps, rename = [], Path.replace

    def crashing(path, target):
        if path.name.startswith("out.csv.partial") and len(steps) == step:
            raise KeyboardInterrupt
        steps.extend([path] * path.name.startswith("out.csv.partial"))
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(results.Path, "replace", crashing)
        assert classify("prints/b.png", "-o", "out.csv", "--overwrite", "--mirrored")[0] == 130
    assert classify("prints/b.png", "-o", "out.csv", "--resume")[0] == 2
    assert classify("prints/b.png", "-o", "out.csv", "--resume", "--mirrored")[0] == 0
    assert prints_in("out.csv") == [("b.png", 0)]


def test_a_killed_overwrite_keeps_the_old_result_and_resumes_and_no_run_shares_a_file(
    gallery, classify, start
):
    classify("prints/f.png", "-o", "out.csv")
    run = start("-", "-o", "out.csv", "--overwrite")
    feed(run, ["a.png"], "out.csv.partial", lines=2)
    assert "Another run" in classify("prints", "-o", "out.csv", "--resume")[2]
    run.kill()
    run.communicate()  # This returns only once the workers have gone too.
    assert prints_in("out.csv") == [("f.png", 0)]
    assert classify("prints/a.png", "prints/b.png", "-o", "out.csv", "--resume")[0] == 0
    assert prints_in("out.csv") == [("a.png", 0), ("b.png", 0)]


@posix
def test_ctrl_c_says_how_to_carry_on(gallery, classify, start):
    run = start(
        "-", "-o", "out.csv", process_group=0, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    feed(run, ["a.png", "b.png"], "out.csv", lines=3)
    os.killpg(run.pid, signal.SIGINT)
    assert run.wait() == 130
    [line] = run.stderr.read().decode().splitlines()
    assert "--resume" in line
    classify("prints", "-o", "out.csv", "--resume")
    assert Path("out.csv").read_text() == classify("prints", "--format=csv")[1]


@posix
def test_a_full_disk_leaves_whole_rows_that_resume(gallery, classify, start):
    import resource

    whole = classify("prints", "--format=csv")[1]
    limit = len(whole) - 20
    run = start(
        "prints", "-o", "out.csv", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit,) * 2)
    )
    [line] = run.communicate()[1].decode().splitlines()
    assert (run.returncode, "out.csv" in line, "--resume" in line) == (2, True, True)
    assert Path("out.csv").read_text().endswith("\n")
    classify("prints", "-o", "out.csv", "--resume")
    assert Path("out.csv").read_text() == whole


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_changed_file_and_an_error_are_done_again_in_their_places(gallery, classify, name):
    Path(name).touch(0o600)
    classify("prints", "-o", name)
    before = (gallery / "a.png").stat()
    shutil.copy(gallery / "f.png", gallery / "a.png")
    os.utime(gallery / "a.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.copy(gallery / "b.png", gallery / "e.png")
    shutil.copy(gallery / "b.png", gallery / "c.tif")
    code, _, err = classify("prints", "-o", name, "--resume")
    assert (code, "3 had been done" in err) == (0, True)
    assert Path(name).read_text() == classify("prints", f"--format={name[4:]}")[1]
    assert "6 had been done" in classify("prints", "-o", name, "--resume")[2]
    assert sys.platform == "win32" or Path(name).stat().st_mode & 0o777 == 0o600


@pytest.fixture
def unlistable(monkeypatch):
    """While this holds a name, the folders of that name cannot be listed."""
    names, scandir = set(), os.scandir

    def refusing(path):
        if Path(path).name in names:
            raise PermissionError
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    return names


def test_a_folder_that_cannot_be_listed_replaces_no_result(gallery, classify, unlistable):
    shutil.copy(gallery / "a.png", "loose.png")
    classify("prints", "-o", "out.csv")
    before = Path("out.csv").read_bytes()
    unlistable.add("prints")
    code, _, err = classify("prints", "loose.png", "-o", "out.csv", "--overwrite")
    assert (code, "could not be listed" in err, Path("out.csv").read_bytes()) == (2, True, before)


def test_a_folder_that_could_not_be_listed_is_walked_by_the_next_resume(gallery, classify, unlistable):
    unlistable.add("prints")
    classify("prints", "-o", "out.csv")
    assert prints_in("out.csv") == [("prints", 0)]
    unlistable.clear()
    classify("prints", "-o", "out.csv", "--resume")
    assert Path("out.csv").read_text() == classify("prints", "--format=csv")[1]


def test_each_finger_of_a_card_has_one_row_after_a_cut(gallery, classify):
    Image.fromarray(synthesize_card(np.random.default_rng(0)).pixels).reduce(2).save(
        "card.bmp", dpi=(250, 250)
    )
    call = "card.bmp", "-o", "out.csv", "--resume"
    classify(*call)
    whole = Path("out.csv").read_bytes()
    assert len(prints_in("out.csv")) > 10
    Path("out.csv").write_bytes(b"".join(whole.splitlines(keepends=True)[:5]))
    classify(*call)
    assert Path("out.csv").read_bytes() == whole
