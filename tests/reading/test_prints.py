import pickle
from math import pi

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from triradius.reading import read_print, read_prints
from triradius.reading.prints import Print
from triradius.ridges.resampling import halve


def centre_of_mass(pixels):
    rows, columns = np.indices(pixels.shape)
    return np.average(columns, weights=pixels), np.average(rows, weights=pixels)


@given(st.floats(-pi, pi), st.booleans(), st.booleans(), st.sampled_from([250, 500]))
def test_a_point_finds_its_way_back_to_the_file(make, angle, mirrored, flipped, down):
    page = np.zeros((150, 201), np.uint8)
    page[58:63, 128:133] = 255
    image = read_print(make.file(page, "bmp", dpi=(500, down)), mirrored=mirrored)
    finger = image.cut(3, image.from_file((125, 64)), (70, 90), angle)
    finger = finger.flipped() if flipped else finger
    assert finger.to_file(centre_of_mass(finger.pixels)) == pytest.approx((130, 60), abs=0.1)
    assert (finger.part, finger.shape, finger.mirrored) == (3, (90, 70), mirrored != flipped)
    left, top, right, bottom = finger.box
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((125.5, 64.5), abs=1)


def test_an_upright_cut_is_a_slice_and_its_box_stays_in_the_image(grey):
    slap = Print(grey, finger=13, record_boxes=((2, (0, 0, 9, 9)),))
    finger = slap.cut(0, (29.5, 49.5), (40, 60))
    assert (finger.box, finger.finger, finger.record_boxes) == ((10, 20, 50, 80), None, ())
    assert np.array_equal(finger.pixels, grey[20:80, 10:50])
    assert np.array_equal(finger.halved(), halve(grey[20:80, 10:50]))
    corner = slap.cut(1, (-0.5, -0.5), (40, 60), fill=7)
    assert (corner.box, corner.pixels[0, 0]) == ((0, 0, 20, 30), 7)


def test_a_finger_that_points_right_is_set_upright(grey):
    finger = Print(grey).cut(0, (55.5, 47.5), (96, 112), pi / 2)
    assert np.array_equal(finger.pixels, np.rot90(grey))
    assert finger.angle_to_file(-pi / 2) == pytest.approx(0)
    assert finger.flipped().angle_to_file(0) == pytest.approx(-pi / 2)


def test_whether_the_caller_spoke_of_mirroring(grey):
    images = (read_print(grey, mirrored=said) for said in (None, False, True))
    assert [(i.mirrored, i.mirrored_given) for i in images] == [(False, False), (False, True), (True, True)]


@pytest.mark.parametrize("format", ["png", "jpeg", "tiff", "gif", None])
def test_colour_lies_in_the_frame_of_the_pixels(grey, make, format):
    red = np.dstack([np.full_like(grey, 255), grey, grey])
    image = pickle.loads(pickle.dumps(read_print(make.file(red, format) if format else red, mirrored=True)))
    assert image.has_colour
    assert np.abs(image.colour.astype(int) - red[:, ::-1]).mean() < 12
    plain = read_print(make.file(grey, format) if format else grey)
    assert (plain.has_colour, plain.colour) == (False, None)


def test_each_page_keeps_its_own_colour(make):
    first, second = (Image.new("RGB", (8, 8), name) for name in ("red", "blue"))
    pages = list(read_prints(make.file(first, "tiff", save_all=True, append_images=[second])))
    assert [page.colour[0, 0].tolist() for page in pages] == [[255, 0, 0], [0, 0, 255]]


def test_a_slap_keeps_its_records_boxes(grey, make):
    boxes = [("2", "1", "20", "3", "40"), ("3", "21", "50", "x", "40")]
    image = read_print(make.transaction(make.type_14(grey, 13, fields={21: boxes})))
    assert image.record_boxes == ((2, (1, 3, 20, 40)),)
