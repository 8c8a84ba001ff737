import pytest

from triradius import fingers as f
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


def test_no_code_has_two_meanings():
    positions = [FINGERS, f.PLAIN_THUMBS, f.SEVERAL_FINGERS, f.EXTRA_DIGITS, f.UNSTATED, f.PALMS, f.FEET]
    for kinds in positions, [f.ROLLED_IMPRESSIONS, f.PLAIN_IMPRESSIONS, f.LATENT_IMPRESSIONS]:
        assert len(set().union(*kinds)) == sum(map(len, kinds))


def test_what_a_position_shows():
    assert [n for n in (10, 12, 13, 15, 16, 19, 22, 40, 54, 60) if f.shows_several(n)] == [13, 15, 40, 54]
    assert [n for n in (None, 15, 16, 20, 40, 60, 81) if f.is_not_a_finger(n)] == [20, 60, 81]
    assert [f.hand_of(n) for n in (None, 5, 12, 13, 14, 15)] == [None, "right", "left", "right", "left", None]
    assert [parse_finger(text) for text in ("Right slap", "left four fingers", "thumbs")] == [13, 14, 15]
    assert [f.parse_hand(text) for text in ("R", "Left hand", "both")] == ["right", "left", None]
