import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from triradius.ridges.orientation import ridge_field
from triradius.synthesis import synthesize
from triradius.training.augmentation import (
    as_turns,
    carry_directions,
    mirror_fields,
    sample_view,
    square_view,
)

PIXELS = synthesize("left_loop", np.random.default_rng(0)).pixels


def field_of(pixels):
    return torch.from_numpy(ridge_field(np.ascontiguousarray(pixels), 500).vectors)[None]


@pytest.mark.parametrize("quarters", range(4))
def test_a_turned_view_undoes_the_turn_of_the_image(quarters):
    turned = field_of(np.rot90(PIXELS, -quarters))
    view, turn = square_view(torch.arange(64) - 31.5), as_turns(torch.tensor([quarters * np.pi / 2]))
    assert (sample_view(turned, view, torch.full((1, 2), 31.5), turn) - field_of(PIXELS)).abs().mean() < 0.01


def test_a_mirrored_field_is_the_field_of_the_mirror_image():
    assert (
        mirror_fields(field_of(PIXELS), torch.tensor([True])) - field_of(PIXELS[:, ::-1])
    ).abs().mean() < 0.01


@given(st.floats(-0.6, 0.6), st.floats(0.6, 1.6))
def test_circles_seen_through_a_shear_run_along_the_ellipses_that_they_become(shear, stretch):
    view = square_view(torch.linspace(3, 9, 7))
    matrix = torch.tensor([[stretch, shear], [0.0, 1.0]])
    distorted = (view @ matrix.T)[None]

    def along(normals):
        doubled = -torch.view_as_complex(normals.contiguous()).sgn().square()
        return 0.7 * torch.stack([doubled.real, doubled.imag], 1)

    assert torch.allclose(
        carry_directions(along(distorted), view, distorted), along(distorted @ matrix), atol=1e-4
    )
