"""Showing only part of a rolled print, as a plain impression, a small sensor or a careless crop would."""

import torch
from torch import Tensor

from triradius.training.augmentation import chance, smooth_noise, uniform


class Outlines:
    """A random outline for each print of a batch, in cells from the pattern's centre of an upright print.

    `cut` says which prints have one. `stray` (prints,) is how far, in cells, it tends to miss the centre.
    """

    def __init__(self, cut: Tensor, stray: Tensor) -> None:
        count = len(cut)
        oval, boxed = cut & chance(count, 0.75), cut & chance(count, 0.55)
        self._middle = torch.randn(count, 2) * stray[:, None] * torch.tensor([0.6, 1]) - torch.tensor([0, 3])
        radii = torch.stack([uniform(count, 11, 23), uniform(count, 16, 32)], 1)
        self._radii = torch.where(oval[:, None], radii, 1e3)
        # The distances to a frame's left, top, right and bottom edges, of which some are there.
        edges = 11 + 18 * torch.rand(count, 4)
        edges[:, 3] = 16 - stray * uniform(count, -0.5, 2.2)
        edges[:, 1] += (16 - edges[:, 3]).clamp(min=0)
        present = (boxed | (cut & ~oval))[:, None] & (
            torch.rand(count, 4) < torch.tensor([0.4, 0.4, 0.4, 0.8])
        )
        self._edges = torch.where(present, edges, 1e3)

    def depth(self, points: Tensor) -> Tensor:
        """How far inside its outline each of `points` (prints, rows, columns, 2) is, in cells."""
        radii, edges = self._radii[:, None, None], self._edges[:, None, None]
        u, v = ((points - self._middle[:, None, None]) / radii).unbind(-1)
        x, y = points.unbind(-1)
        across = torch.minimum(x + edges[..., 0], edges[..., 2] - x)
        down = torch.minimum(y + edges[..., 1], edges[..., 3] - y)
        return torch.minimum((1 - (u * u + v * v).sqrt()) * radii[..., 0], torch.minimum(across, down))


def cut_to(fields: Tensor, depth: Tensor) -> Tensor:
    """Square fields with only paper, clean or grainy, where `depth` is negative, and often an edge."""
    count, _, size, _ = fields.shape
    inside = (depth / 1.5 + 0.5).clamp(0, 1)[:, None]
    grain = (uniform(count, 0, 0.25) * chance(count, 0.5))[:, None, None, None] * smooth_noise(
        count, 2, size * 2 // 3, size
    )
    dy, dx = torch.gradient(depth, dim=(1, 2))
    along_edge = torch.stack([dy * dy - dx * dx, -2 * dx * dy], 1) / (dx * dx + dy * dy + 1e-6)[:, None]
    edge = (uniform(count, 0.2, 1) * chance(count, 0.5))[:, None, None] * (1 - depth.abs() / 2).clamp(min=0)
    return grain.lerp(fields, inside).lerp(0.9 * along_edge, edge[:, None])
