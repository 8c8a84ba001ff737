from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from triradius.clustering.scoring import score_clusters
from triradius.clustering.vote import NONE
from triradius.datasets import Sample
from triradius.patterns import SCHEMES

CLASSES = SCHEMES[4]


def samples(*labels):
    return [Sample(Path(str(n)), 0, *label.split()) if label else None for n, label in enumerate(labels)]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_accuracy_is_that_of_the_best_one_to_one_mapping(pairs):
    ids, truth = np.array(pairs).T
    best = max(np.mean(np.array(order)[ids] == truth) for order in permutations(range(4)))
    score = score_clusters(ids, samples(*(CLASSES[n] for n in truth)), 4)
    assert score.accuracy["value"] == pytest.approx(best)


def test_macro_figures_match_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.choice(4, 200, p=[0.1, 0.2, 0.3, 0.4])
    given = np.where(rng.random(200) < 0.7, truth, rng.integers(4, size=200))
    score = score_clusters((given + 1) % 4, samples(*(CLASSES[n] for n in truth)), 4)
    expected = precision_recall_fscore_support(truth, given, average="macro")[:3]
    assert (score.precision, score.recall, score.f1) == pytest.approx(expected)


def test_arches_merge_a_second_label_counts_and_only_labelled_prints_are_scored():
    known = samples("arch", "tented_arch", "left_loop", "tented_arch left_loop", "left_loop", "whorl", "")
    score = score_clusters(np.array([2, 2, 0, 0, 0, NONE, NONE]), known, 4)
    assert (score.labelled, score.rejection) == (6, pytest.approx(1 / 6))
    assert (score.accuracy["value"], score.first_label_accuracy) == (1, 0.8)
    assert score.counts[0].tolist() == [1, 0, 2, 0, 0]


def test_a_class_split_over_two_clusters_is_right_in_only_one():
    score = score_clusters(np.array([0, 0, 0, 5]), samples(*["whorl"] * 4), 6)
    assert score.accuracy["value"] == 0.75


def test_coarse_labels_are_scored_in_three_classes_and_no_labels_give_no_score():
    assert score_clusters(np.array([0, 1]), samples("loop", "whorl"), 4).classes == SCHEMES[3]
    assert score_clusters(np.array([0, NONE]), samples("", "whorl"), 4) is None
