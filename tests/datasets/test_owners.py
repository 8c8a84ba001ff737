"""Whose finger a print is taken to be."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from triradius.datasets.owners import FileOwner, Owners
from triradius.datasets.people import group_people
from triradius.reading.prints import Print


@pytest.fixture
def resolve(tmp_path):
    def resolve(tables, *names, given="", warn=pytest.fail):
        for name, text in (tables | dict.fromkeys(names, "")).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        owners = Owners([tmp_path / given], warn)
        return [pickle.loads(pickle.dumps(owners.of_file(str(tmp_path / name)))) for name in names]

    return resolve


@pytest.mark.parametrize(
    ("name", "part", "stated", "several", "expected"),
    [
        ("017_03.png", None, None, False, ("017", 3)),
        ("017_03.fir", None, 3, False, ("017", 3)),
        ("case_03.eft", None, 5, False, ("case_03", 5)),
        ("case_03.eft", None, 3, True, ("case_03", 3)),
        ("scan.png", None, 0, False, (None, 0)),
        ("ann.pdf", 4, 5, True, ("ann", 5)),
        ("017_13.png", 1, 3, True, ("017", 3)),
        ("ann/right_slap.png", 1, 3, True, ("ann", 3)),
        ("017_03.png", 1, None, False, ("017", None)),
    ],
)
def test_records_and_names(name, part, stated, several, expected):
    assert FileOwner(name).owner(0, part, stated, None, several)[:2] == expected


def test_the_nearest_table_wins_and_tables_beat_names(resolve):
    tables = {
        "labels.csv": "file,person,finger\nb/017_03.png,top,1\nb/c/x.png,bob,2\n",
        "b/labels.csv": "file,person,finger\n017_03.png,ann,7\n",
    }
    files = resolve(tables, "b/017_03.png", "b/c/x.png", "b/018_04.png")
    assert [file.owner()[:2] for file in files] == [("ann", 7), ("bob", 2), ("018", 4)]
    [named_itself] = resolve(tables, "b/017_03.png", given="b/017_03.png")
    assert named_itself.owner()[:2] == ("ann", 7)


def test_only_a_row_for_one_print_overrules_its_record(resolve):
    table = "file,index,part,person,finger,mirrored\na.eft,,,ann,1,yes\na.eft,2,,ann,9,\na.eft,3,1,ann,8,\n"
    [file] = resolve({"labels.csv": table}, "a.eft")
    asked = [(0, None, 4), (0, None, None), (1, None, None), (2, None, 4), (3, 0, 2), (3, 1, 3)]
    assert [file.owner(*each)[:2] for each in asked] == [("ann", f) for f in (4, 1, None, 9, 2, 8)]
    assert file.mirrored


def test_one_listed_print_names_the_rest_of_a_record_but_not_of_a_stack_of_pages(resolve):
    files = resolve({"labels.csv": "file,index,person\na.eft,0,ann\na.tif,0,ann\n"}, "a.eft", "a.tif")
    assert [file.owner(1).person for file in files] == ["ann", None]


def test_paths_from_another_system(resolve):
    table = "file,person\nScans\\JOSE\u0301.PNG,ann\n"
    [file] = resolve({"labels.csv": table}, "scans/Jos\u00e9.png")
    assert file.owner().person == "ann"


def test_a_table_of_finger_ids_means_that_names_count_impressions(resolve):
    [file] = resolve({"labels.csv": "file,finger_id\n101_3.png,101\n"}, "101_3.png")
    assert file.owner()[:2] == (None, None)


def test_a_bad_cell_loses_the_finger_but_not_the_person(resolve):
    said = []
    table = "file,person,finger,label\n017_03.png,ann,toe,\n017_04.png,ann,9,swirl\n"
    files = resolve({"labels.csv": table}, "017_03.png", "017_04.png", warn=said.append)
    assert [file.owner()[:2] for file in files] == [("ann", None), ("ann", 9)]
    assert len(said) == 1
    assert "line 2: 'toe' is not a finger" in said[0]


def test_a_slap_keeps_its_person_when_it_is_cut():
    file = FileOwner("ann_left_slap.png")
    slap = file(Print(np.zeros((8, 8), np.uint8)))
    part = file(replace(slap, part=0, finger=10))
    assert [(image.person, image.finger) for image in (slap, part)] == [("ann", 14), ("ann", 10)]


@pytest.mark.parametrize(
    ("names", "sizes"),
    [
        (["a/017_01.png", "b/17_02.png", "a/017.eft"], [3]),
        (["Jos\u00e9/01.png", "jose\u0301_02.png"], [2]),
        (["right/ann/1.png", "left/ann/1.png", "rolled/ann_03.png"], [3]),
        (["a/ann/01.png", "b/ann/02.png"], [1, 1]),
        (["ann/shot_01.png", "bob/shot_06.png"], [1, 1]),
        (["ann/20240131_01.png", "bob/20240131_06.png"], [1, 1]),
        (["a/card.eft", "b/card.eft", "scan.png"], [1, 1]),
    ],
)
def test_who_is_one_person(names, sizes):
    people = group_people(names, lambda name: FileOwner(name).owner(stated=5 if ".eft" in name else None))
    assert [len(person.items) for person in people] == sizes
    assert len({person.name for person in people}) == len(people)
