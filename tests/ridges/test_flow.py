from math import degrees, dist

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from triradius.patterns import PATTERNS
from triradius.ridges.flow import ridge_flow
from triradius.ridges.reference import reference_point
from triradius.synthesis import synthesize


def made(pattern):
    return synthesize(pattern, np.random.default_rng(11), wear=0.4)


@settings(max_examples=15)
@given(st.sampled_from(PATTERNS), st.floats(-np.pi, np.pi))
def test_the_reference_point_follows_the_print_through_any_turn(pattern, angle):
    truth = made(pattern)
    matrix = cv2.getRotationMatrix2D((255.5, 255.5), -degrees(angle), 1)
    turned = cv2.warpAffine(truth.pixels, matrix, (512, 512), borderValue=220)
    found, upright = (reference_point(ridge_flow(pixels, 500)) for pixels in (turned, truth.pixels))
    assert dist((found.x, found.y), matrix @ (upright.x, upright.y, 1)) < 16
    assert np.cos(found.angle - angle - truth.angle) > np.cos(np.radians(20))


def test_the_foreground_is_the_print_and_not_the_lines_around_it():
    pixels = made("whorl").pixels
    page = np.full((900, 900), pixels[0, 0], np.uint8)
    page[200:712, 300:812] = pixels
    cv2.rectangle(page, (60, 60), (860, 860), 0, 4)
    foreground = ridge_flow(page, 500).foreground
    assert foreground[45:70, 58:82].all()
    assert not foreground[:22].any()
    assert not foreground[:, :34].any()
