import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.model.embedding import LENGTH
from triradius.search.describing import Description, Listing
from triradius.search.nudges import COSTS, NUDGES
from triradius.search.people import People, find_holders
from triradius.search.vectors import Vectors, to_codes


def made_up(count, seed=0):
    return np.random.default_rng(seed).standard_normal((count, LENGTH), np.float32) / np.sqrt(LENGTH)


def probe_like(vector, seed=1, noise=0.8):
    poses = vector + noise * made_up(1, seed) + 0.3 * made_up(len(NUDGES), seed + 1)
    return to_codes(poses / np.linalg.norm(poses, axis=1, keepdims=True))


@pytest.fixture(scope="module")
def large():
    vectors = made_up(80_000)
    return vectors, Vectors(to_codes(vectors))


def test_the_first_pose_is_the_prints_own_and_costs_nothing():
    assert not NUDGES[0].any()
    assert COSTS[0] == 0 < COSTS[1:].min()


@given(st.integers(1, 700), st.integers(1, 900))
def test_a_small_gallery_is_ranked_as_by_plain_products(count, top):
    vectors = made_up(count)
    probe = probe_like(vectors[-1])
    rows, scores = Vectors(to_codes(vectors)).nearest(probe, top)
    plain = (probe / 200 @ vectors.T - COSTS[:, None]).max(0)
    assert len(set(rows)) == min(top, count)
    assert rows[0] == count - 1
    assert scores == pytest.approx(plain[rows], abs=0.01)
    assert scores == pytest.approx(np.sort(plain)[::-1][:top], abs=0.01)


def test_the_quick_passes_keep_the_mate(large):
    vectors, gallery = large
    for mate in range(0, len(vectors), 7919):
        probe = probe_like(vectors[mate], mate + 1)
        assert len(gallery.likely(probe, 10)) < len(vectors) / 20
        assert gallery.nearest(probe, 10)[0][0] == mate


def test_the_quick_passes_keep_to_the_rows_given(large):
    vectors, gallery = large
    kept = gallery.likely(probe_like(vectors[60_001]), 10, np.arange(1, len(vectors), 2))
    assert 60_001 in kept
    assert (kept % 2 == 1).all()


def test_a_long_shortlist_is_as_long_as_asked(large):
    vectors, gallery = large
    assert len(set(gallery.nearest(probe_like(vectors[0]), 3000)[0])) == 3000


def test_a_gallery_that_misleads_the_sample_still_fills_the_shortlist(large):
    vectors = large[0].copy()
    vectors[::37] = vectors[0] + 0.1 * made_up(len(vectors[::37]), 5)
    assert len(Vectors(to_codes(vectors)).nearest(probe_like(vectors[0]), 800)[0]) == 800


class TestPeople:
    VECTORS = made_up(30)

    def weigh(self, probes, fingers=(1, 2, 3) * 10):
        """Ten people of three fingers. A probe is a position, and the row that it is like."""
        people = People(Vectors(to_codes(self.VECTORS)), np.arange(30) // 3, fingers, 10)
        described = [
            Description(Listing(None, finger=finger), None if row is None else probe_like(self.VECTORS[row]))
            for finger, row in probes
        ]
        return people.weigh(described, 10)

    def test_evidence_adds_up(self):
        one, three = self.weigh([(1, 12)]), self.weigh([(1, 12), (2, 13), (3, 14)])
        assert three[0][4] > 2 * one[0][4] > 0 > np.delete(one[0], 4).max()
        assert (three[1] == 3).all()

    def test_one_bad_or_refused_finger_does_not_exclude(self):
        evidence, shared = self.weigh([(1, 12), (2, 13), (3, 2), (4, None)])
        assert evidence.argmax() == 4
        assert shared[4] == 3

    def test_only_the_same_position_counts(self):
        assert self.weigh([(2, 12)])[0].max() < 0
        assert self.weigh([(11, 12)])[0][4] > 0

    def test_an_unknown_position_meets_every_finger(self):
        assert self.weigh([(None, 13)])[0][4] > 0
        assert self.weigh([(7, 13)], [None] * 30)[0][4] > 0

    def test_a_finger_that_a_person_lacks_says_nothing(self):
        evidence, shared = self.weigh([(3, 2)], (1, 2, 3) * 9 + (1, 2, 4))
        assert evidence[9] == shared[9] == 0 > evidence[8]

    @pytest.mark.parametrize("finger", [1, None])
    def test_a_print_given_twice_counts_once(self, finger):
        assert self.weigh([(finger, 12)] * 2)[0] == pytest.approx(self.weigh([(finger, 12)])[0])


def test_people_are_found_by_name_and_the_nameless_by_file():
    listings = [Listing("a", person="017"), Listing("b"), Listing("c", person="17"), Listing("b", 1)]
    holders, numbers = find_holders(listings)
    assert (holders, numbers.tolist()) == ([("017", None), (None, "b")], [0, 1, 0, 1])
    namesakes = [Listing(f"{home}/ann/1.png", person="ann", place=f"{home}/ann") for home in "xy"]
    assert find_holders(namesakes)[1].tolist() == [0, 1]
