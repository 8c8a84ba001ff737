import torch
from torch import nn

from triradius.training.descent import train_epochs
from triradius.training.fitting import repeatable
from triradius.training.muon import orthogonalised


def test_a_step_keeps_its_directions_and_evens_their_lengths():
    with repeatable(0):
        left, _, right = torch.linalg.svd(torch.randn(8, 30), full_matrices=False)
    step = orthogonalised(left * torch.logspace(0, -1.3, 8) @ right)
    lengths = left.T @ step @ right.T
    assert torch.allclose(lengths, lengths.diag().diag(), atol=1e-3)
    assert 0.6 < lengths.diag().min() <= lengths.diag().max() < 1.25


def test_muon_alone_fits_an_inner_convolution():
    with repeatable(0):
        network = nn.Sequential(nn.Conv2d(2, 4, 3), nn.Conv2d(4, 4, 3, bias=False))
        inputs = torch.randn(64, 2, 7, 7)
        wanted = nn.Conv2d(4, 4, 3, bias=False)(network[0](inputs)).detach()
        first, *_, last = train_epochs(
            network,
            lambda batch: (network(inputs[batch]) - wanted[batch]).square().mean(),
            64,
            epochs=20,
            batch_size=8,
            learning_rate=0.0,
            muon_rate=0.05,
        )
    assert last < first / 20
