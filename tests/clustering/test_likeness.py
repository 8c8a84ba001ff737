import numpy as np
import torch

from triradius.clustering.likeness import closest_match, overlap, path_ends
from triradius.clustering.spectral import graph_places

STEPS = np.arange(64) - 31.5
PLACES = STEPS + 1j * STEPS[:, None]


def fields(*doubled_angles):
    angles = np.array([np.broadcast_to(angle, PLACES.shape) for angle in doubled_angles])
    return torch.tensor(np.stack([np.cos(angles), np.sin(angles)], 1)).float()


def circles(centre=0):
    return 2 * np.angle(PLACES - centre) + np.pi


def test_paths_run_out_along_straight_ridges_and_stay_on_circles():
    straight, round_ = path_ends(fields(0, circles())).view(2, 2, -1, 2)
    assert straight[0].abs().max() < 3
    assert straight[1, :, 0].max() > 30
    assert round_.abs().max() < 5


def test_overlap_forgives_a_small_shift_or_turn_but_not_another_pattern():
    alike = overlap(fields(circles(), circles(2 - 2j), 0, 0.8, np.pi))
    assert min(alike[1, 0], alike[3, 2]) > 0.99
    assert max(alike[0, 2], alike[4, 2]) < 0.5


def test_a_field_is_never_its_own_closest_match():
    closest = closest_match(fields(0, 0.1, np.pi / 2, 0).numpy(), np.arange(3))
    np.testing.assert_allclose(closest, [np.cos(0.1), np.cos(0.1), np.sin(0.1), 1], atol=1e-3)


def test_a_chain_of_neighbours_gets_one_place_however_long_it_is():
    points = torch.cat([torch.arange(40.0), torch.arange(50.0, 60)])
    places = graph_places(-(points - points[:, None]).abs(), 2)
    same = (torch.arange(50) < 40) == (torch.arange(50) < 40)[:, None]
    assert torch.allclose(places @ places.T, same.float(), atol=1e-2)
