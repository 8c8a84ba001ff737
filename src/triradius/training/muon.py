"""The Muon optimiser, for convolutions. PyTorch's own takes only matrices."""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM = 0.9


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, with each step of a layer's weights made nearly orthogonal.

    Small networks get further in the same number of steps than with AdamW.
    """

    def __init__(self, weights: Iterable[Tensor], learning_rate: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": learning_rate, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                momentum.lerp_(weights.grad, 1 - _MOMENTUM)
                step = orthogonalised(weights.grad.lerp(momentum, _MOMENTUM).flatten(1))
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                weights.sub_(step.view(weights.shape), alpha=group["lr"])


def orthogonalised(matrix: Tensor) -> Tensor:
    """A wide matrix with its singular values brought near to 1, by Newton-Schulz iteration."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
