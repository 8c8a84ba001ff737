import pytest

from triradius.datasets.names import parse_name


@pytest.mark.parametrize(
    ("path", "person", "finger"),
    [
        ("scans/017_03.png", "017", 3),
        ("van der Berg - 10.WSQ", "van der Berg", 10),
        ("=ann_L2.png", "=ann", 7),
        ("person_1_03.png", "person_1", 3),
        ("scans/ann/right_index.png", "ann", 2),
        ("ann/Left Little Finger.tif", "ann", 10),
        ("ann/07.png", "ann", 7),
        ("ann/left/thumb.png", "ann", 6),
        ("ann/Left hand/02.png", "ann", 7),
        ("ann/rolled/RightRing.png", "ann", 4),
        ("ann_plain_left_thumb.png", "ann", 6),
        ("right/ann/3.png", "ann", 3),
        ("left/ann/3.png", "ann", 8),
        ("left/rolled/ann/thumb.png", "ann", 6),
        ("ann_left_index_1.png", "ann", 7),
        ("ann_L2_02.png", "ann", 7),
        ("017_03 (2).png", "017", 3),
        ("017_03_retake.png", "017", 3),
        ("ann/scan_left_index.png", "ann", 7),
        ("ann/finger_07.png", "ann", 7),
        ("Jose\u0301_03.png", "Jose\u0301", 3),
        ("ann_right_slap.png", "ann", 13),
        ("ann/left_index/1.png", "ann", 7),
        ("ann/left/index/2.png", "ann", 7),
        ("Long/07.png", "Long", 7),
        ("Long_07.png", "Long", 7),
        ("f0002_05.png", None, 5),
        ("Real/101__M_Left_index_finger.BMP", "101", 7),
    ],
)
def test_names(path, person, finger):
    assert parse_name(path)[:2] == (person, finger)


@pytest.mark.parametrize(
    "path",
    [
        "scan.png",
        "ann/IMG_0003.png",
        "ann/index.png",
        "017_16.png",
        "017_00.png",
        "012_3_1.wsq",
        "scan1.7.an2",
        "thumb.png",
        "ann/scan_01.png",
        "Whorl_02.png",
        "whorl/02.png",
        "ann_03_1.png",
        "ann_index_1.png",
        "ann_li_03.png",
        "ann_left_03.png",
        "right/ann/7.png",
        "ann (3).png",
    ],
)
def test_names_that_say_too_little_or_too_much(path):
    assert parse_name(path).finger is None


def test_rolled_and_plain():
    names = ("017_03_rolled.png", "plain/017_03.png", "017_03.png")
    assert [parse_name(name).impression for name in names] == [1, 0, None]


def test_a_slaps_name_gives_its_hand():
    names = [parse_name(name) for name in ("017_13.png", "ann/left.png", "left/ann_slap.png")]
    assert [(name.person, name.finger, name.hand) for name in names] == [
        ("017", None, "right"),
        ("ann", None, "left"),
        ("ann", 14, "left"),
    ]


@pytest.mark.parametrize(
    ("path", "neighbour", "finger"),
    [("g/3.png", "g/16.png", None), ("g/03.png", "g/00.png", None), ("g/L/017_03.png", "g/W", 3)],
)
def test_neighbours_settle_what_a_name_means(path, neighbour, finger):
    assert parse_name(path, {neighbour}.__contains__).finger == finger
    assert parse_name(path).finger != finger
