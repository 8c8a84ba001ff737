import cv2
import numpy as np
import pytest

import triradius
from triradius.decision.refusals import Refusal
from triradius.fingers import PLAIN, ROLLED, single_finger
from triradius.reading.prints import Print
from triradius.segmentation import segment
from triradius.synthesis.cards import compose_card, draw_form
from triradius.synthesis.slaps import Sheet

ORDER = [*range(1, 11), 10, 9, 8, 7, 12, 11, 2, 3, 4, 5]


def card_of(rolled, plain, **options):
    return compose_card(rolled, plain, np.random.default_rng(1), **options)


def scan(sheet, ppi=250):
    return Print(cv2.resize(sheet.pixels, None, fx=ppi / 500, fy=ppi / 500, interpolation=cv2.INTER_AREA))


def positions(image):
    return [part.finger for part in segment(image)]


@pytest.fixture(scope="module")
def card(rolled, plain):
    return card_of(rolled, plain, stray=170)


@pytest.mark.parametrize(("quarters", "skew", "ppi"), [(0, 0, 500), (1, 3, 300), (2, -2, 250), (3, -7, 400)])
def test_a_card_at_any_turn(card, fingers_at, quarters, skew, ppi):
    sheet = card.turned(np.radians(90 * quarters + skew))
    parts = segment(scan(sheet, ppi))
    assert [part.finger for part in parts] == ORDER
    assert fingers_at(sheet, parts, ppi / 500) == [single_finger(finger) for finger in ORDER]
    assert [part.impression for part in parts] == [ROLLED] * 10 + [PLAIN] * 10


def test_a_cards_rolled_prints_get_their_classes(card, person):
    rows = list(triradius.load_model().classify_many([scan(card.turned(np.pi), 300).pixels]))
    assert [row.label for row in rows[:10]] == [own.pattern for own in person.values()]


def test_empty_boxes_give_no_parts(rolled):
    sheet = card_of({own: rolled[own] for own in (2, 3, 6, 10)}, {}).turned(np.pi)
    assert positions(scan(sheet)) == [2, 3, 6, 10]


def test_a_print_on_the_line_between_two_boxes_has_no_position(rolled):
    sheet = card_of({own: rolled[own] for own in (1, 2, 6, 8)}, {})
    sheet.press(rolled[4], 3200 + 1850j, 0)
    assert positions(scan(sheet)) == [1, 2, 6, 8, None]


def rows_alone():
    """A form with nothing but the ten boxes and a border."""
    form = np.full((4000, 4000), 255, np.uint8)
    for x in 4, 800, 1600, 2400, 3200, 3995:
        cv2.line(form, (x, 1480), (x, 2980), 60, 6)
    for y in 1480, 2230, 2980:
        cv2.line(form, (0, y), (4000, y), 60, 6)
    return form


def test_the_prints_alone_can_say_which_way_up_a_form_is(rolled):
    assert positions(scan(card_of(rolled, {}, form=rows_alone()).turned(np.pi))) == ORDER[:10]


def test_a_card_that_could_be_either_way_up_gives_no_positions(rolled):
    sheet = card_of({1: rolled[3], 10: np.rot90(rolled[3], 2)}, {}, form=rows_alone())
    assert positions(scan(sheet)) == [None, None]


def test_thumbs_without_their_boxes_have_no_positions(rolled, plain):
    assert positions(scan(card_of(rolled, plain, form=rows_alone())))[10:] == [
        10,
        9,
        8,
        7,
        None,
        None,
        2,
        3,
        4,
        5,
    ]


def test_a_slap_in_the_other_hands_box_has_no_positions(rolled, plain):
    sheet = card_of(rolled, {own: plain[own] for own in (2, 3, 4, 5)})
    sheet.pixels[3000:, :1590] = sheet.pixels[3000:, 2410:]
    assert positions(scan(sheet))[10:] == [None] * 4 + [2, 3, 4, 5]


def test_a_table_of_more_columns_is_a_page(rolled):
    sheet = Sheet(np.full((1700, 4900), 255, np.uint8))
    sheet.pixels[100:1606, np.arange(4900) % 700 < 6] = sheet.pixels[(np.arange(1700) - 100) % 750 < 6] = 60
    for column in range(3):
        sheet.press(rolled[column + 1], 1050 + 700 * column + 480j, 0)
    assert positions(scan(sheet)) == [None] * 3


@pytest.mark.parametrize(("ppi", "enlarged"), [(125, 1), (50, 8)])
def test_a_coarse_card_is_refused(card, ppi, enlarged):
    pixels = cv2.resize(scan(card, ppi).pixels, None, fx=enlarged, fy=enlarged)
    with pytest.raises(Refusal, match="too_coarse"):
        segment(Print(pixels, ppi=ppi * enlarged))


def test_a_blank_form_holds_no_fingerprint():
    with pytest.raises(Refusal, match="not_a_fingerprint"):
        segment(scan(Sheet(draw_form())))


@pytest.mark.parametrize("name", ["fig348-125ppi.jpg", "fig350-125ppi.jpg"])
def test_real_coarse_cards_say_how_to_scan(data, name):
    row = triradius.classify(data / "cards" / name)
    assert row.reason == "too_coarse"
    assert "500 ppi" in row.message


def test_a_dark_print_may_hide_the_line_between_the_rows(rolled):
    sheet = card_of(rolled, {})
    sheet.pixels[2150:2310, 900:1480] = 20
    assert positions(scan(sheet)) == ORDER[:10]
