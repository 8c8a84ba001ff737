"""Batched changes to orientation fields (prints, 2, rows, columns), in PyTorch.

A *view* is a grid of points (rows, columns, 2) as (x, y) offsets, in cells, from a place on a field.
Random draws come from PyTorch's global generator, which a recipe seeds.
"""

import torch
from torch import Tensor
from torch.nn import functional

#: Takes (cos, sin) to the matrix that turns a row vector by that angle, and a column vector back.
_TURNING = torch.tensor([[1.0, 0, 0, 1], [0, 1, -1, 0]])
_ACROSS, _DOWN = 2 * torch.eye(2)


def uniform(count: int, low: float, high: float) -> Tensor:
    return torch.rand(count) * (high - low) + low


def chance(count: int, probability: float) -> Tensor:
    return torch.rand(count) < probability


def square_view(offsets: Tensor) -> Tensor:
    """The view that takes `offsets` along both axes."""
    return torch.stack(torch.meshgrid(offsets, offsets, indexing="xy"), -1)


def _turning(turns: Tensor) -> Tensor:
    return (turns @ _TURNING).view(-1, 2, 2)


def turned(views: Tensor, turns: Tensor) -> Tensor:
    """Views, one for each print, turned as `sample_view` turns them: the points in the field's own axes."""
    return views @ _turning(turns)[:, None]


def sample_view(fields: Tensor, view: Tensor, centres: Tensor, turns: Tensor) -> Tensor:
    """Each field as seen through a view at `centres` (prints, 2), turned by `turns` (prints, 2).

    `turns` holds (cos, sin) of the view's angle. `view` is one for all prints, or one for each.
    The vectors come back in the view's own axes, and are zero beyond the field.
    """
    # Matrix products keep the exported graph short, and each of its nodes costs time on every print.
    turning = _turning(turns)
    # `grid_sample` counts from -1 to 1 across the field.
    cell = _ACROSS / fields.shape[3] + _DOWN / fields.shape[2]
    placing = torch.cat([turning * cell, ((centres + 0.5) * cell - 1)[:, None]], 1)
    points = torch.cat([view, torch.ones_like(view[..., :1])], -1).flatten(-3, -2) @ placing
    rows, columns = (int(length) for length in view.shape[-3:-1])
    seen = functional.grid_sample(fields, points[:, None], align_corners=False)
    return (turning @ turning @ seen.view(-1, 2, rows * columns)).view(-1, 2, rows, columns)


def as_turns(angles: Tensor) -> Tensor:
    return torch.stack([angles.cos(), angles.sin()], 1)


def as_angles(turns: Tensor) -> Tensor:
    return torch.atan2(turns[:, 1], turns[:, 0])


def smooth_noise(count: int, channels: int, knots: int, size: int) -> Tensor:
    """(count, channels, size, size): normal noise on a coarse grid of knots, interpolated between them."""
    coarse = torch.randn(count, channels, knots, knots)
    spread = functional.interpolate(torch.eye(knots)[None], size, mode="linear", align_corners=True)[0]
    return spread.T @ coarse @ spread


def distort(view: Tensor, count: int, scale: float, warp: float) -> Tensor:
    """`count` copies of a square view, each stretched (by about `scale`, as a share) and smoothly warped
    (by about `warp` cells), as skin is."""
    stretch = (torch.randn(count, 1, 1, 1) * scale + torch.randn(count, 1, 1, 2) * scale / 2).exp()
    return view * stretch + warp * smooth_noise(count, 2, 5, len(view)).permute(0, 2, 3, 1)


def squeeze(views: Tensor, amounts: Tensor) -> Tensor:
    """Views, one for each print, that show it narrower and taller, by a ratio of exp(`amounts`) in all."""
    return views * (amounts[:, None, None, None] * torch.tensor([0.5, -0.5])).exp()


def pinch(views: Tensor, centres: Tensor, reach: Tensor, strength: Tensor) -> Tensor:
    """Views, one for each print, that show what lies within about `reach` of `centres` (prints, 2) smaller:
    by a factor of exp(`strength`) at the centre."""
    offsets = views - centres[:, None, None]
    nearness = (-offsets.square().sum(-1) / (2 * reach[:, None, None] ** 2)).exp()
    return centres[:, None, None] + offsets * (nearness * strength[:, None, None]).exp()[..., None]


def carry_directions(seen: Tensor, view: Tensor, distorted: Tensor) -> Tensor:
    """Fields that were `seen` through `distorted` copies of `view`, with each direction turned as the
    distortion turns the ridges. The fields are then those of real, distorted skin."""
    points = torch.view_as_complex(distorted.contiguous())
    down, across = torch.gradient(points, spacing=(view[:, 0, 1], view[0, :, 0]), dim=(1, 2))
    # The inverse Jacobian takes a direction d to a·d − b·conj(d). Fields hold d², so that is squared.
    a, b = (across - 1j * down).conj(), across + 1j * down
    doubled, length = torch.complex(seen[:, 0], seen[:, 1]), seen.square().sum(1).sqrt()
    carried = a * a * doubled - 2 * a * b * length + b * b * doubled.conj()
    vectors = torch.stack([carried.real, carried.imag], 1)
    return vectors * (length * (vectors.square().sum(1) + 1e-12).rsqrt())[:, None]


def mirrored(fields: Tensor) -> Tensor:
    """The fields of the prints flipped left to right."""
    return fields.flip(3) * fields.new_tensor([[[1]], [[-1]]])


def mirror_fields(fields: Tensor, which: Tensor) -> Tensor:
    """The fields, with those marked in `which` mirrored."""
    return torch.where(which[:, None, None, None], mirrored(fields), fields)


def wear(fields: Tensor, strength: float = 1.0) -> Tensor:
    """Square fields as a poorer print would give them: weaker, with patches lost to noise."""
    count, _, size, _ = fields.shape
    severity = strength * torch.rand(count, 1, 1, 1) ** 2
    lost = (smooth_noise(count, 1, 9, size) * 1.5 + 2.2 * severity - 2.0).clamp(0, 1)
    noise = smooth_noise(count, 2, size * 2 // 3, size)
    gain = uniform(count, 0.8, 1.15)[:, None, None, None]
    return gain * fields * (1 - lost) + noise * (0.1 * severity + 0.25 * lost)
