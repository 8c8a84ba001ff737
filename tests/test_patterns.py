import pytest

from triradius.errors import UsageError
from triradius.patterns import PATTERNS, SCHEMES, SEXES, choose_scheme, merge, mirror


def test_classes_merge_as_the_schemes_say():
    assert [merge(name, SCHEMES[4]) for name in PATTERNS] == [
        "arch",
        "arch",
        "left_loop",
        "right_loop",
        "whorl",
    ]
    assert [merge(name, SCHEMES[3]) for name in PATTERNS] == ["arch", "arch", "loop", "loop", "whorl"]


def test_a_mirror_swaps_only_the_loops():
    assert [mirror(name) for name in PATTERNS] == ["arch", "tented_arch", "right_loop", "left_loop", "whorl"]


@pytest.mark.parametrize(("classes", "count"), [(SCHEMES[4], 5), (SEXES, 3), (PATTERNS, 0)])
def test_a_model_cannot_answer_in_classes_that_it_lacks(classes, count):
    with pytest.raises(UsageError, match=f"not {count}"):
        choose_scheme(classes, count)
