import numpy as np
import pytest
import torch

from triradius.errors import DataError, UsageError
from triradius.papers.ccae.codes import among_neighbours, encode, evened
from triradius.papers.ccae.crops import binarise
from triradius.papers.ccae.gated import GatedAutoencoder
from triradius.papers.ccae.networks import (
    CONSTRAINTS,
    aytekin,
    fixed_length,
    near_zero,
    published,
    unconstrained,
)
from triradius.papers.ccae.training import PATIENCE, Training
from triradius.reading import read_print

ROWS, COLUMNS = np.indices((256, 256))
BITS = np.packbits([np.sin((ROWS * np.cos(a) + COLUMNS * np.sin(a)) / 1.6) > 0 for a in range(20)], -1)


def quiet(*_):
    pass


def learn(epochs, checkpoint=None, bits=BITS, seed=0, progress=quiet):
    torch.manual_seed(seed)
    network = published(32, near_zero)
    Training(network, bits, seed, checkpoint).run(epochs, progress)
    return encode(network, bits)


def convolutions(layers):
    return [(c.out_channels, c.kernel_size[0], c.stride[0]) for c in layers if hasattr(c, "kernel_size")]


def test_the_full_size_network_is_the_authors():
    network = published(256, near_zero)
    encoder = "4@3/1 4@3/1 8@30/2 8@3/1 8@3/1 4@15/2 2@3/1 2@3/1 2@3/2"
    assert " ".join("{}@{}/{}".format(*layer) for layer in convolutions(network.encoder)) == encoder
    assert convolutions(network.decoder) == [(4, 3, 2), (8, 15, 2), (4, 30, 2), (1, 3, 1)]
    assert network.to("meta")(torch.empty(1, 1, 256, 256, device="meta")).shape == (1, 2, 32, 32)


@pytest.mark.parametrize("size", [32, 40, 64, 96, 128, 256])
def test_every_network_redraws_at_the_size_it_was_given(size):
    with torch.device("meta"):
        images = torch.empty(2, 1, size, size)
        for network in published(size, near_zero), aytekin(size):
            assert network.decoder(network.encoder(images)).shape == images.shape


def test_each_constraint_does_what_the_paper_says():
    code = torch.tensor([[3.0, 4.0], [0.0, 10.0]])[..., None, None]
    for constraint, penalty in (unconstrained, 0), (near_zero, (9 + 16 + 100) / 4):
        assert torch.equal(constraint(code)[0], code)
        assert constraint(code)[1] == penalty
    assert torch.allclose(fixed_length(code)[0].squeeze(), torch.tensor([[0.6, 0.8], [0, 1]]) * 2**0.5)


@pytest.mark.parametrize("constraint", CONSTRAINTS.values())
def test_no_seed_starts_with_a_silent_layer(constraint):
    images = torch.from_numpy(np.unpackbits(BITS, -1)[:, None, ::8, ::8]).float()
    for seed in range(6):
        torch.manual_seed(seed)
        network = published(32, constraint)
        network.wake(images)
        network.loss(images).backward()
        assert all(weights.grad.any() for weights in network.parameters())


def test_variant_a_draws_silent_units_back_up():
    network = published(32, near_zero)
    bias = network.encoder[-1].bias
    bias.data[:] = -5
    network.loss(torch.rand(2, 1, 32, 32)).backward()
    assert (bias.grad < 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_the_gated_network_learns_the_direction_that_it_lacked_at_first(examples, seed):
    bits = np.array(
        [binarise(read_print(path).pixels[128:384, 128:384]) for path in sorted(examples.glob("*.png"))]
    )
    torch.manual_seed(seed)
    training = Training(GatedAutoencoder(near_zero), bits, seed)
    before = training.direction_learned()
    training.run(3, quiet)
    assert training.direction_learned() > max(0.8, before)


@pytest.mark.parametrize(("shares", "epochs"), [([0.3], 1), ([0.1, 0.1, 0.3], 3), ([0.1] * PATIENCE, None)])
def test_training_goes_on_while_it_is_on_the_plateau(shares, epochs, monkeypatch):
    training = Training(published(32, near_zero), BITS, 0)
    monkeypatch.setattr(training, "direction_learned", iter(shares).__next__)
    if epochs is None:
        with pytest.raises(DataError, match="holds 10% of that, and needs 25%"):
            training.run_until_learned(1, quiet)
    else:
        training.run_until_learned(1, quiet)
    assert training.done == (epochs or PATIENCE)


def test_evened_codes_do_not_depend_on_the_scale_of_a_channel():
    maps = np.random.default_rng(0).normal(size=(9, 2, 8, 8))
    one, other = evened(maps), evened(maps * np.array([30, 0.1])[:, None, None])
    np.testing.assert_allclose(one @ one.T, other @ other.T, atol=1e-6)


def test_neighbours_draw_groups_together_with_the_codes_outside_the_sample():
    groups = np.arange(400) % 2
    codes = np.random.default_rng(0).normal(size=(400, 20)) + 8 * np.eye(20)[groups]
    drawn = among_neighbours(codes, np.arange(300))
    spread = max(np.linalg.norm(drawn[groups == g] - drawn[g], axis=1).max() for g in (0, 1))
    assert 0 < spread < 0.1 * np.linalg.norm(drawn[0] - drawn[1])


def test_training_that_is_stopped_and_resumed_ends_as_one_run_does(tmp_path):
    def stop(stage, done, total):
        if done == 2:
            raise KeyboardInterrupt

    epochs = []
    with pytest.raises(KeyboardInterrupt):
        learn(4, tmp_path / "run.pt", progress=stop)
    resumed = learn(4, tmp_path / "run.pt", progress=lambda stage, done, total: epochs.append(done))
    assert epochs == [2, 3]
    np.testing.assert_allclose(resumed, learn(4), atol=1e-5)
    assert not np.allclose(resumed, learn(2), atol=1e-3)


def test_a_file_from_any_other_run_is_refused_and_kept(tmp_path):
    learn(2, checkpoint := tmp_path / "run.pt")
    saved = checkpoint.read_bytes()
    for change, message in (
        ({"seed": 1}, "another"),
        ({"bits": BITS[1:]}, "other prints"),
    ):
        with pytest.raises(UsageError, match=message):
            learn(**{"epochs": 2, "checkpoint": checkpoint} | change)
    assert checkpoint.read_bytes() == saved
    checkpoint.write_text("my notes")
    with pytest.raises(UsageError, match="not a clustering checkpoint"):
        learn(2, checkpoint)
    assert checkpoint.read_text() == "my notes"
