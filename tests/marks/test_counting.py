import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.marks.counting import find_crossings
from triradius.marks.skin import Skin
from triradius.reading.prints import Print
from triradius.ridges.enhancement import enhance
from triradius.ridges.flow import ridge_flow


def rings(spacing, side=320):
    """Ridges around a place beyond the top left corner, with the nth of them n spacings away."""
    y, x = np.indices((side, side)) + side / 8
    return (128 - 90 * np.cos(2 * np.pi * np.hypot(x, y) / spacing)).astype(np.uint8)


def on_ridge(number, bearing, spacing, side=320):
    return number * spacing * np.exp(1j * bearing) - (1 + 1j) * side / 8


def count(pixels, delta, core, ppi=500):
    return find_crossings(Skin(Print(pixels), ridge_flow(pixels, ppi), (), ()), delta, core)


@settings(max_examples=25)
@given(st.floats(7.5, 11.5), st.integers(0, 12), st.floats(-0.15, 0.15), st.sampled_from([250, 500, 1000]))
def test_the_ridges_between_two_points_are_counted_but_not_their_own(spacing, between, slant, ppi):
    spacing, side = spacing * ppi / 500, 320 * ppi // 500
    ends = on_ridge(19, 0.8, spacing, side), on_ridge(20 + between, 0.8 + slant, spacing, side)
    for delta, core in ends, ends[::-1]:
        line = count(rings(spacing, side), delta, core, ppi)
        assert (len(line.places), line.clear) == (between, True)
        radii = np.array([np.hypot(x + side / 8, y + side / 8) / spacing for x, y in line.places])
        assert radii == pytest.approx(np.rint(radii), abs=0.2)


def test_a_crease_along_the_line_and_noise_leave_the_count_alone():
    delta, core = on_ridge(16, 0.8, 9), on_ridge(31, 0.8, 9)
    pixels = rings(9)
    cv2.line(pixels, (int(delta.real), int(delta.imag)), (int(core.real), int(core.imag)), 230, 2)
    noisy = (pixels + np.random.default_rng(0).normal(0, 40, pixels.shape)).clip(0, 255).astype(np.uint8)
    assert len(count(noisy, delta, core).places) == 14


def test_there_is_no_count_across_a_smudge():
    delta, core = on_ridge(16, 0.8, 9), on_ridge(31, 0.8, 9)
    assert count(cv2.circle(rings(9), (105, 110), 25, 60, -1), delta, core) is None


def test_enhancement_recovers_ridges_from_noise():
    clean = rings(9)
    noisy = (128 + 0.3 * (clean - 128.0) + np.random.default_rng(0).normal(0, 35, clean.shape)).clip(0, 255)
    y, x = np.indices(clean.shape) + 40
    wave = enhance(noisy.astype(np.uint8), (-np.exp(2j * np.arctan2(y, x))).astype(np.complex64))
    assert np.corrcoef(noisy.ravel(), clean.ravel())[0, 1] < 0.5
    assert np.corrcoef(wave.ravel(), clean.ravel())[0, 1] < -0.9
