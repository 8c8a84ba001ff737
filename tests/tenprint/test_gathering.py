"""The command, from files to rows. The clean examples are far from any class boundary."""

import csv
import io
import json
import shutil

import nistitl
import numpy as np
import pytest
from PIL import Image

from triradius import load_model
from triradius.cli import main
from triradius.fingers import FINGERS, NAMES
from triradius.patterns import PATTERNS
from triradius.pipeline import analyse
from triradius.synthesis.cards import synthesize_card
from triradius.tenprint.gathering import tenprints

HANDS = dict(zip(FINGERS, ["right_loop", "whorl", *["right_loop"] * 3, "left_loop", "whorl"], strict=False))
HANDS |= dict.fromkeys((8, 9, 10), "left_loop")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main(["tenprint", *map(str, arguments), "--format", "jsonl", "--jobs", "1"])
        out, err = capsys.readouterr()
        return code, [json.loads(line) for line in out.splitlines()], err

    return run


@pytest.fixture
def put(examples, tmp_path):
    def put(name, label):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(examples / f"{label}.png", tmp_path / name)

    return put


def table(path, rows, header="person,finger,label"):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return path


def test_named_images_and_classifys_output_agree(run, put, examples):
    for finger, label in HANDS.items():
        put(f"in/017_{finger:02}.png", label)
        put(f"in/=ann/{NAMES[finger]}.png", label)
    code, rows, _ = run("in")
    assert code == 0
    assert [(row["person"], row["henry_primary"]) for row in rows] == [("017", "17/3"), ("=ann", "17/3")]
    counts = {
        label: next(analyse(examples / f"{label}.png", load_model())).marks.ridge_count for label in PATTERNS
    }
    assert rows[0]["ridge_counts"] == [counts[label] for label in HANDS.values()]
    assert any(rows[0]["ridge_counts"])
    # A result file has no counts, so it gives only what the classes do.
    fields = ("person", "henry_primary", "henry_secondary", "classes", "candidates", "unknown_fingers")
    for name in "classes.csv", "classes.jsonl":
        main(["classify", "in", "--output", name, "--jobs", "1"])
        code, again, _ = run(name)
        assert (code, [[r[f] for f in fields] for r in again]) == (0, [[r[f] for f in fields] for r in rows])
    assert [row["looks_mirrored"] for row in (rows[0], run("in/=ann", "--mirrored")[1][0])] == [False, True]


def test_a_card(run, examples, tmp_path):
    message = nistitl.Message()
    message.TOT = "TEST"
    blank = io.BytesIO()
    Image.new("L", (400, 400), 255).save(blank, "png")
    # A plain thumb stands in for a blank rolled one, but does not overrule a good one.
    shown = [
        (1, 1, None),
        (11, 0, "whorl"),
        (12, 0, "whorl"),
        (6, 1, "left_loop"),
        (2, 1, None),
        (13, 0, "arch"),
    ]
    for position, impression, label in shown:
        record = nistitl.AsciiRecord(14)
        record.IDC = position
        for tag, value in {3: impression, 11: "PNG", 13: position}.items():
            record += nistitl.Field(14, tag, value)
        if position == 13:
            record += nistitl.Field(14, 18, "9@XX")
        record += nistitl.BinaryField(
            14, 999, (examples / f"{label}.png").read_bytes() if label else blank.getvalue()
        )
        message += record
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "card_03.eft").write_bytes(message.NIST.replace(b"9@XX", b"9\x1fXX"))
    code, [row], _ = run("a")
    assert (code, row["person"], row["henry_primary"]) == (0, "card_03", None)
    assert row["classes"] == ["whorl", *[None] * 4, "left_loop", None, None, "missing", None]
    main(["classify", "a", "--output", "classes.csv", "--jobs", "1"])
    assert run("classes.csv")[1][0]["classes"] == row["classes"]
    assert [row["person"][-13:] for row in run("a", "b")[1]] == ["a/card_03.eft", "b/card_03.eft"]


def test_problems_name_their_files_and_lose_no_other_finger(run, put, tmp_path):
    for name, label in {
        "17_01": "whorl",
        "17_1": "arch",
        "17_02": "whorl",
        "17_R2": "whorl",
        "scan": "arch",
    }.items():
        put(f"in/{name}.png", label)
    (tmp_path / "in/17_03.png").touch()
    code, [row], err = run("in")
    assert (code, row["classes"][:3], row["missing_fingers"]) == (1, [None, "whorl", None], [])
    assert "in/17_01.png and in/17_1.png are different prints for the right thumb of 17" in err
    assert "in/scan.png: nothing says whose finger" in err
    assert "in/17_03.png: The file is empty" in err
    assert "17_R2" not in err


