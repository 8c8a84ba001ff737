"""`train`, `evaluate` and `calibrate` as a user runs them."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from triradius.cli import main
from triradius.model.model import load_model


def run(*arguments):
    return main([*map(str, arguments), "--jobs", "1"])


@pytest.fixture(scope="module")
def quick(quick_settings):
    return [
        "--recipe",
        "sparse-autoencoder",
        *(f"--set={name}={value}" for name, value in quick_settings.items()),
    ]


@pytest.fixture(scope="module")
def trained(synthetic_dataset, quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    outputs = "--output", folder / "model.onnx", "--keep-folds", folder / "folds"
    assert run("train", synthetic_dataset, *quick, "--name", "mine", "--seed", 5, *outputs) == 0
    return folder


def test_train_writes_a_named_model_and_its_folds(trained):
    manifest = load_model(trained / "model.onnx").manifest
    assert (manifest.name, manifest.training["seed"], manifest.training["settings"]["layers"]) == (
        "mine",
        5,
        [16],
    )
    assert sorted(path.name for path in (trained / "folds").iterdir()) == [
        f"fold-{i}.onnx" for i in range(1, 5)
    ]


def test_evaluate_says_when_the_model_has_seen_the_prints(trained, synthetic_dataset, capsys):
    assert run("evaluate", synthetic_dataset, "--model", trained / "model.onnx") == 0
    assert "trained or calibrated on 30 of these images and 6 of these people" in " ".join(
        capsys.readouterr().out.split()
    )
    assert run("evaluate", synthetic_dataset, "--model", trained / "folds") == 0
    assert "trained or calibrated" not in capsys.readouterr().out


def test_a_recipe_and_its_kept_folds_give_the_same_figures(
    trained, synthetic_dataset, quick, tmp_path, capsys
):
    options = "--classes", 3, "--error-rate", 0.1
    assert (
        run("evaluate", synthetic_dataset, *quick, "--seed", 5, *options, "--output", tmp_path / "e.json")
        == 0
    )
    capsys.readouterr()
    assert run("evaluate", synthetic_dataset, "--model", trained / "folds", *options, "--output", "-") == 0
    kept = json.loads(capsys.readouterr().out)
    assert json.loads((tmp_path / "e.json").read_text())["schemes"] == kept["schemes"]
    assert (list(kept["schemes"]), kept["rule"]) == (["3"], {"error_rate": 0.1})


def test_the_report_stands_alone_and_keeps_names_as_text(trained, synthetic_dataset, tmp_path):
    data = shutil.copytree(synthetic_dataset, tmp_path / "<b>$x_{")
    assert (
        run("evaluate", data, "--model", trained / "folds", "--classes", 4, "--report", tmp_path / "r.html")
        == 0
    )
    page = (tmp_path / "r.html").read_text("utf-8")
    assert {source[:5] for source in re.findall(r'(?:src|href)="([^"]*)"', page)} == {"data:"}
    assert "&lt;b&gt;$x_{" in page and "<b>" not in page and ".png" not in page
    assert all(
        f"<h2>{title}</h2>" in page for title in ("4 classes", "Confidence", "Candidates", "Learning curves")
    )


def test_a_sex_model_is_scored_by_print_and_by_person_beside_the_baseline(
    synthetic_dataset, tmp_path, capsys
):
    outputs = "--output", tmp_path / "e.json", "--report", tmp_path / "r.html"
    assert run("evaluate", synthetic_dataset, "--recipe", "cnn", "--set", "epochs=1", *outputs) == 0
    assert re.search(r"A print +A person\n.*\nMajority baseline +50.0%", capsys.readouterr().out)
    evaluation = json.loads((tmp_path / "e.json").read_text())
    assert (evaluation["schemes"]["2"]["count"], evaluation["people"]["count"]) == (30, 6)
    assert "ROC curves" in (tmp_path / "r.html").read_text("utf-8")


def test_an_unreadable_file_is_named_and_the_rest_are_used(
    trained, synthetic_dataset, quick, tmp_path, capsys
):
    data = shutil.copytree(synthetic_dataset, tmp_path / "data")
    (data / "2-3.png").write_bytes(b"")
    assert run("train", data, *quick, "--output", tmp_path / "m.onnx") == 1
    messages = capsys.readouterr().err
    assert messages.index("2-3.png") < messages.index("Training on")
    assert run("evaluate", data, "--model", tmp_path / "m.onnx") == 1
    shown = capsys.readouterr()
    assert "2-3.png" in shown.err and "29 prints" in shown.out


def test_calibrate_warns_of_thin_classes_and_training_prints(trained, synthetic_dataset, tmp_path, capsys):
    assert (
        run(
            "calibrate", synthetic_dataset, "--model", trained / "model.onnx", "--output", tmp_path / "c.onnx"
        )
        == 0
    )
    messages = capsys.readouterr().err
    assert "takes 49 a class: arch has" in messages and "trained on 30 of these images" in messages
    assert load_model(tmp_path / "c.onnx").manifest.training["calibration"]["datasets"][0]["prints"] == 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --output nowhere/m.onnx", "nowhere does not exist"),
        ("train --output good.onnx", "good.onnx exists"),
        ("train --output m.onnx --keep-folds good.onnx", "takes a folder"),
        ("train --output good.onnx --overwrite --recipe cnn --set epoch=1", "no setting 'epoch'"),
        ("train --output m.onnx --recipe cnn --also-train missing", "missing does not exist"),
        ("calibrate --output m.onnx --model good.onnx", "not a Triradius model"),
        ("evaluate --recipe cnn --model good.onnx", "not both"),
        ("evaluate --also-train x", "need --recipe"),
        ("evaluate --output e.csv", "end e.csv in .json"),
        ("evaluate --output e.json --report e.json", "Two outputs"),
        ("evaluate --recipe cnn --error-rate 2", "between 0 and 1"),
        ("evaluate --recipe cnn --classes 5", "2 classes, not 5"),
    ],
)
def test_a_wrong_call_gets_one_line_and_writes_nothing(
    arguments, message, synthetic_dataset, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.onnx").write_text("precious")
    assert run(*arguments.split(), synthetic_dataset) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("good.onnx", "precious")]


def test_evaluate_needs_no_extra_but_for_its_report(trained, synthetic_dataset, tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'scipy', 'sklearn', 'matplotlib']))\n"
        "from triradius.cli import main\n"
        "print([main(sys.argv[1:] + more) for more in ([], ['--report', 'r.html'])])"
    )
    arguments = "evaluate", synthetic_dataset, "--model", trained / "model.onnx", "--jobs", "1"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=tmp_path
    )
    assert done.stdout.endswith("[0, 2]\n")
    assert "[train] extra" in done.stderr
