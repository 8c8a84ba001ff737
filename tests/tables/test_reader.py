import os
import threading

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.datasets import load_dataset
from triradius.errors import DataError
from triradius.tables.cells import protect, restore
from triradius.tables.reader import read_table
from triradius.tables.writer import write_table

CLEAN = """\
file,label,person,finger,sex,fold
scans/a.png,left_loop,ann,7,female,1
scans/b.png,whorl,bob,1,male,2
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "scans").mkdir()
    for name in "ab":
        (tmp_path / f"scans/{name}.png").touch()

    def load(text):
        (tmp_path / "labels.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_dataset(tmp_path)

    return load


def test_a_clean_table(load, tmp_path):
    first, _ = load(CLEAN)
    assert (first.path, first.label, first.person) == (tmp_path / "scans/a.png", "left_loop", "ann")
    assert (first.finger, first.sex, first.fold, first.dataset) == (7, "female", 1, tmp_path.name)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        'sep=,\nLabel\n"Study 4, file 2",,\n\n' + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN + CLEAN,
        CLEAN + "Total,,,8,,3\nExported on 1 May,,\n",
        CLEAN.replace("scans/a.png", "Scans\\A.PNG"),
        CLEAN.replace("file,label,person,finger,sex", "File Name,CLASS,Subject ID,Finger,Gender"),
        CLEAN.replace("file", "source"),
        CLEAN.replace(",7,female,1", ",Left index,F,1.0").replace("whorl", "WU"),
        *(CLEAN.replace("left_loop", name) for name in ("Left Loop", "L", "LS", "left-loop", "Ulnar loop")),
        CLEAN + ",missing,ann,8,,\n",
    ],
)
def test_a_table_as_people_save_it(load, text):
    assert load(text) == load(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("whorl", "swirl"), "line 3: 'swirl' is not a class"),
        (CLEAN.replace(",7,", ",index,"), "line 2: 'index' is not a finger"),
        (CLEAN.replace("female", "2"), "line 2: '2' is not a sex"),
        (CLEAN.replace("male,2", "male,test"), "line 3: the fold must be a whole number"),
        (CLEAN.replace("ann", "Doe, Ann"), "line 2: there are more cells"),
        (CLEAN.replace("ann", '"ann'), "line 2: a quotation mark is never closed"),
        (CLEAN.replace("person", "Label"), "two columns are headed 'label'"),
        (CLEAN.replace("b.png", "a.png"), "also on line 2"),
        (CLEAN.replace("scans", "gone"), "None of the files"),
        (CLEAN.split("\n", 1)[1], "no header"),
        (CLEAN.split("\n")[0], "lists no prints"),
        (b"\x81\x8d\xff", "CSV UTF-8"),
        (b"PK\x03\x04 cut short", "not an .xlsx workbook"),
        ("file,finger,hand\nscans/a.png,7,right\n", "not on the right hand"),
        ("file,finger,hand\nscans/a.png,R2,left\n", "not on the left hand"),
        ("file,label\n" + "scans/a.png,L\n" * 3, "may mean 'loop' or 'left loop'"),
        ("file,label,tracing\nscans/a.png,W,up\n", "not a tracing"),
        ("person,R1,R2,right thumb\nann,W,W,U\n", "two columns are headed 'right thumb'"),
        ("file,label\nscans/a.png,ulnar\n", "depends on the hand"),
        ("file,label,finger\nscans/a.png,U,1\nscans/b.png,L,2\nc.png,R,3\n", "right or a radial loop"),
    ],
)
def test_a_doubtful_table_gets_a_message(load, text, message):
    with pytest.raises(DataError, match=message):
        load(text)


def test_r_is_radial_beside_ulnar_loops(load):
    text = "file,label,finger\nscans/a.png,R,2\nscans/b.png,{},3\n"
    assert [sample.label for sample in load(text.format("U"))] == ["left_loop", "right_loop"]
    assert [sample.label for sample in load(text.format("L"))] == ["right_loop", "left_loop"]


def test_an_index_tells_apart_the_prints_of_one_file(load):
    samples = load("file,index,label,second_label\nscans/a.png,0,T,R\nscans/a.png,1,UC,NA\n")
    assert [(s.index, s.label, s.second_label) for s in samples] == [
        (0, "tented_arch", "right_loop"),
        (1, None, None),
    ]


@pytest.mark.parametrize(
    "text", ["17/3", "1/1 1/2", "=name", "+1", "-x", "@x", " =x", "\tx", "017", "1E5", "Mar 3", "'=x"]
)
def test_what_a_spreadsheet_would_change_is_protected(text):
    assert protect(text) == "'" + text


@pytest.mark.parametrize("text", ["ann", "17", "017_03.png", "aU/Wt", "'t Hooft", "2027-01-01.png", ""])
def test_other_text_is_left_alone(text):
    assert protect(text) == restore(text) == text


@given(st.text("'=+-@ 017/a\t\n"))
def test_protection_can_be_undone(text):
    assert restore(protect(text)) == text


def test_a_written_table_reads_back(tmp_path):
    people = ["=cmd()", "017", 'Doe, "Ann"', "17/3", "Zoë", "two\nlines", "two\rlines", "NA", "-", "None"]
    write_table(
        tmp_path / "t.csv", [{"person": person, "finger": 3} for person in people], ["person", "finger"]
    )
    assert [row.cells for row in read_table(tmp_path / "t.csv")] == [
        {"person": p, "finger": "3"} for p in people
    ]


@pytest.mark.parametrize(
    ("encoding", "person"),
    [("cp1252", "José O’Neil"), ("cp1252", "ÉÈ"), ("utf-16", "Иван"), ("utf-8", "Иван"), ("utf-8", "Şükrü")],  # noqa: RUF001
)
def test_excels_encodings(load, encoding, person):
    assert load(CLEAN.replace("ann", person).encode(encoding))[0].person == person


def test_a_workbook(load, tmp_path):
    clean = load(CLEAN)
    (tmp_path / "labels.csv").unlink()
    book = openpyxl.Workbook()
    book.active.append(["Label", "means the class"])
    sheet = book.create_sheet("prints")
    for line in ["Study 4", "", *CLEAN.splitlines()]:
        sheet.append([int(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save(tmp_path / "labels.xlsx")
    assert load_dataset(tmp_path) == clean
    book.copy_worksheet(sheet)
    book.save(tmp_path / "labels.xlsx")
    with pytest.raises(DataError, match="tables on the sheets 'prints' and"):
        load_dataset(tmp_path)


@pytest.mark.parametrize(
    ("finger", "position"), [("2", 7), ("02", 7), ("index", 7), ("7", 7), ("L2", 7), ("", None)]
)
def test_the_hand_column(load, finger, position):
    [sample] = load(f"file,hand,finger,label\nscans/a.png,Left,{finger},ulnar\n")
    assert (sample.finger, sample.hand, sample.label) == (position, "left", "left_loop")


def test_parts_mirrors_and_whorls(load):
    text = "file,part,mirrored,label,subtype,tracing\nscans/a.png,0,TRUE,W,CP,inner\n"
    text += "scans/a.png,1,,double loop,,\n"
    assert [(s.part, s.mirrored, s.subtype, s.tracing) for s in load(text)] == [
        (0, True, "central_pocket", "I"),
        (1, None, "double_loop", None),
    ]


@pytest.mark.parametrize(
    ("columns", "cells", "by_model"),
    [
        ("status,model", "classified,default-0a1b", True),
        ("cluster,labelled_by", "2,model-labelled: cluster named by default-0a1b", True),
        ("decided_by,model", "model,default-0a1b", True),
        ("decided_by,model", "examiner,default-0a1b", False),
        ("status,labelled_by", "checked,Ann", False),
    ],
)
def test_labels_that_a_model_made(load, columns, cells, by_model):
    assert load(f"file,label,{columns}\nscans/a.png,whorl,{cells}\n")[0].by_model == by_model


def test_a_name_that_is_not_utf8_reads_back(tmp_path):
    write_table(tmp_path / "t.csv", [{"file": "a\udcff.png"}], ["file"])
    assert read_table(tmp_path / "t.csv")[0].cells == {"file": "a\udcff.png"}


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_read_if_something_writes_to_it(tmp_path, monkeypatch):
    os.mkfifo(pipe := tmp_path / "labels.csv")
    with pytest.raises(DataError, match="No labelled prints"):
        load_dataset(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(DataError, match="pipe that nothing wrote to"):
        patch.setattr("triradius.tables.sources._PIPE_PATIENCE", 0)
        read_table(pipe)
    threading.Thread(target=pipe.write_text, args=(CLEAN,), daemon=True).start()
    assert len(read_table(pipe)) == 2
