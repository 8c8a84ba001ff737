import pytest

from triradius.fingers import FINGERS, NAMES, opposite, parse_finger, single_finger


@pytest.mark.parametrize(
    "text", ["7", "07", "7.0", "Left index", "LEFT_INDEX_FINGER", "index (left hand)", "L2", "li", "finger 7"]
)
def test_spellings_of_the_left_index(text):
    assert parse_finger(text) == 7


@pytest.mark.parametrize("text", ["", "index", "left", "R6", "-1", "7.5", "999", "left right", "²"])
def test_what_names_no_finger(text):
    assert parse_finger(text) is None


def test_names_and_opposites():
    assert [parse_finger(NAMES[finger]) for finger in FINGERS] == list(FINGERS)
    assert [opposite(finger) for finger in FINGERS] == [6, 7, 8, 9, 10, 1, 2, 3, 4, 5]
    assert [single_finger(n) for n in (None, 0, 10, 11, 12, 13, 19)] == [None, None, 10, 1, 6, None, None]
