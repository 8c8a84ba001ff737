"""Teaching the classifier, on views like those that the trained locator will hand it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from triradius.patterns import ARCH, LEFT_LOOP, PATTERNS, RIGHT_LOOP, TENTED_ARCH, WHORL
from triradius.training.augmentation import (
    as_angles,
    as_turns,
    carry_directions,
    chance,
    distort,
    mirror_fields,
    pinch,
    sample_view,
    square_view,
    squeeze,
    turned,
    uniform,
    wear,
)
from triradius.training.default.networks import MIRRORED, Classifier, Locator, pattern_view, read_maps
from triradius.training.default.outlines import Outlines, cut_to, random_outlines
from triradius.training.default.studies import CANVAS, Collection, Study
from triradius.training.descent import autocast, outputs_of

_ARCHES = [PATTERNS.index(ARCH), PATTERNS.index(TENTED_ARCH)]
_SMOOTHING = 0.01
#: The log of the most that a pattern of each class may shrink and keep its class.
_SHRINKING = [{LEFT_LOOP: 0.25, RIGHT_LOOP: 0.25, WHORL: 0.5}.get(name, 0.0) for name in PATTERNS]
#: The shares of a batch that are cut prints and non-prints, and how many are tried for each that is taken.
_CUT_SHARE, _CUTS_TRIED = 0.39, 1.4
_NON_PRINT_SHARE, _NON_PRINTS_TRIED = 0.04, 2
#: The middle of each cell of a halved canvas, in whole cells.
_HALVED = square_view(torch.arange(CANVAS // 2) * 2.0 + 0.5)


@torch.no_grad()
def find_poses(studies: Sequence[Study], locator: Locator) -> tuple[Tensor, Tensor]:
    """The centre, on its canvas, and the angle of each whole print."""
    halved = [functional.avg_pool2d(torch.from_numpy(own.fields[0]) / 127, 2) for own in studies]
    centres, turns, _ = read_maps(outputs_of(locator, torch.stack(halved)))
    # Training prints are roughly upright: where the locator thinks otherwise, it is wrong.
    trusted = turns[:, 0] > 0.6
    references = torch.from_numpy(np.array([own.centre for own in studies]))
    return torch.where(trusted[:, None], centres, references), as_angles(turns) * trusted


def posed(studies: Sequence[Study], locator: Locator) -> Iterator[tuple[Study, tuple[float, float, float]]]:
    """Each study, with its pattern's x and y in the cells of the whole field, and its angle."""
    centres, angles = find_poses(studies, locator)
    for own, (x, y), angle in zip(studies, centres.tolist(), angles.tolist(), strict=True):
        yield own, (x + int(own.corner[0]), y + int(own.corner[1]), angle)


