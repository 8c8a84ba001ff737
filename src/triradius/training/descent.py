"""Gradient descent over shuffled batches, for recipes that count in epochs."""

from collections.abc import Callable, Iterator
from math import ceil

import torch
from torch import Tensor, nn

from triradius.errors import UsageError
from triradius.training.muon import Muon

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


def train_epochs(
    network: nn.Module,
    loss_of: Callable[[Tensor], Tensor],
    count: int,
    *,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    weight_decay: float = 0.0,
    anneal: bool = True,
    muon_rate: float | None = None,
) -> Iterator[float]:
    """Minimise `loss_of(indices)` over `count` examples with AdamW.

    With a `muon_rate`, `Muon` trains the convolutions between the first layer and the output.
    Yields each epoch's mean loss, with the network in evaluation mode.
    """
    batches = ceil(count / batch_size)
    steps, rise = epochs * batches, ceil(0.15 * epochs * batches)
    inner = [own for own in network.parameters() if muon_rate and own.ndim == 4 and own.shape[2] > 1][1:]
    others = [own for own in network.parameters() if all(own is not taken for taken in inner)]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(others, learning_rate, weight_decay=weight_decay, fused=True),
        *([Muon(inner, muon_rate, weight_decay)] if muon_rate else []),
    ]

    def pace(step: int) -> float:
        return min((step + 1) / rise, (steps - step) / (steps - rise + 1)) if anneal else 1

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimiser, pace) for optimiser in optimisers]
    for _ in range(epochs):
        network.train()
        total = 0.0
        for indices in torch.randperm(count).tensor_split(batches):
            loss = loss_of(indices)
            network.zero_grad()
            loss.backward()
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
            total += loss.item()
        network.eval()
        yield total / batches


def on_device(network: nn.Module) -> None:
    """Move a network to the device, in the memory layout in which convolutions are quickest."""
    network.to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]


def autocast(network: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """The network's output, computed in bfloat16 where the hardware has it."""
    native = (
        torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    )
    with torch.autocast(DEVICE.type, torch.bfloat16, enabled=native):
        return network(inputs.to(DEVICE)).float()


@torch.no_grad()
def outputs_of(network: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """The output for any number of inputs, on the CPU."""
    return torch.cat([autocast(network, part).cpu() for part in inputs.split(128)])


def check_positive(recipe: object, *settings: str) -> None:
    """Raises `UsageError` unless each of these settings is above zero."""
    for name in settings:
        if not getattr(recipe, name) > 0:
            raise UsageError(f"The setting {name} must be above 0.")
