from math import degrees, dist

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.marks import find_marks
from triradius.marks.clues import clues, mirrored
from triradius.patterns import PATTERNS, SUBTYPES
from triradius.reading import read_print
from triradius.reading.prints import Print
from triradius.ridges.flow import ridge_flow
from triradius.ridges.resampling import halve


def marks(pixels, label, ppi=500, angle=0.0):
    return find_marks(Print(np.ascontiguousarray(pixels)), ppi, label, angle)


def assert_found(points, truths, within=16):
    assert len(points) == len(truths)
    for truth in truths:
        assert min(dist((point.x, point.y), truth) for point in points) < within


@settings(max_examples=30)
@given(st.sampled_from(PATTERNS[:4] + SUBTYPES), st.floats(-np.pi, np.pi), st.integers(250, 1000))
def test_marks_follow_the_print_through_any_turn_and_resolution(made, kind, angle, ppi):
    truth, scale = made(kind), ppi / 500
    matrix = cv2.getRotationMatrix2D((255.5, 255.5), -degrees(angle), 1)
    turned = cv2.warpAffine(truth.pixels, matrix, (512, 512), borderValue=220)
    scaled = cv2.resize(turned, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    found = marks(scaled, truth.pattern, ppi, angle + truth.angle)
    for points, truths in (found.cores, truth.cores), (found.deltas, truth.deltas):
        assert_found(points, [(matrix @ (*point, 1) + 0.5) * scale - 0.5 for point in truths], 16 * scale)
    assert (found.agree, found.subtype) == (True, truth.marks.subtype)
    assert found.ridge_count == pytest.approx(truth.marks.ridge_count, abs=2)
    assert truth.marks.tracing in (found.tracing, *found.other_tracings)


def test_without_a_known_turn_the_print_is_set_upright_by_its_ridges(made):
    found = marks(np.rot90(made("left_loop").pixels, 2), "left_loop", angle=None)
    assert (found.agree, found.left_count) == (True, 0)


@pytest.mark.parametrize(("pattern", "low", "high"), [("left_loop", 100, 160), ("right_loop", 20, 80)])
def test_a_core_opens_the_way_that_its_loop_leaves(made, pattern, low, high):
    found = marks(made(pattern).pixels, pattern)
    assert low < degrees(found.cores[0].angle - made(pattern).angle) < high
    assert -130 < degrees(found.deltas[0].angle - made(pattern).angle) < -50


@pytest.mark.parametrize("pattern", ["arch", "left_loop"])
def test_creases_card_lines_writing_and_light_ink_change_no_point(made, pattern):
    pixels = made(pattern).pixels.copy()
    for start, end in ((0, 90), (511, 95)), ((70, 0), (70, 511)):
        cv2.line(pixels, start, end, 20, 4)
    cv2.putText(pixels, "7. LEFT INDEX", (110, 70), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 20, 2)
    for x in range(120, 400, 28):
        cv2.line(pixels, (x, 120), (x + 12, 190), 230, 2)
    for image in pixels, 255 - pixels:
        found = marks(image, pattern)
        assert_found(found.cores, made(pattern).cores)
        assert_found(found.deltas, made(pattern).deltas)


@pytest.mark.parametrize("grey", [20, 255])
@pytest.mark.parametrize("hidden", ["cores", "deltas"])
def test_a_punch_hole_takes_a_point_and_the_count_with_it(made, hidden, grey):
    truth = made("right_loop")
    [(x, y)] = getattr(truth, hidden)
    found = marks(cv2.circle(truth.pixels.copy(), (round(x), round(y)), 55, grey, -1), "right_loop")
    assert (getattr(found, hidden), found.ridge_count) == ((), None)


def test_a_delta_beyond_the_edge_is_not_put_on_it(made):
    truth = made("plain")
    found = marks(truth.pixels[:, round(truth.deltas[0][0]) + 25 :], "whorl")
    assert (len(found.cores), len(found.deltas), found.agree) == (2, 1, True)
    assert (found.left_count, found.ridge_count, found.subtype, found.tracing) == (None,) * 4
    assert found.right_count == pytest.approx(truth.marks.right_count, abs=1)


def test_a_class_neither_makes_up_points_nor_hides_them(made):
    assert marks(made("arch").pixels, "whorl").cores == ()
    assert len(marks(made("plain").pixels, "arch").deltas) == 2


def test_mirrored_clues_are_those_of_the_mirror_image(made):
    working = halve(made("left_loop").pixels)
    one, other = (clues(image, ridge_flow(image, 250)) for image in (working, working[:, ::-1].copy()))
    assert np.abs(mirrored(one[None])[0] - other).mean() < 0.002


@settings(max_examples=25)
@given(
    st.integers(1, 90), st.integers(1, 90), st.sampled_from([0, 1, 255]), st.sampled_from([100, 500, 2000])
)
def test_any_small_image_gives_finite_points(height, width, contrast, ppi):
    pixels = np.random.default_rng(0).integers(0, contrast + 1, (height, width), np.uint8)
    found = marks(pixels, "whorl", ppi, None)
    assert np.isfinite([(p.x, p.y, p.angle) for p in found.cores + found.deltas]).all()
    assert contrast or not found.cores + found.deltas


def real(data, name, label):
    image = read_print(data / "repeats" / "minex" / f"{name}.wsq")
    return image.pixels, find_marks(image, 500, label, 0)


@pytest.mark.parametrize(("name", "label"), [("a001_02", "whorl"), ("a009_07", "left_loop")])
def test_a_real_punch_hole_gets_no_point_and_no_count(data, name, label):
    pixels, found = real(data, name, label)
    hole = cv2.morphologyEx((pixels < 70).astype(np.uint8), cv2.MORPH_OPEN, np.ones((25, 25), np.uint8))
    away = cv2.distanceTransform(1 - hole, cv2.DIST_L2, 3)
    assert (hole.any(), len(found.cores), found.counts) == (True, 1, ())
    assert all(away[round(point.y), round(point.x)] > 25 for point in found.cores + found.deltas)


@pytest.mark.parametrize(
    ("name", "label", "cores"),
    [("a023_03", "right_loop", 1), ("b011_10", "whorl", 2), ("b029_08", "whorl", 2)],
)
def test_smudged_and_cut_real_prints_show_their_cores(data, name, label, cores):
    found = real(data, name, label)[1]
    assert (len(found.cores), found.agree) == (cores, True)
