"""The default recipe's stages and lessons."""

from pathlib import Path

import numpy as np
import pytest
import torch

from triradius.datasets.samples import Sample
from triradius.model.features import detail
from triradius.ridges.resampling import halve
from triradius.synthesis import synthesize
from triradius.training.augmentation import as_turns, sample_view, square_view, turned
from triradius.training.default.course import Course, Rates
from triradius.training.default.outlines import random_outlines
from triradius.training.default.partial import partial_copy
from triradius.training.fitting import repeatable
from triradius.training.recipe import Example


@pytest.fixture(scope="module")
def pixels():
    return synthesize("left_loop", np.random.default_rng(5), wear=0.1).pixels


def test_folds_share_a_head_start_that_none_of_their_held_out_people_are_in():
    course = Course(1, Rates(1, 1, 1), 0, lambda *_: None)
    examples = [Example(Sample(Path("x"), fold=f), ("arch",), course.synthetic[f]) for f in (1, 2, 3, 4)]
    starts, finishes = zip(
        *(course.phases([e for e in examples if e.sample.fold != f]) for f in (1, 2, 3, 4, None)),
        strict=True,
    )
    assert [[e.sample.fold for e in own.examples] for own in starts] == [
        [2, 4],
        [1, 3],
        [2, 4],
        [1, 3],
        [1, 3],
    ]
    assert len({own.key for own in starts}) == 2
    assert len({own.key for own in finishes}) == 5


def test_turned_points_are_those_that_a_turned_view_samples():
    view, turns = square_view(torch.arange(5.0) - 2), as_turns(torch.tensor([0.7]))
    radius = square_view(torch.arange(33.0)).sum(-1) + square_view(torch.arange(33.0))[..., 0]
    fields = torch.stack([radius, 0 * radius])[None]
    seen = sample_view(fields, view, torch.full((1, 2), 16.0), turns).norm(dim=1)
    assert torch.allclose(seen, (turned(view[None], turns) + 16) @ torch.tensor([2.0, 1]), atol=1e-3)


def test_outlines_hide_every_side_and_the_centre_but_only_of_the_prints_to_cut():
    cut = torch.arange(2000) >= 1000
    places = torch.tensor([[-8.0, 0], [8, 0], [0, -8], [0, 8], [0, 0]]).expand(2000, 1, 5, 2)
    with repeatable(0):
        outlines = random_outlines(cut, torch.full((2000,), 6.0))
    hidden = outlines.clearance(places)[:, 0] < 0
    assert not hidden[~cut].any()
    assert (hidden[cut].float().mean(0) > 0.1).all()
    assert (hidden[:, 4] & (outlines.depth(places)[:, 0, 4] > 0)).any()


def test_a_partial_copy_always_loses_something_and_spares_the_print(pixels):
    rng, before = np.random.default_rng(0), pixels.copy()
    for source in pixels, pixels[:45, :300]:
        for _ in range(60):
            copy = partial_copy(source, 500, rng)
            assert copy.dtype == np.uint8
            assert copy.size > 0
            assert source is not pixels or not np.array_equal(copy, pixels)
    assert np.array_equal(pixels, before)


def test_the_ridge_detail_follows_the_pose_whatever_the_ink(pixels):
    working = halve(pixels)
    upright = detail.extract(working, 30, 25, 0)
    sideways = detail.extract(np.ascontiguousarray(np.rot90(working, -1)), 63 - 25, 30, np.pi / 2)
    faint = detail.extract(working // 4 + 150, 30, 25, 0)
    assert np.abs(upright).mean() > 0.3
    for other in sideways, faint:
        assert np.corrcoef(upright.ravel(), other.ravel())[0, 1] > 0.97
    assert not detail.extract(working, 0, 25, 0)[0, :, :30].any()
