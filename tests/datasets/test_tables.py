import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.datasets import load_dataset
from triradius.datasets.cells import protect, restore
from triradius.datasets.tables import read_table, write_table
from triradius.errors import DataError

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
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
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