def test_a_table_of_labels_and_files(run, put, tmp_path):
    put("scans/x.png", "whorl")
    rows = [
        ("ANN", 1, "", "scans/x.png"),
        ("ann", "R2", "Ulnar", ""),
        ("ann", 3, "missing", ""),
        ("ann", 4, "", ""),
    ]
    code, [row], _ = run(table(tmp_path / "t.csv", rows, "Person,Finger,Label,File"))
    assert (code, row["person"], row["classes"][:4]) == (0, "ann", ["whorl", "right_loop", "missing", None])


def test_a_folders_table_says_whose_fingers_but_not_their_classes(run, put, tmp_path):
    put("in/x.png", "whorl")
    put("in/y.png", "whorl-worn")
    rows = [("ann", 1, "arch", "x.png", 5), ("ann", 1, "arch", "y.png", 5), ("ann", 2, "missing", "", "")]
    table(tmp_path / "in/labels.csv", rows, "person,finger,label,file,finger_id")
    code, [row], _ = run("in")
    assert (code, row["person"], row["classes"][:3]) == (0, "ann", ["whorl", "missing", None])


def test_a_table_with_a_column_a_finger(tmp_path):
    path = table(tmp_path / "t.csv", [("ann", *"UWUUUUWUUR")], "person,R1,R2,R3,R4,R5,L1,L2,L3,L4,L5")
    [row] = tenprints(path).people
    assert (row.henry_primary, row.henry_secondary) == ("17/3", "W/W--r")


def test_a_corrected_label_overrules_the_models_candidates(tmp_path):
    path = table(tmp_path / "t.csv", [("a", 1, "arch", "whorl left_loop")], "person,finger,label,candidates")
    assert tenprints(path).people[0].candidates[0] == ("arch",)


def test_labels_in_conflict_give_no_class(tmp_path):
    rows = [("a", 1, "arch"), ("a", 1, "whorl"), ("a", 2, "arch"), ("a", 2, "arch")]
    rows += [("a", 3, "missing"), ("a", 3, "whorl")]
    found = tenprints(table(tmp_path / "t.csv", rows))
    assert found.people[0].classes[:3] == (None, "arch", None)
    assert len(found.problems) == 2
    assert "line 2" in found.problems[0]


def test_csv_is_safe_in_a_spreadsheet_and_reads_back(run, tmp_path):
    rows = [("=name", finger, label, label, "", "", 9) for finger, label in HANDS.items()]
    rows += [("007", 1, "whorl", "whorl right_loop", 0.55, 0.4, ""), ("007", 2, "missing", "", "", "", "")]
    rows += [("007", 3, "right_loop", "right_loop whorl", 0.2, 0.7, ""), ("nobody", 1, "", "", "", "", "")]
    path = table(tmp_path / "t.csv", rows, "person,finger,label,candidates,p_whorl,p_right_loop,ridge_count")
    assert main(["tenprint", str(path), "--output", "out.csv"]) == 0
    first, *_ = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (first["person"], first["henry_primary"], first["total_ridge_count"]) == ("'=name", "'17/3", "90")
    assert run("out.csv")[:2] == run(path)[:2]


def test_wrong_calls_leave_the_output_alone(run, tmp_path):
    (tmp_path / "none").mkdir()
    (tmp_path / "out.jsonl").write_text("kept")
    for path in "none", "gone.png", table(tmp_path / "t.csv", [("ann", "W")], "person,label"):
        assert run(path, "--output", "out.jsonl", "--overwrite")[0] == 2
    assert (tmp_path / "out.jsonl").read_text() == "kept"


def test_the_two_real_cards_agree(data):
    cards = [data / "formats/an2k" / name for name in ("type-4-tpcard.an2", "type-14-tpcard-nqm.an2")]
    found = tenprints(cards, jobs=1)
    first, second = (row.to_dict() | {"person": None} for row in found.people)
    assert (first, found.problems) == (second, [])
    assert first["henry_primary"]


@pytest.mark.parametrize(
    ("labels", "message"),
    [("WR", "could be a right or a radial loop"), ("WL", "may mean 'loop' or 'left loop'")],
)
def test_a_lone_letter_is_not_guessed_at(run, tmp_path, labels, message):
    code, _, err = run(table(tmp_path / "t.csv", [("ann", f, label) for f, label in enumerate(labels, 1)]))
    assert (code, message in err) == (2, True)


def test_classes_under_an_unknown_heading_are_not_passed_over(run, tmp_path):
    code, _, err = run(table(tmp_path / "t.csv", [("ann", 1, "W")], "person,finger,muster"))
    assert (code, "column headed 'label'" in err) == (2, True)


