import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.clustering import vote as voting
from triradius.clustering.rejection import between_clusters, check_better_than_noise, strays
from triradius.clustering.vote import NONE, Vote, align, hold_vote
from triradius.errors import DataError


def blobs(sizes, spread=0.05):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(0).normal(0, spread, (len(truth), len(sizes)))
    return np.eye(len(sizes))[truth] + noise, truth


@given(st.permutations(range(5)), st.lists(st.integers(0, 4), min_size=1, max_size=40))
def test_alignment_undoes_any_renumbering(order, ids):
    ids = np.array(ids)
    assert align(np.array(order)[ids], ids, 5).tolist() == ids.tolist()


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_clear_groups_are_found_at_any_scale_and_numbered_from_the_largest(scale):
    codes, truth = blobs([10, 40, 20, 30])
    assert hold_vote(scale * codes, 4, 0).clusters.tolist() == np.array([3, 0, 2, 1])[truth].tolist()


@pytest.mark.parametrize("dimensions", [4, 300])
def test_birch_is_no_copy_of_the_agglomerative_ballot_and_any_dissent_rejects(dimensions):
    vote = hold_vote(np.random.default_rng(1).normal(size=(150, dimensions)), 4, 0)
    kmeans, ward, birch = vote.ballots.values()
    assert np.mean(ward != birch) > 0.1
    assert ((vote.clusters == NONE) == ((kmeans != ward) | (kmeans != birch))).all()


def test_many_codes_need_no_table_of_pairs(monkeypatch):
    monkeypatch.setattr(voting, "SAMPLE", 300)
    codes, truth = blobs([4000, 3000, 2000, 1000])
    tracemalloc.start()
    clusters = hold_vote(codes, 4, 0).clusters
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (clusters == truth).all()
    assert peak < len(codes) ** 2 / 2


def test_as_many_codes_as_clusters_get_one_each_and_equal_codes_are_refused():
    assert sorted(hold_vote(np.eye(4), 4, 0).clusters) == [0, 1, 2, 3]
    with pytest.raises(DataError, match="too much alike"):
        hold_vote(np.tile(np.eye(3), (5, 1)), 4, 0)


def test_the_most_doubtful_codes_are_rejected_up_to_a_share_and_sure_ones_never():
    def rejected(nearest, already=0):
        vote = Vote({"a": 0 * nearest, "b": 0 * nearest}, np.c_[nearest, np.ones_like(nearest)])
        return np.flatnonzero(between_clusters(vote, np.arange(len(nearest)) < already)).tolist()

    assert rejected(np.linspace(0, 1, 100)) == list(range(91, 100))
    assert rejected(np.linspace(0, 1, 1000)) == list(range(940, 1000))
    assert rejected(np.linspace(0, 1, 100), already=7) == [98, 99]
    assert rejected(np.linspace(0, 1, 100), already=20) == []
    assert rejected(np.linspace(0, 0.05, 100)) == []


def test_a_stray_is_judged_against_its_own_collection():
    assert strays(np.array([0.5] + [0.9] * 40)).tolist() == [True] + [False] * 40
    assert not strays(np.array([0.5] + [0.6] * 40)).any()
    assert not strays(np.array([0.5] + [0.9] * 8)).any()


def test_clusters_that_run_no_more_alike_than_random_groups_are_an_error():
    rng = np.random.default_rng(0)
    ids = np.arange(200) % 4
    directions = rng.normal(size=(4, 2, 8, 8))[ids] + 2 * rng.normal(size=(200, 2, 8, 8))
    check_better_than_noise(directions, ids)
    check_better_than_noise(directions[:20], rng.permutation(ids[:20]))  # Too few to tell.
    with pytest.raises(DataError, match="no better than noise"):
        check_better_than_noise(directions, rng.permutation(ids))
