"""Which of a person's prints and decisions make their card."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from triradius.datasets.owners import Owner
from triradius.fingers import PLAIN, ROLLED
from triradius.patterns import PATTERNS
from triradius.tenprint.choosing import Impression, absence, make_card
from triradius.tenprint.finger import Finger, predicted
from triradius.tenprint.sequence import packed

CLASSES = dict(zip("ATLRW", PATTERNS, strict=True))


def seen(position, letter, kind=None, source="a", part=None, finger_id=None, decided=False, **measured):
    label = CLASSES.get(letter)
    finger = label and predicted([label], dict.fromkeys(PATTERNS, 0.005) | {label: 0.98}, **measured)
    owner = Owner("ann", position, impression=kind, finger_id=finger_id)
    return Impression(owner, finger, source, position, part, decided, digest=source)


def finger(*impressions):
    card = make_card("ann", impressions)
    return card.tenprint.classes[1], card.fingers[2].why, len(card.problems)


def test_the_best_kind_of_impression_with_a_class_is_used():
    slap = seen(2, "W", PLAIN, part=0)
    assert finger(slap, seen(2, "R", 21)) == ("right_loop", None, 0)
    assert finger(slap, seen(2, "-", ROLLED)) == finger(slap) == ("whorl", None, 0)
    assert finger(seen(2, "-", ROLLED)) == (None, "refused", 0)
    assert finger(seen(2, "-"), seen(2, "W", source="retake")) == ("whorl", None, 0)


def test_rivals_copies_and_repeats():
    assert finger(seen(2, "W"), seen(2, "R", source="b")) == (None, "conflict", 1)
    assert finger(seen(2, "W"), seen(2, "W", source="b")) == ("whorl", None, 1)
    assert finger(seen(2, "W"), seen(2, "W")) == ("whorl", None, 0)
    repeats = [
        seen(2, "W", source=n, finger_id="x", ridge_count=c, tracing=t)
        for n, c, t in (("a", 9, "I"), ("b", 11, "M"))
    ]
    repeats.append(seen(2, "R", source="c", finger_id="x", ridge_count=20))
    [row] = {make_card("ann", order).tenprint for order in permutations(repeats)}
    assert (row.candidates[1], row.ridge_counts[1], row.tracings[1]) == (("whorl", "right_loop"), 11, None)


def test_a_decision_beats_every_answer_of_the_model():
    decided = seen(2, "A", PLAIN, "c", decided=True)
    assert finger(seen(2, "W", ROLLED), seen(2, "R", ROLLED, "b"), decided) == ("arch", None, 0)
    assert finger(decided, seen(2, "A", PLAIN, "d", decided=True)) == ("arch", None, 0)
    assert finger(decided, seen(2, "W", PLAIN, "c", decided=True)) == (None, "conflict", 1)


@pytest.mark.parametrize(("code", "label"), [("XX", "missing"), ("UP", "unprinted"), ("SR", "scarred")])
def test_a_usable_print_overrules_a_records_code_but_not_a_tables_word(code, label):
    owner = Owner("ann", 2)
    assert finger(absence(owner, code), seen(2, "-")) == (label, label, 0)
    assert finger(absence(owner, label), seen(2, "W")) == (label, label, 0)
    assert finger(absence(owner, label), seen(2, "W", decided=True)) == ("whorl", None, 0)
    others = [seen(position, "R" if position < 6 else "L") for position in range(1, 11) if position != 2]
    row = make_card("ann", [absence(owner, code), seen(2, "W"), *others]).tenprint
    assert (row.henry_primary, row.primaries) == ("17/1", ("17/1", "1/1"))


@pytest.mark.parametrize(
    ("rolled", "swapped", "words"),
    [
        ("WRWRR LALWL", (), None),
        ("WWRRR LALWL", (2, 3), "right index and right middle may be swapped"),
        ("LALWL WRWRR", tuple(range(1, 11)), "hands may be swapped"),
        ("WRWRR LTLWL", (), None),  # One print that differs is more likely misclassed.
    ],
)
def test_the_rolled_sequence_is_checked_against_the_slaps(rolled, swapped, words):
    prints = [seen(f, letter, ROLLED) for f, letter in enumerate(rolled.replace(" ", ""), 1)]
    prints += [seen(f, letter, PLAIN, part=f) for f, letter in enumerate("WRWRRLALWL", 1)]
    card = make_card("ann", prints)
    assert card.tenprint.swapped_fingers == swapped
    assert bool(card.tenprint.message) == bool(words) and not card.problems
    if words:
        assert words in card.tenprint.message and "1/26" in card.tenprint.primaries[1:]


def test_embeddings_show_a_swap_within_one_class():
    rng = np.random.default_rng(0)
    own = {f: rng.standard_normal(192) for f in range(1, 11)}

    def whorl(position, shown, kind):
        embedding = packed(own[shown] + rng.standard_normal(192))
        return replace(seen(position, "W", kind, part=position), embedding=embedding)

    slaps = [whorl(f, f, PLAIN) for f in own]
    for moves in {}, {8: 9, 9: 8}:
        card = make_card("ann", [*slaps, *(whorl(f, moves.get(f, f), ROLLED) for f in own)])
        assert card.tenprint.swapped_fingers == tuple(moves)


def test_an_extra_digit_is_named_and_left_out():
    row = make_card("ann", [Impression(Owner("ann", 16), Finger(("whorl",)))]).tenprint
    assert (row.classified, row.message) == (0, "An extra digit has no place on a card, and is left out.")
