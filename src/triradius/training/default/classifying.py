"""Teaching the classifier, on views like those that the trained locator will hand it."""

import torch
from torch import Tensor
from torch.nn import functional

from triradius.patterns import ARCH, LEFT_LOOP, PATTERNS, RIGHT_LOOP, TENTED_ARCH, WHORL
from triradius.training.augmentation import (
    as_turns,
    carry_directions,
    chance,
    distort,
    mirror_fields,
    pinch,
    sample_view,
    uniform,
    wear,
)
from triradius.training.default.networks import MIRRORED, Classifier, Locator, pattern_view, read_maps
from triradius.training.default.outlines import Outlines, cut_to
from triradius.training.default.studies import Collection
from triradius.training.descent import autocast, outputs_of

_ARCHES = [PATTERNS.index(ARCH), PATTERNS.index(TENTED_ARCH)]
_SMOOTHING = 0.01
#: The log of the most that a pattern of each class may shrink and keep its class.
_SHRINKING = [{LEFT_LOOP: 0.25, RIGHT_LOOP: 0.25, WHORL: 0.5}.get(name, 0.0) for name in PATTERNS]


class Lessons:
    """Batches for the classifier."""

    def __init__(self, prints: Collection, locator: Locator) -> None:
        self._prints, self._view = prints, pattern_view()
        halved = [
            functional.avg_pool2d(prints.fields(part), 2) for part in torch.arange(len(prints)).split(256)
        ]
        centres, turns, _ = read_maps(outputs_of(locator, torch.cat(halved)))
        # Training prints are roughly upright: where the locator thinks otherwise, it is wrong.
        trusted = turns[:, 0] > 0.6
        self._centres = torch.where(trusted[:, None], centres, prints.centres)
        self._angles = torch.atan2(turns[:, 1], turns[:, 0]) * trusted
        self._priors = _source_priors(prints)

    def loss(self, classifier: Classifier, count: int) -> Tensor:
        """The loss on a batch of `count` prints."""
        places = self._prints.draw(count)
        targets = self._prints.targets[places]
        astray = chance(count, 0.04)
        angles = torch.where(astray, uniform(count, -torch.pi, torch.pi), torch.randn(count) * 0.15)
        miss = torch.where(astray, 3.0, torch.where(chance(count, 0.08), 5.0, 1.1))
        centres = self._centres[places] + torch.randn(count, 2) * miss[:, None]
        view = _shrink_patterns(distort(self._view, count, scale=0.09, warp=0.8), targets)
        seen = sample_view(
            self._prints.fields(places, 0.35), view, centres, as_turns(self._angles[places] + angles)
        )
        seen = carry_directions(seen, self._view, view)

        # Partial prints come from live scans, where arches are far rarer than in a balanced training set.
        cut = torch.rand(count) < 0.35 - 0.25 * targets[:, _ARCHES].sum(1)
        seen = cut_to(wear(seen, 0.5), Outlines(cut, torch.full((count,), 6.0)).depth(view))
        flip = chance(count, 0.5)
        targets = torch.where(flip[:, None], targets[:, MIRRORED], targets)
        logits = autocast(classifier, mirror_fields(seen, flip)).cpu() + self._priors[places]
        # Half of the loss asks for both of a print's labels, and half is content with either.
        either = logits.logsumexp(1) - logits.masked_fill(targets == 0, -torch.inf).logsumexp(1)
        return (functional.cross_entropy(logits, targets, label_smoothing=_SMOOTHING) + either.mean()) / 2


def _shrink_patterns(views: Tensor, targets: Tensor) -> Tensor:
    """Make some whorls and clear loops smaller: small ones are rare, and are taken for tented arches."""
    count = len(views)
    most = targets @ torch.tensor(_SHRINKING) * (targets[:, _ARCHES].sum(1) == 0)
    centres = torch.randn(count, 2) * 2 + torch.tensor([0, 5])
    return pinch(views, centres, uniform(count, 6, 14), most * torch.rand(count) * chance(count, 0.5))


def _source_priors(prints: Collection) -> Tensor:
    """(prints, classes): the log of each class's share of a print's dataset, against a standard.

    Added to the logits in training, this leaves nothing to gain from recognising a dataset: if the
    blurred one has no tented arches, the network does not learn that blurred means not tented.
    """
    both = prints.targets + prints.targets[:, MIRRORED]
    counts = torch.ones(int(prints.source.max()) + 1, len(PATTERNS)).index_add(0, prints.source, both)
    shares = functional.normalize(counts, p=1, dim=1)
    # The standard is the dataset with the most prints of its rarest class.
    return (shares / shares[counts.amin(1).argmax()]).log()[prints.source]
