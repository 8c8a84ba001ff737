"""Teaching the locator where a pattern is, which way is up, and when there is none to see."""

import torch
from torch import Tensor
from torch.nn import functional

from triradius.patterns import ARCH, PATTERNS
from triradius.training.augmentation import (
    as_turns,
    chance,
    mirror_fields,
    sample_view,
    square_view,
    turned,
    uniform,
    wear,
)
from triradius.training.default.networks import BLOCK, Locator, block_centres
from triradius.training.default.outlines import Outlines, cut_to, random_outlines
from triradius.training.default.studies import CANVAS, Collection
from triradius.training.descent import autocast

#: The locator trains on windows of this many cells a side.
_WINDOW = 56
_VIEW = square_view(torch.arange(_WINDOW // 2) * 2.0 - (_WINDOW - 2) / 2)
_PLACES = block_centres(_WINDOW // BLOCK, _WINDOW // BLOCK) - (_WINDOW - 1) / 2
_NON_PRINT_SHARE = 0.15
#: Blocks within the first distance of a centre, in cells, should report it; those past the second should not.
_NEAR, _FAR = 6.5, 12.0


def locating_loss(locator: Locator, prints: Collection, non_prints: Tensor, count: int) -> Tensor:
    """The loss on a batch of `count` windows, at any turn and scale, some with no pattern in view."""
    places = prints.draw(count)
    is_print = torch.arange(count) >= round(count * _NON_PRINT_SHARE)
    fields, centres = prints.fields(places, degraded=0.4), prints.centres[places]
    fields[~is_print] = non_prints[torch.randint(len(non_prints), (int((~is_print).sum()),))]
    centres[~is_print] = CANVAS / 2
    flip = chance(count, 0.5)
    centres[flip, 0] = CANVAS - 1 - centres[flip, 0]

    # Most prints come nearly upright, which should settle it where the ridges hardly do.
    angles = torch.where(chance(count, 0.45), torch.randn(count) * 0.2, uniform(count, -torch.pi, torch.pi))
    turns, scales = as_turns(-angles), (torch.randn(count, 1) * 0.12).exp()
    target = (torch.randn(count, 2) * 9).clamp(-25, 25)
    view = (_VIEW - target[:, None, None]) * scales[:, None, None]
    halved = functional.avg_pool2d(mirror_fields(fields, flip), 2)
    seen = sample_view(halved, view / 2, (centres - 0.5) / 2, turns)

    outlines = random_outlines(chance(count, 0.65), torch.where(chance(count, 0.55), 13.0, 5.0))
    depth = outlines.clearance(turned(view, turns))
    ridged = functional.avg_pool2d(seen.square().sum(1).sqrt() * (depth > 0), BLOCK // 2)
    maps = autocast(locator, cut_to(wear(seen, 0.6), depth)).cpu()

    in_view, out_of_view = _visibility(outlines, prints.targets[places, PATTERNS.index(ARCH)] > 0.5)
    ways = target[:, :, None, None] - _PLACES
    distance = ways.square().sum(1).sqrt()
    near = (distance < _NEAR) & (in_view & is_print)[:, None, None]
    nothing = (distance > _FAR) | (out_of_view | ~is_print)[:, None, None]
    voting = (distance < _FAR) & (~out_of_view & is_print)[:, None, None]
    on_print = ((ridged - 0.15) / 0.15).clamp(0, 1) * is_print[:, None, None]

    bce = functional.binary_cross_entropy_with_logits
    # Screening judges an image by its best block, so the best block learns what the image holds.
    decided = in_view | out_of_view | ~is_print
    whole = bce(maps[:, 0].amax((1, 2)), (in_view & is_print).float(), decided.float())
    pose = torch.cat([ways / BLOCK, as_turns(angles)[:, :, None, None].expand_as(ways)], 1)
    misses = functional.smooth_l1_loss(maps[:, 2:], pose, reduction="none", beta=0.15).sum(1)
    return (
        6 * bce(maps[:, 0], near.float(), (near | nothing).float())
        + whole
        + bce(maps[:, 1], on_print)
        + (misses * voting).sum() / voting.sum().clamp(min=1)
    )


def _visibility(outlines: Outlines, is_arch: Tensor) -> tuple[Tensor, Tensor]:
    """Which patterns are surely in view, and which surely not. The top of any print looks like an arch, so
    an arch must show much more below its centre than a loop or a whorl."""
    below = torch.where(is_arch[:, None], torch.tensor([0.0, 9.0, 5.0]), torch.tensor([0.0, 2.0, -0.5]))
    centre, enough, least = outlines.depth(torch.stack([0 * below, below], -1)[:, None])[:, 0].unbind(1)
    return (centre > 2) & (enough > 0), (centre < -1) | (least < 0)
