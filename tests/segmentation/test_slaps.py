from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import triradius
from triradius.decision.refusals import Refusal
from triradius.fingers import PLAIN, SEVERAL_FINGERS
from triradius.reading import read_prints
from triradius.reading.prints import Print
from triradius.segmentation import segment
from triradius.synthesis.slaps import Placed, Sheet, add_clutter, press_slap


def slap(plain, fingers, seed=0, middle=800 + 600j, **options):
    sheet = Sheet(np.full((1500, 1600), 240, np.uint8))
    press_slap(sheet, {own: plain[own] for own in fingers}, middle, np.random.default_rng(seed), **options)
    return sheet


def side_by_side(prints, places, shape=(1100, 1700)):
    sheet = Sheet(np.full(shape, 245, np.uint8))
    for (finger, pixels), place in zip(prints.items(), places, strict=True):
        sheet.press(pixels, place, 0)
        sheet.placed.append(Placed(finger, False, place))
    return sheet


def positions(parts):
    return [part.finger for part in parts]


@settings(max_examples=25)
@given(
    position=st.sampled_from([13, 14, 15]),
    seed=st.integers(0, 1000),
    angle=st.floats(-0.45, 0.45),
    gap=st.floats(-15, 50),
    joints=st.booleans(),
)
def test_each_finger_of_a_slap_gets_its_position(plain, fingers_at, position, seed, angle, gap, joints):
    sheet = slap(plain, SEVERAL_FINGERS[position], seed, angle=angle, gap=gap, joints=joints)
    add_clutter(sheet, np.random.default_rng(seed))
    parts = segment(Print(sheet.pixels, finger=position))
    assert positions(parts) == fingers_at(sheet, parts) == list(SEVERAL_FINGERS[position])
    assert [(part.part, part.impression) for part in parts] == [(n, PLAIN) for n in range(len(parts))]


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("position", [13, 14])
def test_the_shape_names_the_hand_at_any_quarter_turn(plain, fingers_at, position, quarters):
    sheet = slap(plain, SEVERAL_FINGERS[position], angle=0.1).turned(quarters * np.pi / 2)
    parts = segment(Print(sheet.pixels))
    assert positions(parts) == fingers_at(sheet, parts) == list(SEVERAL_FINGERS[position])


def test_cut_fingers_get_their_classes(plain, person):
    pixels = slap(plain, (2, 3, 4, 5), angle=-0.3, joints=True).pixels
    rows = list(triradius.load_model().classify_many([pixels]))
    assert [(row.finger, row.label) for row in rows] == [(own, person[own].pattern) for own in (2, 3, 4, 5)]
    with pytest.raises(triradius.UsageError, match="several prints"):
        triradius.classify(pixels)


@pytest.mark.parametrize("ppi", [250, 1000])
def test_an_untagged_slap_is_measured_by_its_ridges(plain, fingers_at, ppi):
    sheet = slap(plain, (2, 3, 4, 5))
    pixels = cv2.resize(sheet.pixels, None, fx=ppi / 500, fy=ppi / 500, interpolation=cv2.INTER_AREA)
    parts = segment(Print(pixels), several=True)
    assert positions(parts) == fingers_at(sheet, parts, ppi / 500) == [2, 3, 4, 5]


def test_a_finger_beyond_the_edge_keeps_the_others_in_place(plain):
    sheet = slap(plain, (2, 3, 4, 5), middle=800 + 190j)
    assert positions(segment(Print(sheet.pixels, finger=13))) == [2, 3, 4, 5]


def test_the_joint_is_left_out(plain):
    parts = segment(Print(slap(plain, (2, 3, 4, 5), joints=True).pixels, finger=13))
    assert all(part.shape[0] < len(plain[part.finger]) + 110 for part in parts)


@pytest.mark.parametrize("absent", [2, 3, 4, 5])
def test_with_a_finger_absent_no_position_is_guessed(plain, fingers_at, absent):
    present = [finger for finger in (2, 3, 4, 5) if finger != absent]
    sheet = slap(plain, present, joints=True)
    for stated in 13, None:
        parts = segment(Print(sheet.pixels, finger=stated))
        assert (positions(parts), fingers_at(sheet, parts)) == ([None] * 3, present)


def test_the_edge_of_a_neighbour_does_not_stand_in_for_an_absent_finger(plain):
    sheet = slap(plain, (3, 4, 5))
    sheet.press(plain[1], -70 + 700j, 0)
    assert positions(segment(Print(sheet.pixels, finger=13))) == [None] * 3


def test_a_hand_of_unclear_shape_is_named_only_by_its_file(plain):
    places = 300 + 650j, 650 + 400j, 1000 + 400j, 1350 + 650j
    image = Print(side_by_side(dict.fromkeys(range(4), plain[4]), places).pixels)
    assert positions(segment(image)) == [None] * 4
    assert positions(segment(replace(image, hand="left"))) == [10, 9, 8, 7]


def test_a_name_that_the_shape_contradicts_gives_no_positions(plain):
    assert positions(segment(Print(slap(plain, (2, 3, 4, 5)).pixels, hand="left"))) == [None] * 4


def test_four_prints_in_a_line_are_no_hand(plain):
    sheet = side_by_side({own: plain[own] for own in (2, 3, 4, 7)}, 300 + 500j + 370 * np.arange(4))
    assert positions(segment(Print(sheet.pixels, hand="right"))) == [None] * 4


