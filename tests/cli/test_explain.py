import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import triradius
from triradius.cli import main
from triradius.render.overlay import VERMILION


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, format="jsonl"):
        code = main(["explain", *map(str, arguments), "--jobs", "1", "--format", format])
        out, err = capsys.readouterr()
        return code, [json.loads(line) for line in out.splitlines()] if format == "jsonl" else out, err

    return run


@pytest.fixture
def put(examples, tmp_path):
    def put(pattern, name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return Path(shutil.copy(examples / f"{pattern}.png", tmp_path / name))

    return put


def test_one_print_goes_to_one_file_and_every_format_holds_its_numbers(run, put):
    put("right_loop", "a.png")
    code, [row], _ = run("a.png", "-o", "why.png")
    assert (code, row["label"], row["picture"]) == (0, "right_loop", "why.png")
    assert Path("why.png").read_bytes().startswith(b"\x89PNG")
    [cells] = csv.DictReader(io.StringIO(run("a.png", "-o", "why.jpg", format="csv")[1]))
    assert (float(cells["delta1_x"]), int(cells["ridge_count"])) == (
        row["deltas"][0]["x"],
        row["ridge_count"],
    )
    assert f"{row['cores'][0]['x']:.0f}," in run("a.png", "-o", "out", format="table")[1]


def test_equal_names_and_several_prints_in_a_file_each_get_a_picture(run, put):
    first, second = put("arch", "ann/thumb.png"), put("whorl", "bob/thumb.png")
    put("left_loop", "bob/Thumb.jpg")
    Image.open(first).save("bob/card.tif", save_all=True, append_images=[Image.open(second)])
    code, rows, _ = run("ann", "bob", "-o", "out", "--overwrite")
    names = [Path(row["picture"]).name.removesuffix(".explained.png") for row in rows]
    assert (code, names) == (0, ["ann_thumb", "bob_Thumb", "bob_card.0", "bob_card.1", "bob_thumb-2"])
    assert len({path.read_bytes() for path in Path("out").iterdir()}) == 5
    code, _, err = run("bob/card.tif", "-o", "one.png")
    assert (code, "give a folder" in err, Path("one.png").exists()) == (2, True, False)


def test_pictures_beside_their_prints_replace_nothing_and_are_not_explained_in_turn(run, put):
    put("arch", "in/a.png")
    assert run("in", "-o", "in")[0] == 0
    code, rows, err = run("in", "-o", "in")
    assert (code, rows, "--overwrite" in err) == (2, [], True)
    assert len(run("in", "-o", "in", "--overwrite")[1]) == 1
    assert sorted(path.name for path in Path("in").iterdir()) == ["a.explained.png", "a.png"]


def test_not_even_overwrite_replaces_an_input(run, put):
    prints = [put("arch", "a.png"), put("whorl", "a.explained.png")]
    before = [path.read_bytes() for path in prints]
    assert run("a.png", "-o", "./a.png", "--overwrite")[0] == 2
    assert run(*prints, "-o", ".", "--overwrite")[0] == 0
    assert [path.read_bytes() for path in prints] == before


def test_a_refused_print_has_a_picture_and_an_unreadable_one_a_row(run):
    Image.new("L", (300, 300), 255).save("blank.png")
    Path("empty.png").touch()
    code, (blank, empty), err = run("blank.png", "empty.png", "-o", "out")
    assert (code, blank["reason"], empty["status"], empty["picture"]) == (1, "blank", "error", None)
    assert Path(blank["picture"]).is_file()
    assert empty["message"] in err


def test_a_name_of_the_greatest_length_still_gets_a_picture(run, put):
    code, [row], _ = run(put("arch", "é" * 125 + ".png"), "-o", "out")
    assert (code, Path(row["picture"]).is_file()) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in", "-o", "one.png"], "give a folder"),
        (["in", "-o", "x.pdf"], ".pdf"),
        (["no", "-o", "x"], "No files"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(run, put, arguments, cause):
    put("arch", "in/a.png")
    put("arch", "in/b.png")
    Path("no").mkdir()
    code, _, err = run(*arguments)
    assert (code, cause in err) == (2, True)
    assert sorted(path.name for path in Path().iterdir()) == ["in", "no"]


def test_without_an_output_there_are_rows_alone(run, put):
    put("whorl", "a.png")
    put("left_loop", "b.png")
    code, (whorl, loop), _ = run(".")
    assert (code, sorted(path.name for path in Path().iterdir())) == (0, ["a.png", "b.png"])
    assert [whorl[name] for name in ("picture", "subtype", "tracing", "marks_agree")] == [
        None,
        "plain",
        "M",
        True,
    ]
    assert (loop["subtype"], loop["tracing"], loop["marks_agree"]) == (None, None, True)
    assert "a.png" in run(".", format="table")[1]


def test_the_fingers_of_a_page_share_its_picture_and_are_marked_in_place(run, examples):
    page = Image.new("L", (2600, 900), 255)
    corners = {"whorl": (200, 100), "right_loop": (1800, 300)}
    for pattern, corner in corners.items():
        page.paste(Image.open(examples / f"{pattern}.png"), corner)
    page.save("page.png", dpi=(500, 500), compress_level=1)
    code, rows, _ = run("page.png", "-o", "why.png")
    assert (code, [(row["part"], row["label"], row["picture"]) for row in rows]) == (
        0,
        [(0, "whorl", "why.png"), (1, "right_loop", "why.png")],
    )
    picture = np.asarray(Image.open("why.png").convert("RGB"))
    for row, (pattern, corner) in zip(rows, corners.items(), strict=True):
        [alone] = run(examples / f"{pattern}.png")[1]
        x, y = row["deltas"][0]["x"], row["deltas"][0]["y"]
        assert (x - corner[0], y - corner[1]) == pytest.approx(
            (alone["deltas"][0]["x"], alone["deltas"][0]["y"]), abs=6
        )
        # The page is shown at half its size, below a margin that makes room for the panel.
        column, line = round(x / 2), round(y / 2) + (len(picture) - 450) // 2
        assert (picture[line - 16 : line + 16, column - 16 : column + 16] == VERMILION[:3]).all(-1).sum() > 40
    assert triradius.explain("page.png", part=1).to_dict()["deltas"] == rows[1]["deltas"]
