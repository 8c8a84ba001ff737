from functools import partial

import numpy as np
import pytest
import torch

from triradius.errors import UsageError
from triradius.papers.ccae.networks import (
    CONSTRAINTS,
    aytekin,
    ccae,
    fixed_length,
    near_zero,
    unconstrained,
)
from triradius.papers.ccae.training import learn_codes

ROWS, COLUMNS = np.indices((256, 256))
BITS = np.packbits([np.sin((ROWS * np.cos(a) + COLUMNS * np.sin(a)) / 20) > 0 for a in range(20)], -1)


def learn(epochs, checkpoint=None, bits=BITS, seed=0, progress=lambda *_: None):
    build = partial(ccae, constraint=near_zero)
    return learn_codes(
        build, bits, name="a", size=32, epochs=epochs, seed=seed, progress=progress, checkpoint=checkpoint
    )


def convolutions(layers):
    return [(c.out_channels, c.kernel_size[0], c.stride[0]) for c in layers if hasattr(c, "kernel_size")]


def test_the_full_size_network_is_the_authors():
    network = ccae(256, near_zero)
    encoder = "4@3/1 4@3/1 8@30/2 8@3/1 8@3/1 4@15/2 2@3/1 2@3/1 2@3/2"
    assert " ".join("{}@{}/{}".format(*layer) for layer in convolutions(network.encoder)) == encoder
    assert convolutions(network.decoder) == [(4, 3, 2), (8, 15, 2), (4, 30, 2), (1, 3, 1)]
    assert network.to("meta")(torch.empty(1, 1, 256, 256, device="meta")).shape == (1, 32 * 32 * 2)


@pytest.mark.parametrize("size", [32, 40, 64, 96, 128, 256])
def test_every_network_redraws_at_the_size_it_was_given(size):
    with torch.device("meta"):
        images = torch.empty(2, 1, size, size)
        for network in ccae(size, near_zero), ccae(size, near_zero, largest_kernel=3), aytekin(size):
            assert network.decoder(network.encoder(images)).shape == images.shape


def test_each_constraint_does_what_the_paper_says():
    code = torch.tensor([[3.0, 4.0], [0.0, 10.0]])
    for constraint, penalty in (unconstrained, 0), (near_zero, (9 + 16 + 100) / 4):
        assert torch.equal(constraint(code)[0], code)
        assert constraint(code)[1] == penalty
    assert torch.allclose(fixed_length(code)[0], torch.tensor([[0.6, 0.8], [0, 1]]) * 2**0.5)


@pytest.mark.parametrize("constraint", CONSTRAINTS.values())
def test_no_seed_starts_with_a_silent_layer(constraint):
    images = torch.from_numpy(np.unpackbits(BITS, -1)[:, None, ::8, ::8]).float()
    for seed in range(6):
        torch.manual_seed(seed)
        network = ccae(32, constraint)
        network.wake(images)
        network.loss(images).backward()
        assert all(weights.grad.any() for weights in network.parameters())


def test_variant_a_draws_silent_units_back_up():
    raw = torch.tensor([[-1.0, 1.0]], requires_grad=True)
    code, penalty = near_zero(raw)
    penalty.backward()
    assert (code.tolist(), raw.grad.tolist()) == ([[0, 1]], [[-1, 1]])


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
        ({"epochs": 1}, "epoch 2"),
    ):
        with pytest.raises(UsageError, match=message):
            learn(**{"epochs": 2, "checkpoint": checkpoint} | change)
    assert checkpoint.read_bytes() == saved
    checkpoint.write_text("my notes")
    with pytest.raises(UsageError, match="not a clustering checkpoint"):
        learn(2, checkpoint)
    assert checkpoint.read_text() == "my notes"