def test_thumbs_upside_down_get_no_positions(plain):
    sheet = slap({6: plain[8], 1: plain[3]}, (6, 1)).turned(np.pi)
    assert positions(segment(Print(sheet.pixels, finger=15))) == [None] * 2


def boxes_of(sheet):
    return [
        (finger, (round(at.real) - 150, round(at.imag) - 220, round(at.real) + 150, round(at.imag) + 220))
        for finger, _, at in sheet.placed
    ]


def test_a_records_own_boxes_name_the_fingers_of_an_incomplete_hand(plain):
    sheet = slap(plain, (2, 3, 5))
    parts = segment(Print(sheet.pixels, finger=13, record_boxes=tuple(boxes_of(sheet))))
    assert positions(parts) == [2, 3, 5]
    assert np.abs(np.subtract([part.box for part in parts], [box for _, box in boxes_of(sheet)])).max() <= 1


@pytest.mark.parametrize(
    "spoil",
    [
        lambda boxes: [(finger, (0, 0, 1, 1)) for finger, _ in boxes],
        lambda boxes: [(finger, boxes[0][1]) for finger, _ in boxes],
        lambda boxes: [(finger, (a, b + 700, c, d + 700)) for finger, (a, b, c, d) in boxes],
        lambda boxes: [(finger, (a + 130, b, c + 130, d)) for finger, (a, b, c, d) in boxes],
        lambda boxes: [(7 - finger, box) for finger, box in boxes],
        lambda boxes: [(finger + 5, box) for finger, box in boxes],
        lambda boxes: boxes[:2],
    ],
)
def test_dummy_boxes_are_passed_over(plain, spoil):
    sheet = slap(plain, (2, 3, 4, 5))
    image = Print(sheet.pixels, finger=13)
    parts = segment(replace(image, record_boxes=tuple(spoil(boxes_of(sheet)))))
    assert [(part.finger, part.box) for part in parts] == [(part.finger, part.box) for part in segment(image)]


def test_a_page_gives_its_prints_in_the_order_of_reading(rolled, fingers_at):
    places = [300 + 300j + 540 * column + 600j * row for row in range(2) for column in range(3)]
    sheet = side_by_side({own: rolled[own] for own in range(4, 10)}, places, (1250, 1700))
    parts = segment(Print(sheet.pixels))
    assert (positions(parts), fingers_at(sheet, parts)) == ([None] * 6, [4, 5, 6, 7, 8, 9])


def test_a_single_print_is_left_as_it_is(rolled):
    for pixels in (
        rolled[1],
        np.pad(rolled[2], 600, constant_values=230),
        np.full((1500, 1600), 255, np.uint8),
    ):
        image = Print(pixels)
        assert segment(image) == [image]


def test_a_closer_look_never_splits_one_finger(rolled):
    for finger, pixels in rolled.items():
        [part] = segment(Print(pixels, finger=finger, impression=1), several=True)
        assert (part.part, part.box, part.finger, part.impression) == (None, None, finger, 1)


def test_a_slap_is_cut_though_its_name_says_one_finger(plain):
    assert positions(segment(Print(slap(plain, (2, 3, 4, 5)).pixels, finger=1))) == [2, 3, 4, 5]


def test_one_print_that_is_said_to_be_two_is_left_for_the_model_to_refuse(rolled):
    image = Print(rolled[1], finger=40)
    assert segment(image) == [image]


@pytest.mark.parametrize("position", [20, 38, 60, 84])
def test_a_palm_or_a_foot_is_refused(rolled, position):
    with pytest.raises(Refusal, match="not_a_finger"):
        segment(Print(rolled[1], finger=position))


@settings(max_examples=20)
@given(st.integers(1, 1300), st.integers(1, 1300), st.sampled_from([None, 13, 15]), st.booleans())
def test_noise_of_any_shape_stays_whole(rows, columns, position, colour):
    noise = np.random.default_rng(0).integers(
        0, 256, (rows, columns, 3) if colour else (rows, columns), np.uint8
    )
    image = replace(next(read_prints(noise)), finger=position)
    assert [(part.part, part.mirrored) for part in segment(image, several=True)] == [(None, False)]


def test_real_slaps_agree_with_the_rolled_card(data):
    model = triradius.load_model()
    card = {
        row.finger: row
        for row in model.classify_many(data / "formats/an2k/type-4-tpcard.an2")
        if row.box is None
    }
    rows = list(model.classify_many(data / "formats/an2k/type-4-14-slaps.an2"))
    assert positions(rows) == [10, 9, 8, 7, 2, 3, 4, 5, 6, 1]
    assert all(card[row.finger].label in row.candidates for row in rows if row.status == "classified")


def test_a_real_print_with_its_joint_gets_a_class(data):
    assert triradius.classify(data / "faults/images/rolled-with-joint.png").label is not None


@pytest.mark.parametrize("count", [2, 3])
def test_a_broad_print_is_not_split_to_make_up_a_hand(rolled, count):
    sheet = side_by_side(
        {own: rolled[own] for own in range(2, 2 + count)}, 300 + 500j + 520 * np.arange(count)
    )
    assert positions(segment(Print(sheet.pixels, finger=13))) == [None] * count
