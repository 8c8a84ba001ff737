"""Showing only part of a rolled print, as a plain impression, a small sensor, a crop or a scar would."""

from dataclasses import dataclass, fields

import torch
from torch import Tensor

from triradius.training.augmentation import as_turns, chance, smooth_noise, uniform

#: How often a print is cut to each of: a plain impression, one side of a line, a sensor's window, and
#: nothing but a hole.
_KINDS = torch.tensor([0.42, 0.23, 0.23, 0.12])
#: A distance, in cells, that no field reaches.
_FAR = 1e3
_NO_HOLE = torch.tensor([_FAR, _FAR, 1, 0, 0, 0])


@dataclass(frozen=True, slots=True, eq=False)
class Outlines:
    """An outline for each print of a batch, in cells from the pattern's centre of an upright print."""

    #: An oval: its middle and its two radii.
    middle: Tensor
    radii: Tensor
    #: A frame: the distances to its left, top, right and bottom edges; negative beyond the centre.
    edges: Tensor
    #: A hole, which is a scar if it is long and a blot if it is round: its middle, its direction as a
    #: unit vector, and half its length and width.
    hole: Tensor

    def __getitem__(self, which: Tensor | slice) -> "Outlines":
        return Outlines(*(getattr(self, field.name)[which] for field in fields(self)))

    def depth(self, points: Tensor) -> Tensor:
        """How far inside its outline each of `points` (prints, rows, columns, 2) is, in cells."""
        radii, edges = self.radii[:, None, None], self.edges[:, None, None]
        u, v = ((points - self.middle[:, None, None]) / radii).unbind(-1)
        x, y = points.unbind(-1)
        across = torch.minimum(x + edges[..., 0], edges[..., 2] - x)
        down = torch.minimum(y + edges[..., 1], edges[..., 3] - y)
        return torch.minimum((1 - (u * u + v * v).sqrt()) * radii[..., 0], torch.minimum(across, down))

    def clearance(self, points: Tensor) -> Tensor:
        """The `depth`, or the distance from the hole where that is less."""
        left, top, cos, sin, length, width = self.hole[:, None, None].unbind(-1)
        x, y = points[..., 0] - left, points[..., 1] - top
        beyond, aside = ((x * cos + y * sin).abs() - length).clamp(min=0), y * cos - x * sin
        return torch.minimum(self.depth(points), (beyond * beyond + aside * aside).sqrt() - width)


def random_outlines(cut: Tensor, stray: Tensor) -> Outlines:
    """An outline for each print that `cut` marks. `stray` (prints,) is how far, in cells, a plain impression
    tends to miss the centre."""
    count = len(cut)
    kinds = torch.where(cut, torch.multinomial(_KINDS, count, replacement=True), -1)
    plain, sliced, windowed, holed = (kinds == kind for kind in range(len(_KINDS)))
    oval = plain & chance(count, 0.75)
    middle = torch.randn(count, 2) * stray[:, None] * torch.tensor([0.6, 1]) - torch.tensor([0, 3])
    radii = torch.stack([uniform(count, 11, 23), uniform(count, 16, 32)], 1)
    edges = torch.where((plain & (chance(count, 0.55) | ~oval))[:, None], _platens(stray), _FAR)
    edges = torch.where(sliced[:, None], _slices(count), edges)
    edges = torch.where(windowed[:, None], _windows(count), edges)
    hole = torch.where((holed | (cut & chance(count, 0.06)))[:, None], _holes(count), _NO_HOLE)
    return Outlines(middle, torch.where(oval[:, None], radii, _FAR), edges, hole)


def _platens(stray: Tensor) -> Tensor:
    """Frames with some of their edges. The bottom one cuts nearest, as people press the tip of a finger."""
    edges = 11 + 18 * torch.rand(len(stray), 4)
    edges[:, 3] = 16 - stray * uniform(len(stray), -0.5, 2.2)
    edges[:, 1] += (16 - edges[:, 3]).clamp(min=0)
    return torch.where(torch.rand(len(stray), 4) < torch.tensor([0.4, 0.4, 0.4, 0.8]), edges, _FAR)


def _slices(count: int) -> Tensor:
    return torch.where(
        torch.randint(4, (count, 1)) == torch.arange(4), uniform(count, -12, 11)[:, None], _FAR
    )


def _windows(count: int) -> Tensor:
    half = uniform(count, 9, 19)[:, None] * (0.1 * torch.randn(count, 2)).exp()
    middle = torch.randn(count, 2) * torch.tensor([7, 8]) + torch.tensor([0, 3])
    return torch.cat([half - middle, half + middle], 1)


def _holes(count: int) -> Tensor:
    scar = chance(count, 0.5)
    size = [scar * uniform(count, 6, 30), torch.where(scar, uniform(count, 0.3, 2.5), uniform(count, 2.5, 9))]
    middle = torch.randn(count, 2) * 3.5 + torch.tensor([0, 2])
    return torch.cat([middle, as_turns(uniform(count, 0, torch.pi)), torch.stack(size, 1)], 1)


def cut_to(vectors: Tensor, depth: Tensor) -> Tensor:
    """Square fields with only paper, clean or grainy, where `depth` is negative, and often an edge."""
    count, _, size, _ = vectors.shape
    inside = (depth / 1.5 + 0.5).clamp(0, 1)[:, None]
    grain = (uniform(count, 0, 0.25) * chance(count, 0.4))[:, None, None, None] * smooth_noise(
        count, 2, size * 2 // 3, size
    )
    dy, dx = torch.gradient(depth, dim=(1, 2))
    along_edge = torch.stack([dy * dy - dx * dx, -2 * dx * dy], 1) / (dx * dx + dy * dy + 1e-6)[:, None]
    strength, reach = uniform(count, 0.2, 1.5) * chance(count, 0.45), uniform(count, 1.3, 2.6)
    edge = (strength[:, None, None] * (1 - depth.abs() / reach[:, None, None])).clamp(0, 1)
    return grain.lerp(vectors, inside).lerp(0.9 * along_edge, edge[:, None])
