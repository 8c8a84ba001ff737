"""What the first release stored must open whole, and keep its answers. Never regenerate `stored/`.

Everything there was written by that release, from synthetic prints. The sex models are pruned to keep them
small, and their calibration is spread out so that any change in their features shows.
"""

import csv
import gzip
import json
import os
import shutil
from pathlib import Path

import pytest

from triradius import classify_files, load_model
from triradius.cli import main
from triradius.render.evaluation_report import evaluation_report
from triradius.render.evaluation_text import summary_text

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working folder with the prints, and the half-written results that were made after them."""
    shutil.copytree(STORED / "prints", tmp_path / "prints")
    for path in (tmp_path / "prints").iterdir():
        os.utime(path, (1e9, 1e9))
    for path in STORED.glob("half.*"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)


def unpacked(recipe):
    Path("model.onnx").write_bytes(gzip.decompress((STORED / f"models/{recipe}.onnx.gz").read_bytes()))
    return "model.onnx"


def rows_in(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file) if str(path).endswith(".csv") else map(json.loads, file))


@pytest.mark.parametrize("recipe", ["default", "sparse-autoencoder", "sex", "cnn", "cnn-svm"])
def test_a_model_of_each_recipe_keeps_its_answers(folder, recipe):
    """The slack is for rounding in OpenCV and ONNX Runtime, which differs between processors."""
    rows = classify_files("prints", load_model(unpacked(recipe)), jobs=1)
    for row, expected in zip(rows, rows_in(STORED / f"models/{recipe}.jsonl"), strict=True):
        row = row.to_dict() | {"source": Path(row.source).as_posix()}
        for name in "confidence", "probabilities":
            assert row[name] == pytest.approx(expected.pop(name), abs=0.02)
        del expected["message"]
        assert {name: row[name] for name in expected} == expected


@pytest.mark.parametrize("name", ["half.csv", "half.jsonl"])
def test_a_half_written_result_is_finished_in_todays_format(folder, name, capsys):
    whole = Path(name).read_bytes().rpartition(b"\n")[0] + b"\n"
    Path(f"old-{name}").write_bytes(whole)
    before, call = rows_in(f"old-{name}"), ["classify", "prints", "--model", unpacked("default")]
    Path("prints/arch.png").unlink()  # Its row can only come from the old file.
    assert main([*call, "-o", name, "--resume"]) == 1
    after = rows_in(name)
    assert [Path(row["source"]).name for row in after] == sorted(
        p.name for p in (STORED / "prints").iterdir()
    )
    assert {key: after[0][key] for key in before[0]} == before[0]
    assert [row["label"] for row in after[: len(before)]] == [row["label"] for row in before]
    assert all({"part", "box", "mirrored", "ppi_guessed"} <= row.keys() for row in after)
    assert json.loads(Path(f"{name}.settings.json").read_text())["format_version"] == 2


def test_a_result_without_stamps_renews_a_file_that_is_newer_than_it(folder):
    shutil.copy("prints/whorl.png", "prints/arch.png")
    os.utime("half.csv", (1.5e9, 1.5e9))
    main(["classify", "prints", "--model", unpacked("default"), "-o", "half.csv", "--resume"])
    assert rows_in("half.csv")[0]["label"] == "whorl"


def test_an_evaluation_is_still_shown():
    [evaluation] = rows_in(STORED / "evaluation.jsonl")
    assert "40 prints of 8 people" in summary_text(evaluation)
    assert "40 prints of 8 people" in evaluation_report(evaluation)
