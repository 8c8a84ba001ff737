"""The constraint convolutional autoencoder (CCAE), and the networks that its paper compares it with.

Pixels run from 0 to 1 here and from 0 to 255 in the authors' model. ReLU layers scale with their input,
so each loss below is theirs divided by 255².
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn

#: The side of the paper's images, which its kernels are sized for.
FULL_SIZE = 256

#: (filters, kernel, stride) of each layer of the authors' published model.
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

#: Takes the encoder's output, before its last ReLU, to the code and a term to add to the loss.
Constraint = Callable[[Tensor], tuple[Tensor, Tensor | float]]


def unconstrained(raw: Tensor) -> tuple[Tensor, float]:
    """The plain autoencoder."""
    return raw.relu(), 0.0


def near_zero(raw: Tensor) -> tuple[Tensor, Tensor]:
    """Variant a: the code's mean square joins the loss.

    It is taken before the ReLU. Taken after, it drives every unit below zero, from where none returns.
    """
    return raw.relu(), raw.square().mean()


def fixed_length(raw: Tensor) -> tuple[Tensor, float]:
    """Variant b: every code has one length."""
    return _normalised(raw.relu())


def _normalised(code: Tensor) -> tuple[Tensor, float]:
    return code * (code.square().mean(dim=1, keepdim=True) + 1e-12).rsqrt(), 0.0


CONSTRAINTS: dict[str, Constraint] = {
    "ccae-a": near_zero,
    "ccae-b": fixed_length,
    "autoencoder": unconstrained,
}


class Autoencoder(nn.Module):
    """Images (count, 1, size, size) to flat codes and back."""

    def __init__(self, encoder: nn.Sequential, decoder: nn.Sequential, constraint: Constraint) -> None:
        super().__init__()
        self.encoder, self.decoder, self.constraint = encoder, decoder, constraint

    def forward(self, images: Tensor) -> Tensor:
        return self.constraint(self.encoder(images))[0]

    def loss(self, images: Tensor) -> Tensor:
        code, penalty = self.constraint(self.encoder(images))
        return nn.functional.mse_loss(self.decoder(code), images) + penalty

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

        respond(self.decoder, self.constraint(respond(self.encoder, images))[0])


def ccae(size: int, constraint: Constraint, largest_kernel: int = 30) -> Autoencoder:
    """The CCAE for images of side `size`, a multiple of 8. Its big kernels shrink with the image."""

    def to_scale(layers: Layers) -> Layers:
        return tuple(
            (filters, max(3, round(min(kernel, largest_kernel) * size / FULL_SIZE)), stride)
            for filters, kernel, stride in layers
        )

    return Autoencoder(
        nn.Sequential(*_stack(_shrinking, 1, to_scale(ENCODER))[:-1], nn.Flatten()),
        nn.Sequential(nn.Unflatten(1, (2, size // 8, size // 8)), *_stack(_growing, 2, to_scale(DECODER))),
        constraint,
    )


def aytekin(size: int) -> Autoencoder:
    """Aytekin's network, as the CCAE paper tabulates it. Its dense layer is as long as the CCAE's code."""
    side = size // 8
    return Autoencoder(
        nn.Sequential(
            *_stack(_shrinking, 1, ((32, 5, 2), (64, 5, 2), (128, 3, 2))),
            nn.Flatten(),
            nn.Linear(128 * side**2, 2 * side**2),
        ),
        nn.Sequential(
            nn.Unflatten(1, (2, side, side)),
            *_stack(_growing, 2, ((128, 3, 2), (64, 5, 2), (32, 5, 2), (1, 3, 1))),
        ),
        _normalised,
    )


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
