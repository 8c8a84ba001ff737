from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from triradius.datasets.samples import Sample
from triradius.decision.prediction import Prediction
from triradius.decision.wilson import wilson
from triradius.evaluation import accuracy, confidence
from triradius.evaluation.answers import Answers
from triradius.evaluation.intervals import estimate, share
from triradius.evaluation.search import Search, has_repeats
from triradius.patterns import PATTERNS, SCHEMES, SEXES

A, T, L, R, W = PATTERNS
seeds = st.integers(0, 2**32 - 1)


def prediction(classes, probabilities, size=1):
    if probabilities is None:
        return Prediction(source=None, status="refused", model="m")
    ranking = [classes[i] for i in np.argsort(-np.array(probabilities), kind="stable")]
    by_name = dict(zip(classes, probabilities, strict=True))
    return Prediction(
        source=None,
        status="classified",
        label=ranking[0],
        candidates=tuple(ranking[:size]),
        probabilities=by_name,
        model="m",
    )


def answers_from(rows, classes=PATTERNS):
    """Each row is (label, second label, answer or None, confidence)."""
    samples = [Sample(Path(f"{i}.png"), label=row[0], second_label=row[1]) for i, row in enumerate(rows)]
    spread = [
        answer and [p if name == answer else (1 - p) / (len(classes) - 1) for name in classes]
        for *_, answer, p in rows
    ]
    return Answers(classes, samples, [prediction(classes, row) for row in spread])


