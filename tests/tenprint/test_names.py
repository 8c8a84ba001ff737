import pytest

from triradius.tenprint.names import parse_name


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
    ],
)
def test_names_that_say_too_little_or_too_much(path):
    assert parse_name(path) is None


def test_rolled_and_plain():
    names = ("017_03_rolled.png", "plain/017_03.png", "017_03.png")
    assert [parse_name(name).impression for name in names] == [1, 0, None]
