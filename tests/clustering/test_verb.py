import csv
import io
import json
import shutil
from contextlib import redirect_stderr
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from triradius.cli import main
from triradius.clustering.grouping import cluster_prints
from triradius.clustering.scoring import score_clusters
from triradius.datasets import load_dataset
from triradius.model.network import Network

QUICK = ("--method", "ccae-b", "--epochs", "2", "--clusters", "2")
ODD_NAME = "=1+1 <b onclick='x'>&.png"


def cluster(*arguments):
    with redirect_stderr(io.StringIO()) as messages:
        return main(["cluster", *map(str, arguments), "--jobs", "1"]), messages.getvalue()


@pytest.fixture(scope="module")
def run(four_classes, tmp_path_factory):
    """The default method on the synthetic prints and a few files that are no prints, with every output."""
    extra, out = tmp_path_factory.mktemp("extra"), tmp_path_factory.mktemp("out")
    (extra / "empty.png").touch()
    Image.new("L", (300, 300), 255).save(extra / ODD_NAME)
    shutil.copy(four_classes / "3-whorl.png", extra / "=copy.png")
    outputs = "-o", out / "rows.jsonl", "--report", out / "report.html", "--export", out / "labels.csv"
    code, messages = cluster(four_classes, extra, *outputs)
    rows = [json.loads(line) for line in (out / "rows.jsonl").read_text().splitlines()]
    named = {row["source"].rpartition("/")[2]: row for row in rows}
    return SimpleNamespace(code=code, messages=messages, rows=named, out=out)


def test_the_clusters_are_the_patterns_and_are_named_and_scored(run, four_classes):
    samples = load_dataset(four_classes)
    right = [run.rows[sample.path.name]["suggested_label"] == sample.label for sample in samples]
    assert np.mean(right) >= 0.85
    assert {row["cluster"] for row in run.rows.values()} == {0, 1, 2, 3, None}
    assert "labels of 40 prints, in 4 classes: accuracy" in run.messages


def test_every_file_is_a_row_with_a_cluster_or_a_reason(run):
    assert (run.code, len(run.rows)) == (1, 43)
    assert all(
        (row["cluster"] is None) == bool(row["reason"] and row["message"]) for row in run.rows.values()
    )
    assert run.rows["empty.png"]["status"] == "error"
    assert run.rows["3-whorl.png"]["person"] == "3"
    assert run.rows[ODD_NAME]["reason"] == "blank"
    assert run.rows["=copy.png"]["cluster"] == run.rows["3-whorl.png"]["cluster"]


def test_the_export_is_a_dataset_that_keeps_people_and_says_who_labelled_it(run):
    samples = load_dataset(run.out)
    assert all(sample.path.is_file() for sample in samples)
    expected = {name: row["suggested_label"] for name, row in run.rows.items() if row["suggested_label"]}
    assert {sample.path.name: sample.label for sample in samples} == expected
    assert all(s.person == s.path.name[0] and s.fold for s in samples if s.path.name != "=copy.png")
    with (run.out / "labels.csv").open() as table:
        assert all(row["labelled_by"].startswith("model-labelled") for row in csv.DictReader(table))


def test_the_report_holds_its_pictures_and_keeps_names_as_text(run):
    page = (run.out / "report.html").read_text()
    assert page.count('src="data:image/jpeg') > 24
    assert page.count(" src=") == page.count(' src="data:')
    assert all(words in page for words in ("t-SNE", "Macro F1", "empty.png", "&lt;b onclick="))
    assert "<b onclick" not in page


def test_clusters_repeat_with_no_classifiers_answer_or_label_in_reach(run, tmp_path, monkeypatch):
    real = Network.run

    def without_answers(network, features):
        outputs = real(network, features)
        return outputs | {"logits": 0 * outputs["logits"]}

    monkeypatch.setattr(Network, "run", without_answers)
    rows = [row for row in run.rows.values() if row["status"] != "error"]
    files = [str(shutil.copy(row["source"], tmp_path / str(n))) for n, row in enumerate(rows)]
    again = cluster_prints(files, jobs=1)
    assert [row.cluster for row in again.rows] == [row["cluster"] for row in rows]