def test_an_examiners_shorthand_and_ncic_codes(run, tmp_path):
    hands = "U26 R12 W-O U17 U12 W-I W-M U18 W-I U15".split()  # noqa: SIM905
    path = table(tmp_path / "t.csv", [("ann", *hands)], "person,R1,R2,R3,R4,R5,L1,L2,L3,L4,L5")
    assert run(path)[1][0]["henry"] == "26 L 5 R OOO 12 / I 12 W MOI"
    code = "19PIPOPM1716PO18PICI"
    [row] = run(table(tmp_path / "t.csv", [("ann", code)], "person,NCIC FPC"))[1]
    assert (row["ncic"], run(code)[1]) == (code, [row | {"person": code}])
    assert main(["tenprint", code, "--output", "out.csv"]) == 0
    assert run("out.csv")[1] == run(code)[1]


def test_rows_say_whether_they_were_mirrored(run, put, tmp_path):
    put("in/ann_02.png", "left_loop")
    main(["classify", "in", "--output", "as-is.csv", "--jobs", "1"])
    main(["classify", "in", "--output", "flipped.csv", "--jobs", "1", "--mirrored"])
    calls = [["as-is.csv"], ["as-is.csv", "--mirrored"], ["flipped.csv"], ["flipped.csv", "--mirrored"]]
    assert [run(*call)[1][0]["classes"][1] for call in calls] == ["left_loop", *["right_loop"] * 3]
    path = table(tmp_path / "t.csv", [("in/ann_02.png", "true")], "file,mirrored")
    assert run(path)[1][0]["classes"][1] == "right_loop"
    code, _, err = run(table(tmp_path / "t.csv", [("ann", 2, "left_loop")]), "--mirrored")
    assert (code, "--mirrored cannot apply" in err) == (2, True)


def test_an_export_is_measured_again_under_the_examiners_word(run, put, tmp_path):
    for name, label in {"a": "whorl", "b": "whorl-worn", "c": "right_loop", "d": "whorl"}.items():
        put(f"in/{name}.png", label)
    rows = [
        ("a.png", 0, "ann", 1, "arch", "", "examiner"),
        ("b.png", 0, "ann", 1, "whorl", "", "model"),
        ("c.png", 0, "ann", 2, "right_loop", "", "examiner"),
        ("d.png", 0, "ann", 3, "", "O", ""),
    ]
    path = table(tmp_path / "in/labels.csv", rows, "file,index,person,finger,label,tracing,decided_by")
    code, [row], _ = run(path)
    assert (code, row["classes"][:3], row["tracings"][2]) == (0, ["arch", "right_loop", "whorl"], "O")
    assert row["ridge_counts"][1] > 0
    assert run("in")[1] == [row]


def test_one_file_may_stand_for_several_fingers(run, put, tmp_path):
    put("x.png", "whorl")
    path = table(tmp_path / "t.csv", [("x.png", "ann", 1), ("x.png", "bob", 2)], "file,person,finger")
    assert [row["classes"][:2] for row in run(path)[1]] == [["whorl", None], [None, "whorl"]]


def test_files_that_are_named_take_only_their_own_rows_from_the_table_beside_them(run, put, tmp_path):
    put("in/017_01.png", "whorl")
    rows = [("ann", 7, "", "017_01.PNG"), ("ann", 8, "missing", ""), ("bob", 8, "missing", "")]
    table(tmp_path / "in/labels.csv", rows, "person,finger,label,file")
    [row] = run("in/017_01.png")[1]
    assert (row["person"], row["classes"][6:8]) == ("ann", ["whorl", "missing"])
    assert [row["person"] for row in run("in")[1]] == ["ann", "bob"]


def test_no_input_is_written_over(run, put, tmp_path):
    put("x.png", "whorl")
    path = table(tmp_path / "t.csv", [("x.png", "ann", 1, "")], "file,person,finger,label")
    before = path.read_bytes(), (tmp_path / "x.png").read_bytes()
    assert [run(path, "--output", name, "--overwrite")[0] for name in ("t.csv", "x.png")] == [2, 2]
    assert (path.read_bytes(), (tmp_path / "x.png").read_bytes()) == before


def test_a_scanned_card(run, tmp_path):
    card = synthesize_card(np.random.default_rng(1))
    Image.fromarray(card.pixels).save(tmp_path / "ann.pdf", resolution=500, quality=85)
    code, [row], _ = run("ann.pdf")
    assert (code, row["person"], row["swapped_fingers"]) == (0, "ann", [])
    assert all(card.patterns[finger] in row["candidates"][finger - 1] for finger in FINGERS)
    assert row["henry"]


def test_many_people_of_one_finger_share_their_primaries(tmp_path):
    first, second = tenprints(table(tmp_path / "t.csv", [("a", 1, "W"), ("b", 1, "W")])).people
    assert len(first.primaries) == 512
    assert first.primaries is second.primaries