def random_answers(seed, classes=PATTERNS, count=40):
    rng = np.random.default_rng(seed)
    truths = [classes[i] for i in rng.permutation(np.arange(count) % len(classes))]
    column = "sex" if classes == SEXES else "label"
    samples = [
        Sample(Path(f"{i}.png"), finger_id=str(rng.integers(count // 3)), **{column: truth})
        for i, truth in enumerate(truths)
    ]
    rows = rng.dirichlet(np.ones(len(classes)), count).round(1).tolist()
    rows = [None if rng.random() < 0.1 else row for row in rows]
    return Answers(classes, samples, [prediction(classes, row, rng.integers(1, 3)) for row in rows])


def test_a_second_label_is_right_and_a_refusal_is_wrong():
    answers = answers_from([(T, L, L, 0.9), (A, None, A, 0.9), (A, None, None, 0), (W, None, R, 0.5)])
    figures = {name: own["value"] for name, own in accuracy.accuracy(answers).items()}
    assert figures == {
        "overall": 0.5,
        "overall_first_label": 0.25,
        "balanced": 0.5,
        "balanced_first_label": 0.5 / 3,
    }
    matrices = accuracy.confusion(answers)
    assert matrices["first_label"][:3] == [[1, 0, 0, 0, 0, 1], [0, 0, 1, 0, 0, 0], [0] * 6]
    assert matrices["either_label"][:3] == [[1, 0, 0, 0, 0, 1], [0] * 6, [0, 0, 1, 0, 0, 0]]
    sets = confidence.candidate_sets(answers)
    assert (sets["coverage"]["value"], sets["mean_size"], sets["sizes"][:2]) == (0.5, 1, [1, 3])


def test_natural_shares_weigh_each_class_by_how_common_it_is():
    answers = answers_from([(name, None, A if name == T else name, 0.9) for name in PATTERNS])
    assert accuracy.accuracy(answers)["natural"]["value"] == pytest.approx(1 - 0.030 / 0.994)
    assert accuracy.natural_shares(SCHEMES[3]) == pytest.approx(np.array([0.066, 0.620, 0.308]) / 0.994)


def test_labels_merge_into_a_coarser_scheme():
    answers = answers_from([(T, None, A, 0.9), (L, R, "loop", 0.9), (W, None, A, 0.9)], SCHEMES[3])
    assert answers.right.tolist() == [True, True, False]


def test_rejection_takes_refusals_then_the_least_sure():
    rows = [(A, None, None, 0), (A, None, W, 0.4), (A, None, W, 0.99), *[(A, None, A, 0.9)] * 7]
    curve = {point["rate"]: point["accuracy"] for point in accuracy.rejection_curve(answers_from(rows))}
    assert [curve[rate] for rate in (0, 0.075, 0.1, 0.2, 0.5)] == [7 / 10, 7 / 10, 7 / 9, 7 / 8, 4 / 5]


def test_calibration_error_is_the_gap_within_each_bin():
    rows = [(A, None, A, 0.75)] * 3 + [(A, None, W, 0.75)] + [(A, None, A, 0.92), (A, None, W, 0.92)]
    assert confidence.reliability(answers_from(rows))["expected_error"] == pytest.approx(0.42 * 2 / 6)
    assert confidence.reliability(answers_from([(A, None, None, 0)])) is None


@given(seeds)
@settings(max_examples=10)
def test_class_figures_match_scikit_learn(seed):
    answers = random_answers(seed)
    expected = metrics.precision_recall_fscore_support(
        answers.first.argmax(1), answers.label, labels=range(5), zero_division=0
    )
    for key, values in zip(("precision", "recall", "f1", "count"), expected, strict=True):
        assert [own[key] or 0 for own in accuracy.by_class(answers).values()] == pytest.approx(values)


@given(seeds)
@settings(max_examples=10)
def test_auc_matches_scikit_learn_with_ties(seed):
    answers = random_answers(seed, SEXES)
    kept = answers.answered
    expected = metrics.roc_auc_score(answers.first[kept, 0], answers.probabilities[kept, 0])
    auc = confidence.separation(answers)["auc"]
    assert auc["low"] < auc["value"] == pytest.approx(expected)


def test_the_majority_baseline_always_gives_the_commonest_label():
    answers = answers_from([(W, None, A, 0.9)] * 3 + [(A, None, A, 0.9)])
    assert accuracy.majority_baseline(answers) == {"label": W, "accuracy": 0.75, "balanced": 0.5}


@given(seeds)
@settings(max_examples=10)
def test_search_figures_match_a_loop_over_every_pair(seed):
    answers = random_answers(seed)
    rows = list(zip(answers.samples, answers.predictions, strict=True))

    def reaches(probe, filed):
        return probe.label is None or filed.label is None or filed.label in probe.candidates

    mates = [(p, q) for (s, p), (t, q) in permutations(rows, 2) if s.finger_id == t.finger_id]
    figures = Search(answers).figures()
    assert figures["pairs"] == len(mates) // 2
    assert figures["miss_rate"]["value"] == pytest.approx(np.mean([not reaches(p, q) for p, q in mates]))
    assert figures["agreement"]["value"] == pytest.approx(
        np.mean([p.label == q.label for p, q in mates if p.label and q.label])
    )
    assert figures["penetration"] == pytest.approx(np.mean([reaches(p, q) for _, p in rows for _, q in rows]))


def test_one_finger_id_in_two_datasets_is_two_fingers():
    assert not has_repeats([Sample(Path(name), finger_id="101", dataset=name) for name in "ab"])
    assert has_repeats([Sample(Path(name), person="1", finger=2) for name in "ab"])
    assert not has_repeats([Sample(Path(name), person="1", finger=0) for name in "ab"])


def test_an_interval_is_wider_when_whole_people_are_right_or_wrong():
    hits = np.arange(400) < 200

    def width(groups):
        own = estimate(groups, lambda weights: {"share": share(weights, hits)})["share"]
        return own["high"] - own["low"]

    assert width(np.arange(400)) == pytest.approx(2 * 1.96 * (0.25 / 400) ** 0.5, rel=0.12)
    assert width(np.arange(400) // 10) == pytest.approx(2 * 1.96 * (0.25 / 40) ** 0.5, rel=0.12)


def test_a_perfect_score_on_few_prints_still_has_an_interval():
    overall = accuracy.accuracy(answers_from([(A, None, A, 0.9)] * 20))["overall"]
    assert overall == pytest.approx({"value": 1, "low": 0.8389, "high": 1}, abs=1e-4)
    assert wilson(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
