import csv
import io
import json
import os
import shutil
import subprocess
import sys
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace

import pytest

from triradius.batch.classification import classify_files
from triradius.batch.prints import Job, PrintWork, run_prints
from triradius.model.model import Model, load_model
from triradius.pipeline import Input


def rows_of(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_command_and_both_python_functions_give_the_same_rows(gallery, classify):
    expected = list(load_model().classify_many(sorted(gallery.iterdir()), classes=4, mirrored=True))
    assert list(classify_files(gallery, jobs=2, classes=4, mirrored=True)) == expected
    code, out, err = classify(gallery, "--classes=4", "--mirrored", "--format=jsonl")
    assert (code, rows_of(out)) == (1, [row.to_dict() for row in expected])
    assert err.startswith("8 prints: ") and "1 unreadable" in err


def test_csv_has_a_column_for_each_class(gallery, classify):
    code, out, _ = classify("prints/a.png", "--classes=3", "--fuzzy=1,1", "--format=csv")
    [row] = csv.DictReader(io.StringIO(out))
    probabilities = {name: float(row[f"p_{name}"]) for name in ("arch", "loop", "whorl")}
    assert (code, sum(probabilities.values())) == (0, pytest.approx(1, abs=1e-5))
    assert row["candidates"].split()[0] == row["label"] == max(probabilities, key=probabilities.get)
    assert len(row["candidates"].split()) > 1


def test_a_label_table_names_people_and_fingers_whatever_its_labels(gallery, classify):
    table = "File;Person;Finger;Index;Label\na.png;017;left index;;swirl\nc.tif;Ann;;;\nc.tif;Ann;4;2;\n"
    (gallery / "labels.csv").write_text(table)
    shutil.copy(gallery / "a.png", gallery / "9__F_Right_ring_finger.png")
    _, out, err = classify("./prints/", "--format=jsonl")
    known = [(row["person"], row["finger"]) for row in rows_of(out)]
    assert known[:6] == [("9", 4), ("017", 7), (None, None), ("Ann", None), ("Ann", None), ("Ann", 4)]
    assert "Passed over" not in err


def test_a_broken_label_table_does_not_stop_the_run(gallery, classify):
    (gallery / "labels.csv").write_bytes(b"\xff\xfe\x00junk")
    _, out, err = classify("prints", "--format=jsonl")
    assert (len(rows_of(out)), "labels.csv" in err) == (8, True)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_any_file_name_stays_text_and_resumes(gallery, classify):
    Path("odd").mkdir()
    names = ["[bold]x[/red", "\x1b[2Jesc", "line\nbreak", "cr\rx", "é指", os.fsdecode(b"latin\xe9")]
    names = sorted(f"odd/{name.replace('/', '')}.png" for name in names)
    for name in names:
        shutil.copy(gallery / "a.png", name)
    table = classify("odd")[1]
    assert len(table.splitlines()) == 7 and "[bold]x" in table and "\\x1b[2J" in table
    assert [row["source"] for row in rows_of(classify("odd", "--format=jsonl")[1])] == names
    classify("odd", "-o", "out.csv")
    whole = Path("out.csv").read_text(encoding="utf-8")
    assert "6 had been done" in classify("odd", "-o", "out.csv", "--resume")[2]
    assert Path("out.csv").read_text(encoding="utf-8") == whole


def test_a_crashing_decoder_costs_one_row_even_with_one_job(gallery, classify, start, crashing_env):
    expected = rows_of(classify("prints", "--format=jsonl")[1])
    shutil.copy(gallery / "a.png", gallery / "crash.png")
    run = start("prints", "--jobs=1", "--format=jsonl", env=crashing_env)
    rows = rows_of(run.communicate()[0])
    lost = rows.pop(5)
    assert (lost["status"], lost["reason"], Path(lost["source"]).name) == ("error", "crashed", "crash.png")
    assert (run.returncode, rows) == (1, expected)


def test_a_system_without_fork_gives_the_same_rows(gallery, classify):
    script = (
        "from triradius import cli; from triradius.batch import worker; worker._CAN_FORK = False; cli.main()"
    )
    call = ["prints", "--format=jsonl", "--jobs=2"]
    done = subprocess.run([sys.executable, "-c", script, "classify", *call], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == classify(*call)[1:]


class _FailsOnSecondPrints(Model):
    def infer(self, images):
        assert all(image.index != 1 for image in images)
        return super().infer(images)


def test_a_print_that_the_model_fails_on_costs_one_row(gallery):
    work = PrintWork(_FailsOnSecondPrints(load_model().data), Job(attrgetter("prediction")))
    [rows] = run_prints(SimpleNamespace(run=work), [Input("prints/c.tif")])
    assert [row.reason == "failed" for row in rows] == [False, True, False]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as another error")
def test_a_row_comes_while_stdin_waits_and_a_closed_pipe_ends_the_run_quietly(gallery, start):
    run = start("-", "--format=jsonl")
    run.stdin.write(b"prints/a.png\n")
    run.stdin.flush()
    assert json.loads(run.stdout.readline())["source"] == "prints/a.png"
    run.stdout.close()
    run.stdin.write(b"prints/b.png\n")
    run.stdin.flush()
    assert (run.wait(), run.stderr.read()) == (141, b"")


def test_one_print_imports_nothing_that_it_does_not_need(gallery, start):
    run = start("prints/a.png", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.split("|")[-1].strip() for line in run.communicate()[1].decode().splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"rich", "torch", "scipy", "distributed", "sqlite3", "triradius.render"}
