import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.ridges.waves import DIRECTION, FREQUENCY, MINUTIAE, SEEN, STRENGTH, ridge_waves

Y, X = np.mgrid[:120, :120] - 59.5
MIDDLE = np.s_[9:21, 9:21]


def ridges(angle, period=4.8, extra=0.0):
    across = Y * np.cos(angle) - X * np.sin(angle)
    return (128 + 80 * np.cos(2 * np.pi * across / period + extra)).astype(np.uint8)


@given(st.floats(0, np.pi), st.floats(4.0, 6.0), st.booleans())
def test_straight_ridges_give_their_direction_and_frequency(angle, period, inverted):
    image = ridges(angle, period)
    sums = ridge_waves(~image if inverted else image)[MIDDLE].mean((0, 1))
    assert sums[DIRECTION] / sums[STRENGTH] == pytest.approx([np.cos(2 * angle), np.sin(2 * angle)], abs=0.03)
    assert np.exp(sums[FREQUENCY] / sums[STRENGTH]) * 0.208 == pytest.approx(1 / period, rel=0.02)
    assert sums[SEEN] == pytest.approx(1)
    assert sums[MINUTIAE] == pytest.approx([0, 0], abs=1e-3)


@given(st.floats(0, 2 * np.pi))
def test_a_minutia_counts_once_and_turns_with_the_print(angle):
    minutiae = ridge_waves(ridges(angle, extra=np.arctan2(Y - 2, X - 2)))[..., MINUTIAE]
    assert minutiae[MIDDLE].sum((0, 1)) == pytest.approx([-np.sin(angle), np.cos(angle)], abs=0.3)
    assert np.unravel_index(np.linalg.norm(minutiae, axis=2).argmax(), (30, 30)) == pytest.approx(
        (15, 15), abs=1
    )


def test_the_two_ends_of_a_gap_cancel():
    gap = np.arctan2(Y - 2, X - 6) - np.arctan2(Y - 2, X + 6)
    minutiae = ridge_waves(ridges(0, extra=gap))[MIDDLE][..., MINUTIAE]
    assert np.abs(minutiae).sum() > 1.5
    assert minutiae.sum((0, 1)) == pytest.approx([0, 0], abs=0.2)


def test_paper_is_not_seen():
    image = ridges(1.0)
    image[:, 60:] = np.random.default_rng(0).normal(230, 1.5, (120, 60))
    waves = ridge_waves(image)
    assert waves[5:25, 3:12, SEEN].min() == 1
    assert not waves[:, 20:].any()


@given(st.integers(1, 50), st.integers(1, 50), st.sampled_from([1, 256]))
def test_any_image_gives_numbers(rows, columns, greys):
    waves = ridge_waves(np.random.default_rng(0).integers(greys, size=(rows, columns), dtype=np.uint8))
    assert waves.shape == (max(1, rows // 4), max(1, columns // 4), 7)
    assert np.isfinite(waves).all()
