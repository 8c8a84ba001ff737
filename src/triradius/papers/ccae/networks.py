"""The CCAE as its authors published it, its constraints, and the network that they compare it with.

Pixels run from 0 to 1 here and from 0 to 255 in the authors' model. ReLU layers scale with their input,
so each loss below is theirs divided by 255².
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from triradius.papers.ccae.crops import SIDE

#: (filters, kernel, stride) of each layer of the authors' published model, for images of side `SIDE`.
ENCODER = (
    (4, 3, 1),
    (4, 3, 1),
    (8, 30, 2),
    (8, 3, 1),
    (8, 3, 1),
    (4, 15, 2),
    (2, 3, 1),
    (2, 3, 1),
    (2, 3, 2),
)
DECODER = ((4, 3, 2), (8, 15, 2), (4, 30, 2), (1, 3, 1))

Layers = tuple[tuple[int, int, int], ...]

BATCH = 16

#: Takes codes (count, 2, rows, columns) to the codes that are decoded, and a term to add to the loss.
Constraint = Callable[[Tensor], tuple[Tensor, Tensor | float]]


def unconstrained(code: Tensor) -> tuple[Tensor, float]:
    """The plain autoencoder."""
    return code, 0.0


def near_zero(code: Tensor) -> tuple[Tensor, Tensor]:
    """Variant a: the code's mean square joins the loss."""
    return code, code.square().mean()


def fixed_length(code: Tensor) -> tuple[Tensor, float]:
    """Variant b: every code has one length."""
    return code * (code.square().mean((1, 2, 3), keepdim=True) + 1e-12).rsqrt(), 0.0


CONSTRAINTS: dict[str, Constraint] = {
    "ccae-a": near_zero,
    "ccae-b": fixed_length,
    "autoencoder": unconstrained,
}


class Autoencoder(nn.Module, ABC):
    """A network that redraws images (count, 1, size, size). Called, it gives (count, 2, rows, columns)."""

    size: int
    epochs: int
    learning_rate: float
    #: The share of the ridges' direction that its code holds once training has left the plateau.
    least_direction: float

    @abstractmethod
    def loss(self, images: Tensor) -> Tensor: ...

    @abstractmethod
    def batches(self, count: int) -> Sequence[Tensor]:
        """The indices of the images in each step of one epoch."""

    def wake(self, images: Tensor) -> None:
        """Suit the first weights to these images, if the network needs it."""


class PublishedAutoencoder(Autoencoder):
    """An encoder and a decoder in a row, trained on whole images with the paper's settings."""

    epochs, learning_rate = 1000, 3e-4
    # In the authors' weights one channel is dead, so the code holds one of the direction's two components.
    least_direction = 0.25

    def __init__(
        self, size: int, encoder: nn.Sequential, decoder: nn.Sequential, constraint: Constraint
    ) -> None:
        super().__init__()
        self.size, self.encoder, self.decoder, self.constraint = size, encoder, decoder, constraint

    def forward(self, images: Tensor) -> Tensor:
        return self.constraint(self.encoder(images).relu())[0]

    def loss(self, images: Tensor) -> Tensor:
        raw = self.encoder(images)
        # Taken after the ReLU, variant a's penalty drives every unit below zero, from where none returns.
        penalty = self.constraint(raw)[1]
        return nn.functional.mse_loss(self.decoder(self.constraint(raw.relu())[0]), images) + penalty

    def batches(self, count: int) -> Sequence[Tensor]:
        return torch.randperm(count).split(BATCH)

    @torch.no_grad()
    def wake(self, images: Tensor) -> None:
        """Scale and shift each layer so that all its units respond to these images.

        With only two to eight filters a layer, a random start often leaves one layer silent for good.
        """
        spread, mean = torch.std_mean(images)

        def respond(layers: nn.Sequential, values: Tensor) -> Tensor:
            for layer in layers:
                if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear) and layer.bias is not None:
                    layer.bias.zero_()
                    variances, means = torch.var_mean(
                        layer(values).transpose(0, 1).flatten(1), 1, correction=0
                    )
                    gain = spread / 2 / variances.mean().sqrt().clamp(min=1e-3)
                    layer.weight *= gain
                    layer.bias += mean - gain * means
                values = layer(values)
            return values

        respond(self.decoder, self.constraint(respond(self.encoder, images).relu())[0])


def published(size: int, constraint: Constraint) -> PublishedAutoencoder:
    """The CCAE for images of side `size`, a multiple of 8. Its big kernels shrink with the image."""

    def to_scale(layers: Layers) -> Layers:
        return tuple(
            (filters, max(3, round(kernel * size / SIDE)), stride) for filters, kernel, stride in layers
        )

    encoder = nn.Sequential(*_stack(_shrinking, 1, to_scale(ENCODER))[:-1])
    decoder = nn.Sequential(*_stack(_growing, 2, to_scale(DECODER)))
    return PublishedAutoencoder(size, encoder, decoder, constraint)


def aytekin(size: int) -> PublishedAutoencoder:
    """Aytekin's network, as the CCAE paper tabulates it. Its dense layer is as long as the CCAE's code."""
    side = size // 8
    encoder = nn.Sequential(
        *_stack(_shrinking, 1, ((32, 5, 2), (64, 5, 2), (128, 3, 2))),
        nn.Flatten(),
        nn.Linear(128 * side**2, 2 * side**2),
        nn.Unflatten(1, (2, side, side)),
    )
    decoder = nn.Sequential(*_stack(_growing, 2, ((128, 3, 2), (64, 5, 2), (32, 5, 2), (1, 3, 1))))
    return PublishedAutoencoder(size, encoder, decoder, fixed_length)


def _stack(make: Callable[[int, int, int, int], nn.Module], channels: int, layers: Layers) -> list[nn.Module]:
    modules: list[nn.Module] = []
    for filters, kernel, stride in layers:
        modules += [make(channels, filters, kernel, stride), nn.ReLU()]
        channels = filters
    return modules


def _shrinking(channels: int, filters: int, kernel: int, stride: int) -> nn.Module:
    return nn.Conv2d(channels, filters, kernel, stride, padding=(kernel - 1) // 2)


def _growing(channels: int, filters: int, kernel: int, stride: int) -> nn.Module:
    padding = (kernel - 1) // 2
    return nn.ConvTranspose2d(channels, filters, kernel, stride, padding, stride + 2 * padding - kernel)
