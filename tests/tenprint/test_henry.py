"""The worked examples of the FBI's *The Science of Fingerprints*, and NCIC codes, each read from a table."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.errors import DataError
from triradius.patterns import PATTERNS, SUBTYPES, TRACINGS
from triradius.tables.reader import read_table
from triradius.tenprint.card import describe
from triradius.tenprint.finger import Finger, predicted
from triradius.tenprint.ncic import parse_ncic
from triradius.tenprint.tables import finger_rows

LABELS = {"U": "ulnar", "R": "radial", "X": "missing", "S": "scarred"}


@pytest.fixture
def fingers(tmp_path):
    def fingers(ten):
        """Such as `U26 R12 W-O`: a letter, and then a count or a tracing."""
        lines = ["person,finger,label,ridge_count,tracing"]
        for position, text in enumerate(ten.split(), 1):
            letter, count, tracing = re.fullmatch(r"(.)([0-9-]*[0-9]|)-?(.?)", text).groups()
            lines.append(f"p,{position},{LABELS.get(letter, letter)},{count},{tracing}")
        rows = finger_rows(read_table(tmp_path / "t.csv", "\n".join(lines).encode()))
        return {position: row.finger for position, row in enumerate(rows, 1) if row.finger}

    return fingers


@pytest.fixture
def card(fingers):
    return lambda ten, **others: describe("p", fingers(ten) | {int(k[1:]): f for k, f in others.items()})


@pytest.mark.parametrize(
    ("ten", "line"),
    [
        ("W W U W U  W W U U U", "? ? 29 W ??? ? / ? 19 W ???"),  # Figure 347
        ("U R U W U  U R U W U", "? ? 9 R ??? ? / ? 2 R ???"),  # 348
        ("U R U U U  A U U U U", "? 1 R ? / 1 aU"),  # 349
        ("U26 R12 W-O U17 U12  W-I W-M U18 W-I U15", "26 L 5 R OOO 12 / I 12 W MOI"),  # 350
        ("U24 R13 U31 U21 U17  U18 R16 U13 U18 U20", "24 L 1 R OOO 17 / L 1 R OOO"),  # 352
        ("X X X X X  X X X X X", "M 32 W MMM / M 32 W MMM"),
        ("U17 U9 U10 U13 W-I  U17 U10 U11 U14 U8", "17 S 1 U III / L 5 U OOO 8"),
        ("U18 A U5 U5 U5  U17 T U5 U5 U5", "18 M 1 A II 5 / L 1 T II"),
        ("U18 U5 U5 U5 U5  W-O U5 U5 U5 U5", "18 L 5 U III 5 / O 1 U III"),
        ("U18 U5 U5 U5 U5  U U5 U5 U5 U5", "18 ? 1 U III 5 / ? 1 U III"),
        ("A A A A A  A A A A U0", "1 aA3a / 1 aA2a ?"),
        ("W-I X U5 U5 U5  W-I R12 U5 U5 U5", "12 I 5 R OII 5 / I 17 R OII"),
    ],
)
def test_the_line(card, ten, line):
    assert card(ten).henry == line


def test_the_second_subsecondary_and_the_counts_to_search(card):
    row = card("U24 R13 U31 U21 U17  U18 R16 U13 U18 U20")
    assert (row.henry_second_subsecondary, row.ncic) == ("LLL/LMM", "24633121171866131820")
    assert (row.key_range, row.final_range) == ((22, 26), (15, 19))
    row = card("U24 R13 U31 U21 U6-9  U18 R16 U13 U18 U20")
    assert (row.henry, row.final_range, row.ncic) == ("24 L 1 R OOO ? / L 1 R OOO", (4, 11), None)


@pytest.mark.parametrize(
    "case",
    [
        "AUAUT aUa-t",
        "URUAU R-a",
        "AUUTU aU-t",
        "UUUAU U-a",
        "RUUAA rU-2a",
        "TUAAA tU3a",
        "ATAUA aTa-a",
        "TAAAT tA2at",
        "UUWWA U--a",
    ],
)
def test_small_letters(card, case):
    hand, secondary = case.split()
    assert card(" ".join(hand * 2)).henry_secondary == f"{secondary}/{secondary}"


def test_a_count_on_a_boundary_is_searched_in_both_groups(card):
    row = card("U16 U5 U10 U5 U10  U14 U5 U5 U5 U5")
    assert row.henry == "16 M 1 U III 10 / M 1 U III"
    assert set(row.references) == {
        f"16 {top} 10 / M 1 U III" for top in ("M 1 U IOI", "L 1 U III", "L 1 U IOI")
    }
    assert row.references[-1] == "16 L 1 U IOI 10 / M 1 U III"


def test_one_amputated_finger_is_searched_under_every_class(card):
    row = card("U4 X U5 U5 U6  U5 U5 U5 U5 U5")
    assert (row.henry, row.codes[1], row.references_complete) == ("4 S 1 U III 6 / S 1 U III", "XX", True)
    tops = ("1 U OII", "1 A II", "1 T II", "1 R III", "1 R OII", "17 W III", "17 W MII", "17 W OII")
    assert sorted(row.references) == sorted(f"4 S {top} 6 / S 1 U III" for top in tops)
    assert card("U4 X X U5 U6  U5 U5 U5 U5 U5").references == ()


def test_a_scarred_finger(card):
    row = card("W-O W-O U13 U16 U14  U19 U13 S U5 U5")
    assert (row.henry, row.codes[7]) == ("13 O 17 W OOO 14 / L 17 U OOI", "SR")
    expected = ["13 O 17 W OOO 14 / L 17 U OII", *(f"13 17 W 14 / 17 U{small}" for small in "atr")]
    expected += [f"13 O 19 W OOO 14 / L 17 U O{tracing}I" for tracing in TRACINGS]
    assert sorted(row.references) == sorted(expected)


def test_doubt_carries_into_the_references(card):
    ten = "U5 W-I U5 U5 U5  U5 U5 U5 U5 U5"
    assert card(ten).references == ()
    assert card(ten, f2=Finger(("whorl",), tracing="I", other_tracings=["M"])).references == (
        "5 S 17 W MII 5 / S 1 U III",
    )
    suggested = card(ten, f2=Finger(("whorl",), references=["right_loop"]))
    assert (suggested.references, suggested.primaries) == (("5 S 1 U ?II 5 / S 1 U III",), ("17/1", "1/1"))
    wide = card(ten, f3=Finger(("right_loop",), ridge_count=9, count_range=(8, 10)))
    assert (wide.henry, wide.references) == (card(ten).henry, ("5 S 17 W IOI 5 / S 1 U III",))
    chances = {"right_loop": 0.7, "tented_arch": 0.05, "whorl": 0.25}
    row = card(ten, f3=predicted(["right_loop", "whorl", "tented_arch"], chances, ridge_count=5))
    assert row.references == ("5 S 17 W I?I 5 / S 9 U III", "5 17 Wt 5 / 1 U")


def test_an_unknown_finger_gives_references_but_no_line(card):
    row = card("U5 ? U5 U5 U5  U5 U5 U5 U5 U5")
    assert (row.henry, len(row.references), row.references[0]) == (None, 5, "5 S 1 U ?II 5 / S 1 U III")
    row = card("? ? ? U5 U5  U5 U5 U5 U5 U5")
    assert (row.references, row.references_complete) == ((), False)


def test_too_many_references_are_cut_short_and_say_so(card):
    row = card("U16 U9 U10 U13 U5  U11 U9 U10 U13 U5")
    assert (len(set(row.references)), row.references_complete) == (100, False)


def test_merged_classes_are_not_invented(card):
    row = card("U5 U5 U5 U5 U5  U5 U5 U5 U5 U5", f2=Finger(("any_arch",)))
    assert (row.henry, row.henry_secondary) == ("5 S 1 ? II 5 / S 1 U III", None)
    assert row.references == ("5 S 1 A II 5 / S 1 U III", "5 S 1 T II 5 / S 1 U III")


def test_ncic_codes():
    row = describe("p", parse_ncic("19PIPOPM1716PO18PICI"))
    assert (row.henry, row.subtypes[9]) == ("19 L 26 W IOM 17 / M 12 W OOI", "central_pocket")
    assert describe("p", parse_ncic("12101116141109111713")).ulnar_loops == 10
    row = describe("p", parse_ncic("66 14 09 DI dM XX SR AA TT XO"))
    assert (row.patterns[:3], row.ridge_counts[:3]) == (
        ("radial_loop", "ulnar_loop", "ulnar_loop"),
        (16, 14, 9),
    )
    assert row.ncic == "661409dIdMXXSRAATTXO"
    assert [parse_ncic(text) for text in ("12" * 9, "12" * 9 + "50", "12" * 9 + "00", "12" * 9 + "PX")] == [
        None
    ] * 4


def test_ncic_has_no_sign_for_what_is_not_known(card):
    assert card("A A A A A  A A A A U49").ncic == "AA" * 9 + "49"
    assert [card(f"A A A A A  A A A A {last}").ncic for last in ("U", "U50", "W-I", "?")] == [None] * 4
    assert card("A A A A A  A A A A A", f2=Finger(("unprinted",))).ncic is None


def test_a_rounded_ncic_code_gets_a_message(tmp_path):
    with pytest.raises(DataError, match=r"line 2: '1\.21011E\+19' is not an NCIC code"):
        finger_rows(read_table(tmp_path / "t.csv", b"person,NCIC\nann,1.21011E+19\n"))


WHOLE = st.builds(
    lambda label, count, subtype, tracing: Finger(
        (label,), ridge_count=count, subtype=subtype, tracing=tracing
    ),
    st.sampled_from([*PATTERNS, *PATTERNS[2:] * 4]),
    st.integers(1, 30),
    st.sampled_from(SUBTYPES),
    st.sampled_from(TRACINGS),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(WHOLE, min_size=10, max_size=10), st.integers(1, 10))
def test_a_card_is_found_again_after_an_amputation(ten, lost):
    def drawer(line):
        return re.sub(r"^(\d+|\?) (?=(\S )?\d+ )| (\d+|\?)(?= /|$)", "", line)

    before = describe("p", dict(enumerate(ten, 1)))
    assert describe("p", parse_ncic(before.ncic)).henry == before.henry
    after = describe("p", dict(enumerate(ten, 1)) | {lost: Finger(("missing",))})
    assert before.henry_primary in after.primaries
    assert not after.references_complete or drawer(before.henry) in map(
        drawer, (after.henry, *after.references)
    )
