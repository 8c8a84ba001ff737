import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.ridges.orientation import ridge_field
from triradius.ridges.resampling import resample
from triradius.ridges.scale import find_scale
from triradius.ridges.spacing import TYPICAL_SPACING, ridge_spacing, ridged_share

ANGLES = st.floats(0, np.pi)


def stripes(angle, period, size=256):
    y, x = np.mgrid[:size, :size]
    return (128 + 80 * np.sin((y * np.cos(angle) - x * np.sin(angle)) * 2 * np.pi / period)).astype(np.uint8)


@given(ANGLES, st.integers(200, 1000))
def test_the_field_runs_along_the_ridges_at_any_resolution(angle, ppi):
    vectors = (
        ridge_field(stripes(angle, TYPICAL_SPACING * ppi / 500), ppi).vectors[:, 3:-3, 3:-3].mean((1, 2))
    )
    assert abs(np.angle(complex(*vectors) * np.exp(-2j * angle))) / 2 < np.radians(2)
    assert np.hypot(*vectors) > 0.7


@given(st.integers(64, 192), st.floats(3.4, 24), st.floats(4, 20))
def test_the_spacing_of_curved_ridges_is_found_whatever_was_expected(centre, period, expected):
    arcs = 128 + 80 * np.sin(np.hypot(*(np.mgrid[:256, :256] - centre)) * 2 * np.pi / period)
    # Without a scanner's grain, even the faint alias that halving leaves of fine ridges is a clean wave.
    arcs += np.random.default_rng(0).uniform(-40, 40, arcs.shape)
    assert ridge_spacing(arcs.astype(np.uint8), expected) == pytest.approx(period, rel=0.06)


@given(st.integers(150, 1500))
def test_resampling_moves_no_point(ppi):
    y, x = np.mgrid[:480, :480]
    small = resample((255 * np.exp(-((x - 300) ** 2 + (y - 140) ** 2) / 800)).astype(np.uint8), ppi, 250)
    found = [(axis * small).sum() / small.sum() for axis in np.indices(small.shape)]
    assert (np.array(found) + 0.5) * 480 / len(small) - 0.5 == pytest.approx([140, 300], abs=2)


@pytest.mark.parametrize(
    ("period", "tag", "given_", "ppi"),
    [
        (10.5, None, False, 500),
        (9, 569, False, 569),
        (19, 500, False, 1000),
        (9.6, 200, False, 500),
        (19, 500, True, 500),
    ],
)
def test_ridges_overrule_a_tag_that_contradicts_them_but_never_the_caller(period, tag, given_, ppi):
    assert find_scale(stripes(0.4, period), tag, given_).ppi == ppi


def test_ridges_count_only_where_they_are_and_at_a_finger_s_spacing():
    noise = np.random.default_rng(0).integers(256, size=(512, 512), dtype=np.uint8)
    page = np.hstack([stripes(0.4, TYPICAL_SPACING, 512), noise])
    assert ridged_share(page, 200, -30, 500) > 0.9
    assert ridged_share(page, 800, 256, 500) < 0.05
    assert ridged_share(page, 200, 256, 250) < 0.05


def test_blank_paper_has_no_direction():
    assert not ridge_field(np.full((64, 64), 200, np.uint8), 500).vectors.any()


def test_a_coarse_wave_beside_a_print_on_a_page_is_not_taken_for_its_ridges():
    page = np.full((1600, 1400), 245, np.uint8)
    page[100:400, 100:400], page[900:1400, 700:1200] = stripes(0.4, 9, 300), stripes(1.2, 31, 500)
    assert ridge_spacing(page, TYPICAL_SPACING) == pytest.approx(9, rel=0.1)
