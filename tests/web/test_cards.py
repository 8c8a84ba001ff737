"""The Cards view, `tenprint` on the folder and `tenprint` on the export give one answer."""

import unicodedata

import pytest

from triradius.tenprint.gathering import tenprints

NFC, NFD = (unicodedata.normalize(form, "zoë") for form in ("NFC", "NFD"))
_COMPARED = ("classes", "candidates", "codes", "ridge_counts", "tracings", "henry", "ncic", "references")

#: Each case's files, and the classes of each person's first three fingers.
CASES = {
    "several impressions": (
        {
            "ann_right_thumb_1.png": "whorl",
            "ann_right_thumb_2.png": "whorl-worn",
            "ann_right_index_plain.png": "arch",
            "ann_right_index_rolled.png": "whorl",
        },
        [["whorl", "whorl", None]],
    ),
    "rival impressions": (
        {"ann_01.png": "whorl", "ann_1.png": "arch", "ann_02.png": "arch"},
        [[None, "arch", None]],
    ),
    "byte copies": (
        {"ann_01.png": "whorl", "ann_01 (1).png": "whorl", "bob_01.png": "whorl"},
        [["whorl", None, None]] * 2,
    ),
    "017 and 17": ({"017_01.png": "whorl", "17_02.png": "arch"}, [["whorl", "arch", None]]),
    "a card and a retake": ({"ann.eft": "card", "ann_02_rolled.png": "whorl-worn"}, [["whorl"] * 3]),
    "namesakes": (
        {"a/ann/1.png": "whorl", "b/ann/2.png": "arch"},
        [["whorl", None, None], [None, "arch", None]],
    ),
    "missing in the table": (
        {
            "a.png": "whorl",
            "ann_03.png": "arch",
            "labels.csv": b"file,person,finger,label\na.png,ann,1,\n,ann,2,missing\n",
        },
        [["whorl", "missing", "arch"]],
    ),
    "NFC and NFD": ({f"{NFC}_01.png": "whorl", f"{NFD}_02.png": "arch"}, [["whorl", "arch", None]]),
}


@pytest.fixture
def contents(examples, card):
    def read(kind):
        return (
            kind
            if isinstance(kind, bytes)
            else card
            if kind == "card"
            else (examples / f"{kind}.png").read_bytes()
        )

    return lambda files: {name: read(kind) for name, kind in files.items()}


def compared(rows):
    return sorted(({name: row[name] for name in _COMPARED} for row in rows), key=repr)


def in_the_app(server):
    cards = {}
    for row in server.prints():
        cards.setdefault(row["card"], []).append(row["id"])
    return [
        server.post("/review/card", json={"ids": ids}).raise_for_status().json() for ids in cards.values()
    ]


def by_tenprint(path):
    return [person.to_dict() for person in tenprints(path, jobs=1).people]


def on_the_export(server, tmp_path):
    (tmp_path / "all.csv").write_bytes(server.get("/review/labels.csv?rows=all").raise_for_status().content)
    return by_tenprint(tmp_path / "all.csv")


@pytest.mark.parametrize(("files", "classes"), CASES.values(), ids=CASES)
def test_the_three_agree_whether_files_lie_in_the_folder_or_are_dropped(
    reviewing, contents, tmp_path, files, classes
):
    server = reviewing(contents(files))
    people = by_tenprint(server.folder)
    assert [person["classes"][:3] for person in people] == classes
    assert compared(in_the_app(server)) == compared(on_the_export(server, tmp_path)) == compared(people)

    server = reviewing({})
    for name, data in contents(files).items():
        server.drop(f"batch/{name}", data)
    server.rescan()
    assert compared(in_the_app(server)) == compared(on_the_export(server, tmp_path)) == compared(people)


def test_an_examiner_beats_every_answer_of_the_model_for_that_finger(reviewing, contents, tmp_path):
    files = {
        "ann_01_rolled.png": "whorl",
        "ann_01_plain.png": "whorl-worn",
        "ann_02.png": "arch",
        "ann_03.png": "whorl",
    }
    server = reviewing(contents(files))
    server.decide("ann_01_plain.png", "left_loop", ridge_count=7)
    server.decide("ann_02.png", "unusable")
    server.decide("ann_03.png", points={"cores": [], "deltas": []})
    [card] = in_the_app(server)
    assert (card["classes"][:3], card["ridge_counts"][:3]) == (["left_loop", None, "whorl"], [7, None, None])
    assert card["fingers"][0]["ids"] == [server.id_of(f"ann_01_{kind}.png") for kind in ("plain", "rolled")]
    assert "unusable" in card["fingers"][1]["why"]
    assert compared([card]) == compared(on_the_export(server, tmp_path))


def test_dropped_files_take_nobody_from_the_folder_or_from_a_card_of_their_name(
    reviewing, contents, card, pngs
):
    server = reviewing(contents({"scan.png": "arch", "labels.csv": b"file,person,finger\nscan.png,ann,1\n"}))
    server.drop("scan.png", pngs["whorl"])
    server.drop("card.eft", card)
    server.drop("card.eft", card.replace(b"TEST", b"NEXT"))
    server.rescan()
    rows = server.prints()
    assert [row["person"] for row in rows[:2]] == ["ann", None]
    assert len({row["card"] for row in rows[2:]}) == 2
