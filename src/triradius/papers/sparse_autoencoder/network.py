"""Stacked sparse autoencoders with a softmax regression on top."""

from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from triradius.training.augmentation import mirrored

#: Which of θ, sin 2θ and cos 2θ stand for a block's direction.
Encoding = Literal["sin+cos", "sin+angle", "cos+angle", "sin", "cos", "angle"]


def encode(fields: Tensor, encoding: Encoding) -> Tensor:
    """(prints, parts, rows, columns) from fields of (cos 2θ, sin 2θ); θ from 0 to π maps to −1 to 1."""
    cos, sin = fields[:, 0], fields[:, 1]
    parts = {"cos": cos, "sin": sin}
    if "angle" in encoding:
        parts["angle"] = torch.atan2(-sin, 1e-6 - cos) / torch.pi
    return torch.stack([parts[name] for name in encoding.split("+")], 1)


class SparseAutoencoder(nn.Module):
    """One layer of sigmoid units, with a linear decoder."""

    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.encoder, self.decoder = nn.Linear(inputs, units), nn.Linear(units, inputs)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.encoder(inputs).sigmoid()

    def loss(self, inputs: Tensor, weight_decay: float, sparsity: float, sparsity_weight: float) -> Tensor:
        """Squared error, plus weight decay, plus the KL divergence of each unit's mean from `sparsity`.

        The error is a share of the inputs' variance, so that one set of weights suits every layer.
        """
        active = self(inputs)
        error = (self.decoder(active).float() - inputs).square().mean() / (
            inputs.var(0, correction=0).mean() + 1e-6
        )
        weights = self.encoder.weight.square().sum() + self.decoder.weight.square().sum()
        mean = active.float().mean(0).clamp(1e-6, 1 - 1e-6)
        divergence = sparsity * (sparsity / mean).log() + (1 - sparsity) * ((1 - sparsity) / (1 - mean)).log()
        return error + weight_decay * weights + sparsity_weight * divergence.sum()


class StackedAutoencoder(nn.Module):
    """From block orientations to logits."""

    def __init__(self, blocks: int, encoding: Encoding, layers: tuple[int, ...], classes: int) -> None:
        super().__init__()
        #: The class of each class's mirror image. Once it is set, a print and its mirror image are averaged.
        self.mirror_classes: list[int] | None = None
        self.encoding: Encoding = encoding
        sizes = (blocks * len(encoding.split("+")), *layers)
        self.layers = nn.ModuleList(SparseAutoencoder(*pair) for pair in pairwise(sizes))
        self.softmax = nn.Linear(layers[-1], classes)

    def code(self, fields: Tensor, depth: int | None = None) -> Tensor:
        """The activations after `depth` layers; after all of them by default."""
        values = encode(fields, self.encoding).flatten(1)
        for layer in self.layers[:depth]:
            values = layer(values)
        return values

    def reconstruct(self, fields: Tensor, depth: int) -> Tensor:
        """The encoded fields, as they come back from the code at `depth`."""
        values = self.code(fields, depth)
        for layer in reversed(self.layers[:depth]):
            values = layer.get_submodule("decoder")(values)
        return values.unflatten(1, (-1, *fields.shape[2:]))

    def forward(self, fields: Tensor) -> Tensor:
        logits = self.softmax(self.code(fields))
        if self.mirror_classes is None:
            return logits
        return (logits + self.softmax(self.code(mirrored(fields)))[:, self.mirror_classes]) / 2

    def fit_softmax(self, codes: Tensor, targets: Tensor, weight_decay: float) -> None:
        """Softmax regression, which is convex, by L-BFGS."""
        optimiser = torch.optim.LBFGS(self.softmax.parameters(), max_iter=200, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            value = functional.cross_entropy(self.softmax(codes), targets)
            value = value + weight_decay / 2 * self.softmax.weight.square().sum()
            value.backward()
            return value

        optimiser.step(loss)