@pytest.mark.parametrize("method", ["ccae-a", "CCAE_b", "autoencoder"])
def test_each_of_the_papers_methods_finds_the_patterns(four_classes, method, tmp_path):
    assert cluster(four_classes, "--method", method, "--epochs", 3, "-o", tmp_path / "rows.csv")[0] == 0
    with (tmp_path / "rows.csv").open() as table:
        right = [row["source"].endswith(f"-{row['suggested_label']}.png") for row in csv.DictReader(table)]
    assert np.mean(right) >= 0.7


def test_a_network_that_stays_on_the_plateau_gives_a_message_and_no_rows(four_classes, tmp_path):
    files, output = sorted(four_classes.glob("[01]-*.png")), tmp_path / "rows.csv"
    code, messages = cluster(*files, *QUICK, "--size", 32, "-o", output)
    assert (code, output.exists()) == (2, False)
    assert "After 8 epochs" in messages


def test_an_export_keeps_its_mirroring_and_never_scores_a_clustering(four_classes, tmp_path):
    files, table = sorted(four_classes.glob("0-*.png")), tmp_path / "clusters.csv"
    cluster(*files, *QUICK, "--clusters", 4, "--mirrored", "--export", table)
    assert {(sample.mirrored, sample.by_model) for sample in load_dataset(table)} == {(True, True)}
    messages = cluster(*files, *QUICK, "--labels", table)[1]
    assert "4 labels that a model made" in messages
    assert "accuracy" not in messages


@pytest.mark.parametrize("option", ["--export", "--report", "--output", "--checkpoint"])
def test_no_output_replaces_the_table_that_is_read(four_classes, option):
    before = (table := four_classes / "labels.csv").read_bytes()
    assert cluster(four_classes, *QUICK, option, table, "--overwrite")[0] == 2
    assert table.read_bytes() == before


def test_labels_can_be_named_and_a_broken_table_costs_only_the_score(four_classes, tmp_path):
    files = sorted(four_classes.glob("0-*.png"))
    assert "labels of 4 prints" in cluster(*files, *QUICK, "--labels", four_classes / "labels.csv")[1]
    (tmp_path / "labels.csv").write_text("file,label\na.png,spiral\n")
    code, messages = cluster(*files, tmp_path, *QUICK)
    assert code == 0
    assert "'spiral' is not a class" in messages


def test_fewer_different_prints_than_clusters_is_one_line_and_no_file(four_classes, tmp_path):
    one, other = four_classes / "0-arch.png", four_classes / "0-whorl.png"
    code, messages = cluster(one, one, one, other, "lost.png", "-o", tmp_path / "rows.csv")
    assert (code, messages.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])
    assert all(words in messages for words in ("fewer prints than clusters", "there are 2", "lost.png"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "magic"], "ccae-a"),
        (["--clusters", "1"], "from 2"),
        (["--epochs", "3"], "--epochs is for"),
        (["--method", "ccae-a", "--size", "100"], "multiple of 8"),
        (["--export", "mine.csv"], "--overwrite"),
        (["--report", "mine.csv"], "--overwrite"),
        (["--report", "nowhere/a.html"], "does not exist"),
        (["--export", "a.csv", "-o", "./a.csv"], "its own file"),
        (["--checkpoint", "a.csv", "-o", "./a.csv"], "its own file"),
    ],
)
def test_a_wrong_call_is_refused_before_any_print_is_read(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("mine")
    code, messages = cluster("lost.png", *arguments)
    assert code == 2
    assert message in messages
    assert (tmp_path / "mine.csv").read_text() == "mine"


def test_a_folder_without_prints_says_so(tmp_path):
    (tmp_path / "notes.txt").touch()
    code, messages = cluster(tmp_path)
    assert code == 2
    assert "No prints were found" in messages


def test_one_fold_of_real_prints(data):
    samples = [sample for sample in load_dataset(data / "sd4-rolled") if sample.fold == 1]
    result = cluster_prints(sample.path for sample in samples)
    score = score_clusters(result.ids, samples, 4)
    assert score.accuracy["value"] >= 0.9
    assert score.rejection <= 0.12
