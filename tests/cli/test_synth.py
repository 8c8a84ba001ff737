import pytest

from triradius.cli import main
from triradius.datasets import load_dataset, read_sample
from triradius.patterns import PATTERNS, SUBTYPES, TRACINGS
from triradius.reading import read_print
from triradius.tables.reader import read_table


def synth(folder, *arguments):
    return main(["synth", "--output", str(folder), *arguments])


def test_the_folder_is_a_dataset_with_every_class_and_its_points(tmp_path):
    assert synth(tmp_path / "new" / "prints", "--count", "5") == 0
    samples = load_dataset(tmp_path / "new" / "prints")
    assert tuple(sample.label for sample in samples) == PATTERNS
    assert len({sample.person for sample in samples}) == 5
    assert read_sample(samples[0]).ppi == pytest.approx(500, abs=0.1)
    rows = read_table(tmp_path / "new" / "prints" / "labels.csv")
    assert [sum(name.startswith(("core", "delta")) for name in row.cells) for row in rows] == [0, 4, 4, 4, 8]


def test_a_print_depends_on_its_seed_and_number_alone(tmp_path):
    for name, count, seed, jobs in "a271", "b372", "c281":
        synth(tmp_path / name, "--pattern", "Left Loop", "--count", count, "--seed", seed, "--jobs", jobs)
    a, b, c = ((tmp_path / name / "00002-left_loop.png").read_bytes() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize("name", ["labels.csv", "thumb.png"])
def test_a_folder_that_holds_files_is_left_alone(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert synth(tmp_path, "--count", "1") == 2
    assert "empty folder" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--pattern", "spiral"],
        ["--count", "0"],
        ["--wear", "nan"],
        ["--subtype", "spiral"],
        ["--subtype", "plain", "--pattern", "arch"],
        ["--card", "--pattern", "arch"],
    ],
)
def test_a_wrong_call_makes_no_folder(tmp_path, arguments):
    assert synth(tmp_path / "new", *arguments) == 2
    assert not (tmp_path / "new").exists()


def test_whorls_take_each_subtype_in_turn_with_a_tracing_and_both_counts(tmp_path):
    assert synth(tmp_path / "all", "--pattern", "whorl", "--count", "4") == 0
    rows = [row.cells for row in read_table(tmp_path / "all" / "labels.csv")]
    assert tuple(row["subtype"] for row in rows) == SUBTYPES
    for row in rows:
        assert row["tracing"] in TRACINGS
        assert int(row["ridge_count"]) == max(int(row["left_count"]), int(row["right_count"])) > 0
    assert synth(tmp_path / "one", "--subtype", "double_loop", "--count", "1") == 0
    assert [sample.subtype for sample in load_dataset(tmp_path / "one")] == ["double_loop"]


def test_a_card_comes_with_the_classes_of_its_ten_fingers(tmp_path):
    assert synth(tmp_path, "--card") == 0
    assert read_print(tmp_path / "card00001.png").shape == (4000, 4000)
    rows = [row.cells for row in read_table(tmp_path / "fingers.csv")]
    assert [(row["person"], int(row["finger"])) for row in rows] == [("card00001", n) for n in range(1, 11)]
