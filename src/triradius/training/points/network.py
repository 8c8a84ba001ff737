"""The network: a small U-Net from clues to maps of cores, deltas and twin cores."""

import torch
from torch import nn
from torch.nn import functional

from triradius.marks.clues import CHANNELS


class PointNetwork(nn.Module):
    """Gives logits on the cells of its input, whose sides must be multiples of eight."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                _layer(CHANNELS, 16),
                nn.Sequential(_layer(16, 24, 2), _layer(24, 24)),
                nn.Sequential(_layer(24, 32, 2), _layer(32, 32)),
                nn.Sequential(_layer(32, 32, 2), _layer(32, 32)),
            ]
        )
        self.narrow = nn.ModuleList([nn.Conv2d(32, 32, 1), nn.Conv2d(32, 24, 1), nn.Conv2d(24, 16, 1)])
        self.up = nn.ModuleList([_layer(32, 32), _layer(24, 24), _layer(16, 16)])
        self.head = nn.Conv2d(16, 3, 1)
        # Nearly every cell holds no point.
        self.head.load_state_dict({"bias": torch.full((3,), -5.0)}, strict=False)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        levels = []
        for layer in self.down:
            features = layer(features)
            levels.append(features)
        for narrow, layer, level in zip(self.narrow, self.up, levels[-2::-1], strict=True):
            features = layer(level + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features)


def _layer(before: int, after: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, 3, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))
