"""Whose finger a print is taken to be."""

from pathlib import Path

import pytest

from triradius.datasets import Sample
from triradius.web.review.owners import owner_of
from triradius.web.review.places import FOLDER, Place, Places
from triradius.web.review.store import Entry

PLACES = Places(Path("/prints/bob"), Path("/store"))
TABLE = {(PLACES.folder / "listed.eft", 0): Sample(PLACES.folder / "listed.eft", person="carl", finger=1)}


@pytest.mark.parametrize(
    ("name", "index", "stated", "expected"),
    [
        ("017_03.png", 0, None, ("017", 3)),
        ("ann/left_thumb.png", 0, None, ("ann", 6)),
        ("right_index.png", 0, None, ("bob", 2)),
        ("017_03.fir", 0, 3, ("017", 3)),
        ("case_03.eft", 4, 5, ("case_03", 5)),
        ("listed.eft", 4, 5, ("carl", 5)),
        ("scan_13.png", 0, None, (None, None)),
        ("Whorl_02.png", 0, None, (None, None)),
        ("scan.png", 0, 0, (None, None)),
    ],
)
def test_the_person_and_finger(name, index, stated, expected):
    entry = Entry(
        1, Place(FOLDER, name), name, "", "", index > 0, None, {"index": index, "finger": stated}, None
    )
    owner = owner_of(entry, PLACES, TABLE)
    assert (owner.person, owner.finger) == expected
    assert (owner.card is None) == (owner.person is None)
