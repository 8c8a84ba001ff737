"""The default CCAE network: a gated autoencoder, which learns the ridges' direction in seconds.

The published network first learns to copy some of the ridges, which a linear code can do, and stays on
that plateau for hundreds of epochs. Their direction is a second-order feature, and redrawing from it means
multiplying it by their phase: stacked ReLU layers come upon both only slowly. Here both are built in.
The filters, and what the code holds, are still learned only by redrawing the pixels.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from triradius.papers.ccae.networks import BATCH, Autoencoder, Constraint

#: The image's pixels to a cell of the code and of the detail.
_STRIDE = 8
_FILTERS, _DETAILS = 8, 4
#: The network is convolutional throughout, so it learns from patches of this side, in epochs of fixed length.
_PATCH, _STEPS = 48, 50
#: The weight of variant a's term.
_PENALTY = 0.01


class GatedAutoencoder(Autoencoder):
    """Redraws ridges from a *detail* too coarse to hold them, by filters that the *code* steers.

    Only the code is clustered. The detail, which says where each ridge lies, is what the method forgets.
    """

    size, epochs, learning_rate, least_direction = 128, 12, 5e-3, 0.7

    def __init__(self, constraint: Constraint, kernel: int = 8) -> None:
        super().__init__()
        self.constraint = constraint
        self.filters = nn.Conv2d(1, _FILTERS, kernel, bias=False).weight
        self.code = nn.Conv2d(_FILTERS, 2, 1, bias=False)
        self.detail = nn.Conv2d(1, _DETAILS, _STRIDE, _STRIDE)
        self.decoder = nn.ConvTranspose2d(3 * _DETAILS, 1, 2 * _STRIDE, _STRIDE, _STRIDE // 2)

    def forward(self, images: Tensor) -> Tensor:
        return self.constraint(self._encode(2 * images - 1))[0]

    def loss(self, images: Tensor) -> Tensor:
        patches = 2 * _patches(images) - 1
        code, penalty = self.constraint(self._encode(patches))
        gates = functional.pad(code, (0, 0, 0, 0, 1, 0), value=1)
        redrawn = self.decoder((self.detail(patches)[:, :, None] * gates[:, None]).flatten(1, 2))
        return functional.mse_loss(redrawn, patches) + _PENALTY * penalty

    def batches(self, count: int) -> Sequence[Tensor]:
        return torch.randint(count, (_STEPS, BATCH)).unbind()

    def _encode(self, images: Tensor) -> Tensor:
        """Each filter's strength less that of its quarter turn: ink and ridge spacing cancel out."""
        filters = self.filters - self.filters.mean((2, 3), keepdim=True)
        pairs = torch.cat([filters, filters.rot90(1, (2, 3))])
        responses = functional.conv2d(images, pairs, stride=2, padding=(filters.shape[-1] - 1) // 2)
        along, across = functional.avg_pool2d(responses.abs(), _STRIDE // 2).chunk(2, 1)
        # Left rough, the code would be spent on single ridges.
        return functional.avg_pool2d(self.code(along - across), 3, 1, 1, count_include_pad=False)


def _patches(images: Tensor) -> Tensor:
    """A patch of each image; some are mirrored or turned, so that every direction is as common."""
    top, left = torch.randint(images.shape[-1] - _PATCH + 1, (2,)).tolist()
    plain, mirrored, swapped, turned = images[..., top : top + _PATCH, left : left + _PATCH].tensor_split(4)
    return torch.cat([plain, mirrored.flip(3), swapped.mT, turned.mT.flip(3)])
