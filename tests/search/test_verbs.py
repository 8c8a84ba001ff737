import shutil
from pathlib import Path

import onnx
import pytest

from triradius import Gallery, load_model
from triradius.evaluation.shortlist import shortlist_figures
from triradius.evaluation.trials import run_trials, samples_in
from triradius.model.manifest import METADATA_KEY


def test_index_and_search(run, prints):
    code, rows, said = run("index", prints / "first", prints / "blank.png", "-o", "g.index")
    assert (code, [(Path(row["source"]).name, row["reason"]) for row in rows]) == (
        0,
        [("blank.png", "blank")],
    )
    assert "holds 12, and lists 1" in said
    assert run("search", "g.index", "--undescribed")[1] == rows
    assert (
        "13 files had been done"
        in run("index", prints / "first", prints / "blank.png", "-o", "g.index", "--add")[2]
    )

    probes = [prints / "second", prints / "blank.png"]
    for by_person in False, True:
        code, rows, said = run("search", "g.index", *probes, "--top", 2, *["--by-person"] * by_person)
        assert code == 0
        assert rows == [
            row.to_dict() for row in Gallery.open("g.index").search(probes, 2, by_person=by_person)
        ]
        assert rows[-1]["reason"] == "blank"
        assert "not an identification" in said
        assert "No shortlist can hold 1" in said

    code, rows, _ = run("search", "g.index", prints / "second/cy-3.png", prints / "broken.png", format="csv")
    assert (code, len(rows), rows[0]["match_person"], rows[-1]["status"]) == (1, 13, "cy", "error")
    assert list(rows[0])[:9] == [
        *(
            "source",
            "index",
            "part",
            "rank",
            "score",
            "match_source",
            "match_index",
            "match_part",
            "match_person",
        )
    ]
    assert (
        "(person cy, finger 3)" in run("search", "g.index", prints / "second/cy-3.png", format="table")[1][1]
    )
    assert (
        "ann (by 3 fingers)"
        in run("search", "g.index", prints / "second", "--by-person", format="table")[1][1]
    )


def test_wrong_calls_get_one_line_and_lose_nothing(run, prints, other_model):
    one = shutil.copy(prints / "first/ann-2.png", "one.png")
    run("index", one, "-o", "g.index")
    Path("other.onnx").write_bytes(other_model.data)
    bare = onnx.load_from_string(other_model.data)
    onnx.helper.set_model_props(bare, {METADATA_KEY: other_model.manifest.to_json()})
    onnx.save(bare, "bare.onnx")
    Path("old.csv").write_text("kept")
    Path("empty").mkdir()
    before = {path: path.read_bytes() for path in Path().glob("*.*")}
    for arguments, message in [
        (["index", one, "-o", "g.index"], "--add"),
        (["index", one, "-o", "g.index", "--add", "--overwrite"], "not both"),
        (["index", one, "-o", "g.index", "--add", "--model", "other.onnx"], "takes no other"),
        (["index", one, "-o", "old.csv", "--add"], "not a Triradius index"),
        (["index", one, "-o", one, "--overwrite"], "one.png"),
        (["index", ".", "-o", one, "--overwrite"], "one.png"),
        (["index", "empty", "-o", "new.index"], "found"),
        (["index", "empty", "-o", "g.index", "--overwrite"], "found"),
        (["index", one, "-o", "new.index", "--model", "bare.onnx"], "no embedding"),
        (["search", one, one], "not a Triradius index"),
        (["search", "none.index", one], "Cannot read the index"),
        (["search", "g.index"], "prints to search for"),
        (["search", "g.index", "empty"], "found"),
        (["search", "g.index", one, "-o", "g.index", "--overwrite"], "g.index"),
        (["search", "g.index", "none.png", "-o", "old.csv", "--overwrite"], "left as it was"),
    ]:
        code, _, said = run(*arguments)
        assert (code, said.count("\n")) == (2, 1), arguments
        assert message in said, arguments
    assert {path: path.read_bytes() for path in Path().glob("*.*")} == before


def figures_of(data):
    return shortlist_figures(run_trials([load_model()], samples_in(data), {}, 1)[0], {}, 1)


def test_evaluation_counts_refusals_and_wrong_mates_as_misses(prints, tmp_path):
    files = {(path.stem, own): path for own in ("first", "second") for path in (prints / own).glob("*.png")}
    files["ann-2", "first"] = files["bob-2", "second"] = prints / "blank.png"
    files["di-2", "second"], files["cy-2", "second"] = files["cy-2", "second"], files["di-2", "second"]
    lines = ["file,person,finger"]
    for (name, own), path in files.items():
        shutil.copy(path, tmp_path / f"{own}-{name}.png")
        lines.append(f"{own}-{name}.png,{name.replace('-', ',')}")
    (tmp_path / "labels.csv").write_text("\n".join(lines))
    figures = figures_of(tmp_path)
    assert (figures["gallery"], figures["probes"], figures["refused"]) == (12, 12, 2)
    assert figures["ranked_first"]["value"] == pytest.approx(8 / 12)
    assert [(point["penetration"], point["top"]) for point in figures["trade_off"]] == [(0.1, 1), (0.25, 3)]
    assert figures["trade_off"][0]["miss_rate"]["value"] == pytest.approx(4 / 12)
    assert (figures["by_person"]["probes"], figures["by_person"]["ranked_first"]["value"]) == (4, 1)
    assert figures_of(prints / "first") is None


def test_a_sensor_that_the_model_never_saw(data):
    assert figures_of(data / "repeats/fvc2002-db1")["ranked_first"]["value"] > 0.85
