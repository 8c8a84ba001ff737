import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.decision.calibration import ClassScores, fit_calibration, softmax
from triradius.decision.conformal import conformal_rule
from triradius.decision.decider import Decider
from triradius.decision.fuzzy import FuzzyRule
from triradius.errors import UsageError
from triradius.patterns import PATTERNS


def simulated(count, seed, sharpening=1.0):
    """Logits whose softmax, before sharpening, is the true distribution; tented arches are rare and hard."""
    rng = np.random.default_rng(seed)
    logits = rng.normal(size=(count, 5)) * [4, 2, 4, 4, 4]
    labels = (softmax(logits).cumsum(1) < rng.random((count, 1))).sum(1)
    return logits * sharpening, [(PATTERNS[label],) for label in labels]


CALIBRATION = fit_calibration(*simulated(20_000, 0), PATTERNS)
LOGITS = st.lists(st.floats(-30, 30), min_size=5, max_size=5).map(np.array)


def test_the_temperature_undoes_overconfidence():
    assert fit_calibration(*simulated(5000, 1, sharpening=3), PATTERNS).temperature == pytest.approx(
        3, rel=0.1
    )


@pytest.mark.parametrize("rate", [0.02, 0.1])
def test_every_class_is_covered_at_the_error_rate_and_no_more_than_need_be(rate):
    decider = Decider(PATTERNS, CALIBRATION, error_rate=rate)
    logits, truths = simulated(20_000, 2)
    missed = np.array([t not in decider.decide(z).candidates for z, (t,) in zip(logits, truths, strict=True)])
    labels = np.array(truths)[:, 0]
    assert max(missed[labels == name].mean() for name in PATTERNS) < rate + 0.015
    assert missed.mean() > rate / 2


def test_a_threshold_is_the_score_at_the_conformal_rank():
    scores = ClassScores(149, (0.01, 0.02, 0.03, 0.04))
    assert conformal_rule([scores], 0.02).thresholds == (0.03,)
    assert conformal_rule([scores], 0.001).thresholds == (0.0,)


def test_a_small_class_borrows_the_lowest_score_and_an_absent_one_is_always_searched():
    scores = [ClassScores(200, (0.01, 0.05, 0.06, 0.07)), ClassScores(9, ()), ClassScores(0, ())]
    assert conformal_rule(scores, 0.02).thresholds == (0.07, 0.01, 0.0)


@given(LOGITS, st.sampled_from([5, 4, 3]))
def test_candidates_are_ordered_and_grow_as_the_error_rate_falls(logits, classes):
    loose, strict = (
        Decider(PATTERNS, CALIBRATION, classes=classes, error_rate=rate).decide(logits)
        for rate in (0.1, 0.005)
    )
    ordered = [strict.probabilities[name] for name in strict.candidates]
    assert ordered == sorted(ordered, reverse=True) and ordered[0] == max(strict.probabilities.values())
    assert set(loose.candidates) <= set(strict.candidates)
    assert sum(strict.probabilities.values()) == pytest.approx(1, abs=1e-5)


def test_probabilities_merge_before_the_decision():
    logits = np.log([0.3, 0.3, 0.38, 0.01, 0.01]) * CALIBRATION.temperature
    assert Decider(PATTERNS, CALIBRATION).decide(logits).candidates[0] == "left_loop"
    merged = Decider(PATTERNS, CALIBRATION, classes=4).decide(logits)
    assert (merged.candidates[0], merged.probabilities["arch"]) == ("arch", 0.6)


@pytest.mark.parametrize(
    ("probabilities", "count"), [([0.85, 0.1, 0.05], 1), ([0.7, 0.25, 0.05], 2), ([0.5, 0.3, 0.2], 3)]
)
def test_the_fuzzy_rule(probabilities, count):
    assert FuzzyRule(0.8, 0.9).choose(probabilities, [0, 1, 2]) == [0, 1, 2][:count]


@pytest.mark.parametrize("rate", [0, 1, 2, -0.1, float("nan")])
def test_an_error_rate_out_of_range_is_refused(rate):
    with pytest.raises(UsageError, match="between 0 and 1"):
        Decider(PATTERNS, CALIBRATION, error_rate=rate)
