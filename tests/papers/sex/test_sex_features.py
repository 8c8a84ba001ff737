from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from triradius.decision.refusals import Refusal
from triradius.model.features import FeatureSpec
from triradius.papers.sex.fingertip import fingertip, fit_accepts
from triradius.papers.sex.texture import WINDOW, describe
from triradius.reading import read_prints
from triradius.reading.prints import Print
from triradius.synthesis import synthesize

SPECS = [FeatureSpec("grey", {"side": 96}), FeatureSpec("texture")]


@pytest.fixture(scope="module")
def whole():
    return synthesize("whorl", np.random.default_rng(0)).pixels


@pytest.fixture(scope="module")
def tip(whole):
    """The part above the pattern, as small and coarse as a SOCOFing print."""
    return cv2.resize(whole[:309, 112:400], (96, 103), interpolation=cv2.INTER_AREA)


def reason(pixels, accepts=None):
    with pytest.raises(Refusal) as refusal:
        fingertip(Print(pixels), accepts)
    return refusal.value.reason


@pytest.mark.parametrize("spec", SPECS)
def test_neither_frame_nor_name_nor_tag_reaches_the_features(spec, tip):
    framed = np.random.default_rng(0).integers(0, 256, tip.shape, np.uint8)
    framed[2:-4, 2:-4] = tip[2:-4, 2:-4]
    other = Print(framed, source="7__F_Left_thumb_finger.BMP", person="7", finger=6, ppi=300)
    assert np.array_equal(spec.extract(Print(tip)).array, spec.extract(other).array)


@pytest.mark.parametrize("spec", SPECS)
def test_socofing_as_released_gives_the_features_of_its_grey_png(spec, data):
    for path in sorted((data / "socofing-as-released").iterdir()):
        (released,), (grey,) = read_prints(path), read_prints(data / "socofing" / f"{path.stem}.png")
        assert Image.open(path).format == "BMP"
        assert np.array_equal(spec.extract(released).array, spec.extract(grey).array)


def test_a_print_of_another_size_or_scale_is_refused(whole, tip):
    accepts = fit_accepts([fingertip(Print(tip)).geometry] * 99 + [fingertip(Print(whole)).geometry])
    assert fingertip(Print(tip[:-5, :-5]), accepts).geometry["spacing"] == pytest.approx(3.1, rel=0.25)
    assert reason(whole, accepts) == "unlike_training"
    assert reason(tip[:70], accepts) == "unlike_training"
    assert reason(cv2.resize(whole[150:305, 180:324], (96, 103)), accepts) == "unlike_training"


def test_images_without_a_print_are_refused(tip):
    framed_blank = np.pad(np.full((97, 90), 255, np.uint8), ((2, 4), (2, 4)))
    stripes = np.tile(127 + 127 * np.sin(np.arange(96) * 2), (103, 1)).astype(np.uint8)
    assert reason(framed_blank) == "blank"
    assert reason(stripes) == "not_a_fingerprint"
    assert reason(np.random.default_rng(0).integers(0, 256, tip.shape, np.uint8)) == "not_a_fingerprint"
    assert reason(tip[:30]) == "too_small"
    with pytest.raises(Refusal, match="several_fingers"):
        fingertip(replace(Print(tip), finger=13))


def test_dirt_beside_the_print_is_wiped_from_the_window(tip):
    clean = np.full_like(tip, 255)
    clean[40:, 20:76] = tip[40:, 20:76]
    dirty = clean.copy()
    dirty[5:15:3, 5:90:4] = 120
    assert np.array_equal(describe(clean, 1)[-(WINDOW**2) :], describe(dirty, 1)[-(WINDOW**2) :])


@settings(max_examples=25)
@given(st.integers(40, 200), st.integers(40, 200), st.integers(1, 4), st.integers(1, 256), st.booleans())
def test_any_image_gives_finite_features_of_one_length(tip, rows, columns, reduction, levels, light):
    pixels = np.random.default_rng(levels).integers(0, levels, (rows, columns), np.uint8)
    features = describe(255 - pixels if light else pixels, reduction)
    assert features.shape == describe(tip, 1).shape
    assert np.isfinite(features).all()
