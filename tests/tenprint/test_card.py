from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.patterns import PATTERNS, mirror
from triradius.tenprint.card import describe
from triradius.tenprint.finger import Finger, corrected, predicted

MISSING_FINGER = Finger(("missing",))
CLASSES = {"A": "arch", "T": "tented_arch", "L": "left_loop", "R": "right_loop", "W": "whorl", "X": "missing"}


def card(letters, **others):
    """SD4's letters for the right hand and the left; ? is unknown."""
    fingers = {n: Finger((CLASSES[c],)) for n, c in enumerate(letters.replace(" ", ""), 1) if c != "?"}
    return describe("ann", fingers | {int(name[1:]): finger for name, finger in others.items()})


def test_the_primary_of_every_combination_of_whorls():
    seen = set()
    for whorls in product((0, 1), repeat=10):
        w = dict(enumerate(whorls, 1))
        above = 1 + 16 * w[2] + 8 * w[4] + 4 * w[6] + 2 * w[8] + w[10]
        below = 1 + 16 * w[1] + 8 * w[3] + 4 * w[5] + 2 * w[7] + w[9]
        row = card("".join("W" if whorl else "A" for whorl in whorls))
        assert (row.henry_primary, row.primaries) == (f"{above}/{below}", (f"{above}/{below}",))
        seen.add(row.henry_primary)
    assert len(seen) == 1024


@pytest.mark.parametrize(
    ("letters", "primary", "secondary"),
    [
        ("RWRRR LWLLL", "17/3", "W/W"),
        ("WWRRR WWLLL", "21/19", "W/W"),
        ("ALTRL LRLRA", "1/1", "aRt-r/R-ra"),
        ("RXRRR LWLLL", "17/3", "W/W"),
        ("RXRRR LRLLL", "1/1", "R/R"),
        ("XRRRR XLLLL", "5/17", "U/U"),
        ("R?RRR LWLLL", None, None),
    ],
)
def test_codes(letters, primary, secondary):
    row = card(letters)
    assert (row.henry_primary, row.henry_secondary) == (primary, secondary)


def test_an_unknown_finger_is_not_a_missing_one():
    row = card("R?RRR LWLLL")
    assert (row.primaries, row.unknown_fingers, row.missing_fingers) == (("1/3", "17/3"), (2,), ())
    assert card("R?RRR L?LLL").primaries == ("1/1", "1/3", "17/1", "17/3")
    # One missing finger is searched under every class; of two, each follows its opposite.
    assert card("RXRRR LLLLL").primaries == ("1/1", "17/1")
    assert card("RXRRR LWLLL").primaries == ("17/3", "1/3")
    assert card("RXRRX L?LLL").primaries == ("1/1", "17/3")
    assert card("????? ?????").primaries == ()


def test_doubt_gives_primaries_likeliest_first():
    row = card(
        "RRRRR LLLLL",
        f1=Finger(("right_loop", "whorl"), {"right_loop": 0.9, "whorl": 0.1}),
        f2=Finger(("whorl", "right_loop"), {"whorl": 0.6, "right_loop": 0.4}),
        f3=Finger(("right_loop", "tented_arch")),
    )
    assert row.primaries == ("17/1", "1/1", "17/17", "1/17")
    assert (row.henry_primary, row.uncertain_fingers) == ("17/1", (1, 2, 3))


def test_counts_and_indices():
    row = card("WWLAR X?LLT")
    assert (row.classified, row.arches, row.loops, row.ulnar_loops, row.radial_loops, row.whorls) == (
        8,
        2,
        4,
        3,
        1,
        2,
    )
    assert (row.pattern_intensity, row.furuhata, row.dankmeijer) == (1, 50, 100)
    assert row.codes == ("WU", "WU", "LS", "AU", "RS", "XX", "UC", "LS", "LS", "AU")
    assert (card("WWWWW WWWWW").furuhata, card("RRRRR LLLLA").dankmeijer) == (None, None)


def test_total_ridge_count_needs_all_ten():
    counted = {"f1": Finger(("whorl",), None, 18), "f2": Finger(("right_loop",), None, 11)}
    assert card("WRAAA TAAAA", **counted).total_ridge_count == 29
    assert [card(f"WRAAA TAAA{last}", **counted).total_ridge_count for last in "LX?"] == [None] * 3


def test_merged_arches_give_a_primary_but_no_secondary():
    row = card("RRRRR LLLLL", f2=predicted(["arch"], {"arch": 0.9, "left_loop": 0.05, "whorl": 0.05}))
    assert (row.henry_primary, row.henry_secondary, row.arches) == ("1/1", None, 1)


def test_radial_ulnar_and_absolute_counts():
    whorl = Finger(("whorl",), ridge_count=18, left_count=18, right_count=11)
    loops = {"f2": Finger(("right_loop",), ridge_count=9), "f7": Finger(("right_loop",), ridge_count=4)}
    row = card("WRAAA WRAAA", f1=whorl, f6=whorl, **loops)
    assert row.radial_counts == (18, 9, 0, 0, 0, 11, 0, 0, 0, 0)
    assert row.ulnar_counts == (11, 0, 0, 0, 0, 18, 4, 0, 0, 0)
    assert (row.total_ridge_count, row.absolute_ridge_count) == (49, 71)
    row = card("WAAAA AAAAA", f1=Finger(("whorl",), ridge_count=18))
    assert (row.total_ridge_count, row.absolute_ridge_count) == (18, None)


def test_an_examiners_word_replaces_only_what_it_speaks_of():
    model = predicted(
        ["whorl", "left_loop"], {"whorl": 0.6}, ridge_count=9, tracing="I", other_tracings=["M"]
    )
    assert corrected(model, tracing="M") == Finger(model.candidates, {"whorl": 0.6}, 9, tracing="M")
    assert corrected(model, "whorl") == Finger(("whorl",), None, 9, tracing="I", other_tracings=["M"])
    assert corrected(model, "left_loop") == Finger(("left_loop",))
    assert corrected(model, "left_loop", measured={"ridge_count": 4}).ridge_count == 4
    assert corrected(None, ridge_count=3) is None


def test_mirrored_hands_are_flagged():
    assert "on the left hand" in card("RRRRR RRWRR").message
    assert "on both hands" in card("LLWLL RRWRR").message
    flags = [card(c).looks_mirrored for c in ("LLWLL RRWRR", "RRRRR RRWRR", "WLWWW WRWWW", "RLRRR LRLLL")]
    assert flags == [True, True, False, False]


@given(
    st.lists(st.lists(st.sampled_from(PATTERNS), max_size=3, unique=True), min_size=10, max_size=10),
    st.data(),
)
def test_the_true_primary_is_always_among_those_to_search(candidates, draw):
    missing = dict.fromkeys(draw.draw(st.sets(st.integers(1, 10), max_size=4)), MISSING_FINGER)
    doubtful = {n: Finger(tuple(names)) for n, names in enumerate(candidates, 1) if names} | missing
    truth = {
        n: Finger((draw.draw(st.sampled_from(names or PATTERNS)),)) for n, names in enumerate(candidates, 1)
    }
    primary = describe("ann", truth | missing).henry_primary
    searched = describe("ann", doubtful).primaries
    assert primary in searched or not doubtful
    assert len(set(searched)) == len(searched)
    mirrored = {n: Finger((mirror(finger.label),)) for n, finger in truth.items()}
    assert describe("ann", mirrored | missing).henry_primary == primary
