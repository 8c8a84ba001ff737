"""Teaching the ridge network, which gives the second opinion."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from triradius.model.features.detail import BELOW, PITCH, SIDE, upright_patch
from triradius.patterns import ARCH, PATTERNS, TENTED_ARCH, WHORL
from triradius.ridges.enhancement import ridge_wave
from triradius.ridges.orientation import CELL_PIXELS
from triradius.training.augmentation import (
    as_turns,
    chance,
    distort,
    smooth_noise,
    square_view,
    squeeze,
    turned,
    uniform,
)
from triradius.training.default.classifying import class_loss, posed, source_priors
from triradius.training.default.degrading import degrade
from triradius.training.default.networks import Locator, RidgeReader
from triradius.training.default.outlines import random_outlines
from triradius.training.default.studies import Collection
from triradius.training.descent import autocast

#: The side, in working pixels, of the patch that views are drawn from.
_PATCH = 128
_VIEW = square_view((torch.arange(SIDE) - (SIDE - 1) / 2) * PITCH)
#: How often each class is drawn. The field seldom leaves doubt about a whorl.
_ATTENTION = torch.tensor([{ARCH: 1.0, TENTED_ARCH: 1.2, WHORL: 0.4}.get(name, 0.8) for name in PATTERNS])
_CUT_SHARE, _DEGRADED_SHARE, _INVERTED_SHARE = 0.25, 0.3, 0.2


class RidgeLessons:
    """Batches for the ridge network, from around the centres that a trained locator finds."""

    def __init__(self, prints: Collection, locator: Locator) -> None:
        self._prints = prints
        self._priors = source_priors(prints) + _ATTENTION.log()
        rng = np.random.default_rng(int(torch.randint(2**31, ())))
        waves = np.empty((len(prints), 2, _PATCH, _PATCH), np.int8)
        for own, (study, pose) in zip(waves, posed(prints.studies, locator), strict=True):
            patch, inside = upright_patch(study.working, *pose, _PATCH)
            own[:] = [(127 * inside * ridge_wave(copy)).round() for copy in (patch, degrade(patch, rng))]
        self._waves = torch.from_numpy(waves)

    def loss(self, reader: RidgeReader, count: int) -> Tensor:
        """The loss on a batch of `count` prints."""
        places = self._prints.draw(count, _ATTENTION)
        flip = chance(count, 0.5)
        seen = self.views(places)
        logits = autocast(reader, torch.where(flip[:, None, None, None], seen.flip(3), seen)).cpu()
        return class_loss(logits + self._priors[places], self._prints.targets[places], flip)

    def views(self, places: Tensor) -> Tensor:
        """(prints, 1, SIDE, SIDE): those prints, moved, warped, worn and cut."""
        count = len(places)
        astray = chance(count, 0.015)
        angles = torch.where(astray, uniform(count, -torch.pi, torch.pi), torch.randn(count) * 0.16)
        view = squeeze(
            distort(_VIEW, count, scale=0.085, warp=1.8), torch.randn(count) * 0.3 * chance(count, 0.1)
        )
        points = turned(view, as_turns(angles)) + torch.randn(count, 1, 1, 2) * 6
        waves = self._waves[places, chance(count, _DEGRADED_SHARE).long()][:, None] / 127
        seen = functional.grid_sample(waves, points * (2 / _PATCH), align_corners=False)
        # Ridges may be light on dark, and thicker or thinner than the furrows.
        gain = uniform(count, 0.8, 1.2) * torch.where(chance(count, _INVERTED_SHARE), -1, 1)
        seen = seen * gain[:, None, None, None] + seen.abs() * 0.12 * torch.randn(count, 1, 1, 1)
        seen += smooth_noise(count, 1, SIDE // 2, SIDE) * (0.45 * torch.rand(count, 1, 1, 1) ** 2)
        cuts = round(count * _CUT_SHARE)
        outlines = random_outlines(torch.ones(cuts, dtype=torch.bool), torch.full((cuts,), 6.0))
        depth = outlines.clearance(points[:cuts] / CELL_PIXELS + torch.tensor([0, BELOW]))
        seen[:cuts, 0] *= (depth * 2 + 0.5).clamp(0, 1)
        return seen
