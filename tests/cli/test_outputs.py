"""No verb writes over a file that it reads, by any spelling or link."""

import io
import os
import shutil
import sys
from pathlib import Path

import pytest

from triradius.cli import main
from triradius.model.model import BUNDLED


@pytest.fixture(autouse=True)
def gallery(tmp_path, monkeypatch, examples):
    monkeypatch.chdir(tmp_path)
    Path("g/sub").mkdir(parents=True)
    for name in "g/whorl.png", "g/sub/a.png", "elsewhere.png":
        shutil.copy(examples / "whorl.png", name)
    Path("g/labels.csv").write_text("file,label,person,finger\nwhorl.png,whorl,ann,1\n")
    Path("g/sub/labels.csv").write_text("file,person\na.png,bob\n")
    Path("g/whorl.txt").write_text("A label file, as SD4 has.")
    Path("t.csv").write_text("file,label,person,finger\nelsewhere.png,whorl,ann,1\n")
    shutil.copy(BUNDLED, "m.onnx")
    Path("soft.csv").symlink_to("g/labels.csv")
    os.link("g/labels.csv", "hard.csv")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize("flag", [[], ["--overwrite"]])
@pytest.mark.parametrize(
    "call",
    [
        "classify g -o g/labels.csv",
        "classify g -o g/sub/../labels.csv",
        "classify g -o g/sub/labels.csv",
        "classify g -o soft.csv",
        "classify g -o hard.csv",
        "classify g -o g/whorl.txt",
        "classify g/whorl.png -o g/labels.csv",
        "classify g -o g/whorl.png --format csv",
        "classify g --model m.onnx -o m.onnx --format csv",
        "explain g/whorl.png -o g/whorl.png",
        "tenprint t.csv -o t.csv",
        "tenprint t.csv -o elsewhere.png --format csv",
        "tenprint g --report g/labels.csv",
        "calibrate g --output g/labels.csv",
        "train t.csv --output elsewhere.png",
        "evaluate g --report g/labels.csv",
        "cluster g --export g/labels.csv",
        "cluster g -o g/whorl.png --format csv",
        "index g --output g/whorl.png",
        "info m.onnx -o m.onnx --format csv",
    ],
)
def test_an_input_is_never_an_output(call, flag, capsys):
    before = contents()
    assert main([*call.split(), *flag]) == 2
    error = capsys.readouterr().err
    assert "is read by this run" in error and "--overwrite" not in error
    assert contents() == before


@pytest.mark.parametrize("verb", ["classify", "tenprint"])
@pytest.mark.parametrize("output", ["g/whorl.png", "g/labels.csv"])
def test_nor_is_one_that_comes_by_stdin(verb, output, monkeypatch, capsys):
    before = contents()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"g/whorl.png\n")))
    assert main([verb, "-", "-o", output, "--format=csv", "--overwrite"]) == 2
    assert "is read by this run" in capsys.readouterr().err
    assert contents() == before


def test_a_result_among_the_prints_may_be_replaced():
    for _ in range(2):
        assert main(["classify", "g", "-o", "g/classes.csv", "--overwrite", "-j1"]) == 0
