"""An example of every way to refuse an image, each beside one that just passes."""

from dataclasses import replace

import numpy as np
import pytest

from triradius.decision.evidence import Evidence, refusal_for
from triradius.decision.refusals import MESSAGES, Reason, Refusal, RefusalLimits
from triradius.decision.screening import screen
from triradius.reading.prints import Print

LIMITS = RefusalLimits()
GOOD = Evidence(pattern=6.0, rival=-5.0, area=0.5, clarity=0.6, likeness=2.0)
STRIPES = np.tile((128 + 100 * np.sin(np.arange(320) * 2 * np.pi / 9.6)).astype(np.uint8), (320, 1))


def test_every_reason_has_a_message_and_is_its_own_text():
    assert set(MESSAGES) == set(Reason)
    assert Refusal("too_small").reason is Reason.too_small
    assert f"{Reason.too_small}" == "too_small"


@pytest.mark.parametrize(
    ("changes", "ridges", "reason"),
    [
        ({}, 0.6, None),
        ({"area": 0.02}, 0.6, "not_a_fingerprint"),
        ({"area": 0.08}, 0.6, "too_small"),
        ({"area": 0.1}, 0.6, None),
        ({"likeness": -1, "pattern": -3}, 0.6, "pattern_out_of_view"),
        ({"likeness": -1, "pattern": -3}, 0.2, "not_a_fingerprint"),
        ({"likeness": -1, "pattern": -3, "area": 0.05}, 0.6, "not_a_fingerprint"),
        ({"pattern": 2, "likeness": 5}, 0.01, "poor_quality"),
        ({"likeness": -1}, 0.6, "not_a_fingerprint"),
        ({"rival": 3.5}, 0.6, "several_fingers"),
        ({"rival": 3.5}, 0.1, None),
        ({"pattern": 4}, 0.01, "poor_quality"),
        ({"pattern": 2}, 0.01, "not_a_fingerprint"),
        ({"pattern": 7.5}, 0.01, None),
        ({"clarity": 0.1}, 0.6, "poor_quality"),
        ({"pattern": -1}, 0.6, "pattern_out_of_view"),
        ({"pattern": 1}, 0.1, "pattern_out_of_view"),
        ({"pattern": 1}, 0.6, None),
    ],
)
def test_the_evidence_gives_the_reason(changes, ridges, reason):
    assert (
        refusal_for(GOOD._replace(**changes), LIMITS, lambda: ridges, one_finger=False, arch=False) == reason
    )


@pytest.mark.parametrize(
    ("likeness", "arch", "reason"),
    [(5, False, None), (5, True, "pattern_out_of_view"), (2, False, "pattern_out_of_view")],
)
def test_a_glimpse_of_a_pattern_on_sure_skin_is_answered_unless_it_may_be_a_fingertip(likeness, arch, reason):
    glimpse = GOOD._replace(pattern=-1.5, likeness=likeness)
    assert refusal_for(glimpse, replace(LIMITS, leeway=1.5), lambda: 0.6, False, arch) == reason


def test_a_box_that_is_known_to_hold_one_finger_may_show_a_second():
    assert refusal_for(GOOD._replace(rival=6), LIMITS, lambda: 0.6, one_finger=True, arch=False) is None


@pytest.mark.parametrize(
    ("image", "reason", "lenient"),
    [
        (Print(STRIPES, finger=13), "several_fingers", None),
        (Print(STRIPES, finger=40), "several_fingers", None),
        (Print(STRIPES[:39], ppi=150, ppi_given=True), "too_small", {"least_pixels": 39}),
        (Print(STRIPES[:99]), "too_small", {"least_inches": 0.19}),
        (Print(np.full((320, 320), 240, np.uint8)), "blank", {"blank_contrast": 0}),
        (Print(np.full((320, 320), 240, np.uint8)), "blank", {"blank_spread": 0}),
        (Print(STRIPES, ppi=20, ppi_given=True), "not_a_fingerprint", {"most_square_inches": 257}),
    ],
)
def test_screening_refuses_by_the_limits_that_it_is_given(image, reason, lenient):
    with pytest.raises(Refusal, match=reason):
        screen(image, LIMITS)
    if lenient:
        assert screen(image, replace(LIMITS, **lenient)).ppi > 0
