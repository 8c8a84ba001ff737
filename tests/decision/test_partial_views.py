"""What format 2 adds to the decision: grades of view, doubt about whorls, and the rarity of arches."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from triradius.decision.calibration import Calibration, fit_calibration, merging
from triradius.decision.decider import Decider
from triradius.patterns import PATTERNS, SCHEMES
from triradius.training.default.partial import calibrate_by_view
from triradius.training.recipe import HeldOut


def views(seed, count, lead, in_view):
    rng = np.random.default_rng(seed)
    labels = rng.integers(5, size=count)
    logits = rng.normal(size=(count, 5)) + lead * np.eye(5)[labels]
    return HeldOut(2 * logits, np.full(count, float(in_view)), [(PATTERNS[label],) for label in labels])


def joined(first, second):
    return HeldOut(
        *map(np.concatenate, zip(first[:2], second[:2], strict=True)), first.truths + second.truths
    )


CALIBRATION = calibrate_by_view(
    views(0, 3000, 4, 9), joined(views(1, 3000, 2, 4), views(2, 3000, 1, 1)), PATTERNS
)


def missed(seen, in_view):
    decider = Decider(PATTERNS, CALIBRATION)
    return np.mean([t not in decider.decide(z, in_view).candidates for z, _, (t,) in zip(*seen, strict=True)])


@pytest.mark.parametrize(("lead", "in_view"), [(2, 4), (1, 1)])
def test_the_error_rate_holds_for_each_grade_of_view_but_not_under_a_better_grades_rule(lead, in_view):
    fresh = views(3, 2000, lead, in_view)
    assert missed(fresh, in_view) < 0.03 < 0.05 < missed(fresh, in_view + 4)


def test_no_class_is_ruled_out_where_the_locator_may_be_lost():
    decider, sure = Decider(PATTERNS, CALIBRATION), np.array([0, 0, 0, 0, 20.0])
    assert [len(decider.decide(sure, in_view).candidates) for in_view in (1, 0)] == [1, 5]


def test_too_few_views_of_a_grade_are_scored_with_the_rest():
    few = calibrate_by_view(views(0, 300, 4, 9), views(1, 30, 2, 4), PATTERNS)
    assert (few.partial, sum(own.count for own in few.scores[5].values())) == ((), 300)


def test_a_calibration_survives_json():
    assert Calibration.from_data(json.loads(json.dumps(asdict(CALIBRATION)))) == CALIBRATION


def test_a_slight_doubt_counts_only_across_the_whorls_border():
    decider = Decider(PATTERNS, replace(CALIBRATION, temperature=1, arches=()))

    def candidates(**shares):
        return decider.decide(np.log([shares.get(name, 1e-4) for name in PATTERNS])).candidates

    assert candidates(left_loop=0.95, whorl=0.05) == ("left_loop", "whorl")
    assert candidates(whorl=0.95, left_loop=0.05) == ("whorl", "left_loop")
    assert candidates(left_loop=0.95, tented_arch=0.05) == ("left_loop",)


@pytest.mark.parametrize(("first", "least", "count"), [(0.7, 0.8, 2), (0.82, 0.8, 1), (0.7, 0, 1)])
def test_a_class_is_not_alone_when_the_doubt_is_large_but_shared(first, least, count):
    decider = Decider(PATTERNS, replace(CALIBRATION, temperature=1, arches=(), least_alone=least))
    shares = [(1 - first) * 0.45, first, (1 - first) * 0.55, 1e-4, 1e-4]
    assert decider.decide(np.log(shares)).candidates == ("tented_arch", "left_loop")[:count]


def test_rare_arches_are_less_sure_but_keep_their_label():
    seen = views(4, 500, 2, 9)
    balanced = fit_calibration(seen.logits, seen.truths, PATTERNS).probabilities(seen.logits)
    natural = fit_calibration(seen.logits, seen.truths, PATTERNS, 0.1).probabilities(seen.logits)
    assert np.array_equal(natural.round(6).argmax(1), balanced.argmax(1))
    four = merging(PATTERNS, SCHEMES[4])
    assert np.array_equal((natural @ four).argmax(1), (balanced @ four).argmax(1))
    arch = balanced.argmax(1) < 2
    change = natural.max(1) - balanced.max(1)
    assert change[arch].mean() < -0.1 < 0.02 < change[~arch].mean()
