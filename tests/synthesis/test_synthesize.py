from math import dist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.errors import UsageError
from triradius.patterns import PATTERNS
from triradius.ridges.spacing import ridge_spacing
from triradius.ridges.winding import CORE, DELTA, find_windings
from triradius.synthesis import synthesize
from triradius.synthesis.flow import random_flow

PAIRS = dict(zip(PATTERNS, (0, 1, 1, 1, 2), strict=True))
seeds = st.integers(0, 2**32)


def follow(flow, place, heading):
    """Where the ridge through a place has got to after 500 pixels."""
    for _ in range(250):
        step = np.exp(1j * float(flow.orientation(np.array(place))))
        heading = step if (step / heading).real > 0 else -step
        place += 2 * heading
    return place


@given(st.sampled_from(PATTERNS), seeds)
def test_a_flow_winds_around_its_points_and_nowhere_else(pattern, seed):
    flow = random_flow(pattern, np.random.default_rng(seed))
    y, x = np.mgrid[-420:0:3, -240:240:3]
    directions = np.exp(2j * flow.orientation(x + 1j * y))
    found = find_windings(directions, np.ones(x.shape, bool))
    assert len(flow.cores) == len(flow.deltas) == len(found[DELTA]) == PAIRS[pattern]
    if pattern != "whorl" or abs(flow.cores[0] - flow.cores[1]) > 9:
        assert len(found[CORE]) == PAIRS[pattern]
    for kind, points in (CORE, flow.cores), (DELTA, flow.deltas):
        for place in found[kind]:
            assert min(abs(3 * place + complex(-240, -420) - point) for point in points) < 6


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("pattern", "side"), [("left_loop", -1), ("right_loop", 1)])
def test_both_legs_of_a_loop_leave_on_its_own_side(pattern, side, seed):
    flow = random_flow(pattern, np.random.default_rng(seed))
    [core], [delta] = flow.cores, flow.deltas
    assert side * (core - delta).real > 20
    for heading in 1, -1:
        assert side * (follow(flow, core - 8j, heading) - core).real > 100


@pytest.mark.parametrize("pattern", ["arch", "tented_arch"])
def test_the_ridges_of_an_arch_cross_from_side_to_side(pattern):
    flow = random_flow(pattern, np.random.default_rng(0))
    assert follow(flow, flow.centre - 8j, -1).real < -200 < 200 < follow(flow, flow.centre - 8j, 1).real


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_print_has_its_points_in_view_and_the_spacing_that_it_claims(pattern):
    made = synthesize(pattern, np.random.default_rng(3), wear=0.2)
    assert (made.pixels.shape, made.pixels.dtype) == ((512, 512), np.uint8)
    assert all(dist(point, (256, 256)) < 230 for point in made.cores + made.deltas)
    assert ridge_spacing(made.pixels, 9.3) == pytest.approx(made.spacing, rel=0.15)


def test_the_seed_decides_the_print():
    first, again, other = (synthesize("whorl", np.random.default_rng(seed)).pixels for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("pattern", "wear"), [("loop", None), ("arch", 2), ("arch", float("nan"))])
def test_a_print_that_cannot_be_made_is_refused(pattern, wear):
    with pytest.raises(UsageError):
        synthesize(pattern, np.random.default_rng(0), wear)