class Lessons:
    """Batches for the classifier: whole prints, then cut ones, then non-prints.

    A cut print keeps its label, even if the cut hides what decides it, and is seen from wherever the locator
    then puts the centre. So the classifier learns how far each kind of view can be trusted.
    """

    def __init__(self, prints: Collection, non_prints: Tensor, locator: Locator) -> None:
        self._prints, self._non_prints, self._locator = prints, non_prints, locator.eval()
        self._view = pattern_view()
        self._centres, self._angles = find_poses(prints.studies, locator)
        self._priors = source_priors(prints)

    def loss(self, classifier: Classifier, count: int) -> Tensor:
        """The loss on a batch of `count` views."""
        seen, places = self.batch(count)
        flip = chance(count, 0.5)
        logits, likeness = autocast(classifier, mirror_fields(seen, flip)).cpu().split(len(PATTERNS), 1)
        prints = len(places)
        is_print = (torch.arange(count) < prints).float()
        return class_loss(
            logits[:prints] + self._priors[places], self._prints.targets[places], flip[:prints]
        ) + functional.binary_cross_entropy_with_logits(likeness[:, 0], is_print)

    def batch(self, count: int) -> tuple[Tensor, Tensor]:
        """`count` views, and the places in the collection of those that show prints, which come first."""
        cuts, others = round(count * _CUT_SHARE), round(count * _NON_PRINT_SHARE)
        whole, tried = count - cuts - others, round(cuts * _CUTS_TRIED)
        places = self._prints.draw(whole + tried + others * _NON_PRINTS_TRIED)
        fields, origins = self._prints.fields(places, 0.35), self._centres[places[whole:]]
        is_print = torch.arange(len(origins)) < tried
        fields[whole + tried :] = self._non_prints[
            torch.randint(len(self._non_prints), (len(origins) - tried,))
        ]
        outlines = random_outlines(is_print | chance(len(origins), 0.3), torch.full((len(origins),), 6.0))
        centres, turns, pattern = self._locate(fields[whole:], outlines, origins)
        # What the locator refuses outright never reaches the classifier, so is the least worth learning.
        worth = pattern.clamp(max=-1) + 1.5 * torch.randn(len(pattern))
        taken = torch.cat([worth[:tried].topk(cuts).indices, tried + worth[tried:].topk(others).indices])
        rows = torch.cat([torch.arange(whole), whole + taken])
        places = places[rows]

        astray = chance(count, 0.025)
        angles = torch.cat([self._angles[places[:whole]], as_angles(turns[taken])])
        angles += torch.where(astray, uniform(count, -torch.pi, torch.pi), torch.randn(count) * 0.14)
        miss = torch.where(astray, 3.0, torch.where(chance(count, 0.06), 4.5, 1.1))
        centres = torch.cat([self._centres[places[:whole]], centres[taken]])
        centres += torch.randn(count, 2) * miss[:, None]
        view = _shrink_patterns(
            distort(self._view, count, scale=0.09, warp=0.8), self._prints.targets[places]
        )
        view, turns = squeeze(view, torch.randn(count) * 0.35 * chance(count, 0.1)), as_turns(angles)
        seen = wear(carry_directions(sample_view(fields[rows], view, centres, turns), self._view, view), 0.5)
        points = turned(view[whole:], turns[whole:]) + (centres[whole:] - origins[taken])[:, None, None]
        seen[whole:] = cut_to(seen[whole:], outlines[taken].clearance(points))
        return seen, places[: whole + cuts]

    def _locate(self, fields: Tensor, outlines: Outlines, origins: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The centre, turn and log odds of a pattern in fields that are cut to outlines around `origins`."""
        halved = cut_to(
            functional.avg_pool2d(fields, 2), outlines.clearance(_HALVED - origins[:, None, None])
        )
        centres, turns, evidence = read_maps(outputs_of(self._locator, halved))
        return centres, turns, evidence[:, 0]


def class_loss(logits: Tensor, targets: Tensor, flipped: Tensor) -> Tensor:
    """Half of the loss asks for both of a print's labels, and half is content with either."""
    targets = torch.where(flipped[:, None], targets[:, MIRRORED], targets)
    either = logits.logsumexp(1) - logits.masked_fill(targets == 0, -torch.inf).logsumexp(1)
    return (functional.cross_entropy(logits, targets, label_smoothing=_SMOOTHING) + either.mean()) / 2


def _shrink_patterns(views: Tensor, targets: Tensor) -> Tensor:
    """Make some whorls and clear loops smaller: small ones are rare, and are taken for tented arches."""
    count = len(views)
    most = targets @ torch.tensor(_SHRINKING) * (targets[:, _ARCHES].sum(1) == 0)
    centres = torch.randn(count, 2) * 2 + torch.tensor([0, 5])
    return pinch(views, centres, uniform(count, 6, 14), most * torch.rand(count) * chance(count, 0.5))


def source_priors(prints: Collection) -> Tensor:
    """(prints, classes): the log of each class's share of a print's dataset, against a standard.

    Added to the logits in training, this leaves nothing to gain from recognising a dataset: if the
    blurred one has no tented arches, the network does not learn that blurred means not tented.
    """
    both = prints.targets + prints.targets[:, MIRRORED]
    counts = torch.ones(int(prints.source.max()) + 1, len(PATTERNS)).index_add(0, prints.source, both)
    shares = functional.normalize(counts, p=1, dim=1)
    # The standard is the dataset with the most prints of its rarest class.
    return (shares / shares[counts.amin(1).argmax()]).log()[prints.source]
