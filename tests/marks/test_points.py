from functools import cache
from math import degrees, dist

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.datasets import load_dataset, read_sample
from triradius.patterns import PATTERNS
from triradius.ridges.flow import ridge_flow
from triradius.ridges.singular import find_landmarks
from triradius.synthesis import synthesize


@cache
def made(pattern):
    return synthesize(pattern, np.random.default_rng(11), wear=0.4)


def landmarks(pixels, ppi=500, **known):
    return find_landmarks(ridge_flow(pixels, ppi), **known)


def assert_found(points, truths, within=16):
    assert len(points) == len(truths)
    for truth in truths:
        assert min(dist((point.x, point.y), truth) for point in points) < within


@settings(max_examples=30)
@given(st.sampled_from(PATTERNS), st.floats(-np.pi, np.pi), st.integers(200, 1000))
def test_points_follow_the_print_through_any_turn_and_resolution(pattern, angle, ppi):
    truth, scale = made(pattern), ppi / 500
    matrix = cv2.getRotationMatrix2D((255.5, 255.5), -degrees(angle), 1)
    turned = cv2.warpAffine(truth.pixels, matrix, (512, 512), borderValue=220)
    scaled = cv2.resize(turned, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found, upright = landmarks(scaled, ppi), landmarks(truth.pixels)

    def moved(x, y):
        return (matrix @ (x, y, 1) + 0.5) * scale - 0.5

    assert_found(found.cores, [moved(*core) for core in truth.cores], 16 * scale)
    assert_found(found.deltas, [moved(*delta) for delta in truth.deltas], 16 * scale)
    assert_found([found.reference], [moved(upright.reference.x, upright.reference.y)], 16 * scale)
    assert np.cos(found.reference.angle - angle - truth.angle) > np.cos(np.radians(20))


@pytest.mark.parametrize(("pattern", "low", "high"), [("left_loop", 100, 160), ("right_loop", 20, 80)])
def test_a_core_opens_the_way_that_its_loop_leaves(pattern, low, high):
    found = landmarks(made(pattern).pixels)
    assert low < degrees(found.cores[0].angle - made(pattern).angle) < high
    assert -130 < degrees(found.deltas[0].angle - made(pattern).angle) < -50


@pytest.mark.parametrize("pattern", ["arch", "left_loop"])
def test_creases_card_lines_writing_and_light_ink_change_no_point(pattern):
    pixels = made(pattern).pixels.copy()
    for start, end in ((0, 90), (511, 95)), ((70, 0), (70, 511)):
        cv2.line(pixels, start, end, 20, 4)
    cv2.putText(pixels, "7. LEFT INDEX", (110, 70), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 20, 2)
    for x in range(120, 400, 28):
        cv2.line(pixels, (x, 120), (x + 12, 190), 230, 2)
    for image in pixels, 255 - pixels:
        found = landmarks(image)
        assert_found(found.cores, made(pattern).cores)
        assert_found(found.deltas, made(pattern).deltas)


def test_a_class_neither_makes_up_points_nor_hides_them():
    assert landmarks(made("arch").pixels, pairs=2).cores == ()
    assert len(landmarks(made("whorl").pixels, pairs=1).deltas) == 2


def test_the_foreground_is_the_print_and_not_the_lines_around_it():
    page = np.full((900, 900), made("whorl").pixels[0, 0], np.uint8)
    page[200:712, 300:812] = made("whorl").pixels
    cv2.rectangle(page, (60, 60), (860, 860), 0, 4)
    foreground = ridge_flow(page, 500).foreground
    assert foreground[45:70, 58:82].all()
    assert not foreground[:22].any()
    assert not foreground[:, :34].any()


@given(
    st.integers(1, 90), st.integers(1, 90), st.sampled_from([0, 1, 255]), st.sampled_from([100, 500, 2000])
)
def test_any_small_image_gives_finite_landmarks(height, width, contrast, ppi):
    pixels = np.random.default_rng(0).integers(0, contrast + 1, (height, width), np.uint8)
    found = landmarks(pixels, ppi, pairs=2)
    assert np.isfinite([(p.x, p.y, p.angle) for p in (found.reference, *found.cores, *found.deltas)]).all()
    assert contrast or not found.cores + found.deltas


def test_most_real_loops_have_one_core_and_a_delta_on_the_right_side(data):
    loops = [sample for sample in load_dataset(data / "sd4-rolled") if sample.label == "left_loop"][:40]
    found = [landmarks(read_sample(sample).pixels) for sample in loops]
    assert sum(len(f.cores) == len(f.deltas) == 1 and f.deltas[0].x > f.cores[0].x for f in found) >= 30
