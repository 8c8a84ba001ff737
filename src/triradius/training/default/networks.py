"""The default model's two networks, and the graph that joins them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from triradius.patterns import PATTERNS, mirror
from triradius.ridges.orientation import CELL
from triradius.ridges.resampling import STANDARD_PPI
from triradius.training.augmentation import mirrored, sample_view, square_view, turned

#: The locator answers once for each block of this many cells a side.
BLOCK = 8
_BLOCK_AREA = (BLOCK * CELL / STANDARD_PPI) ** 2
#: Blocks this near to the best one, in cells, vote on the pose; those beyond the other are another finger.
_VOTING_REACH, _RIVAL_REACH = 12.0, 32.0
#: The finger's next joint lies below its pattern, within this many cells to either side. Its creased ridges
#: can look like an arch, so a rival there loses these log odds.
_JOINT_REACH, _JOINT_DOUBT = 16.0, 2.5
#: The lead, in logits, of a class over the next and of a print over a non-print, that needs no second look.
_CLEAR_LEAD = 4.0
#: Takes a turn to its opposite.
_BACK = torch.tensor([1.0, -1])
#: The place of each class's mirror image.
MIRRORED = [PATTERNS.index(mirror(name)) for name in PATTERNS]


def pattern_view() -> Tensor:
    """The points that the classifier sees around a pattern's centre: densest there, where a tented arch
    differs from a small loop, and reaching further down, towards the deltas, than up."""
    even = torch.linspace(-1, 1, 40)
    view = square_view(16.5 * even + 7.5 * even**3)
    view[..., 1] += 1 + 3 * (view[..., 1] / 24) ** 2
    return view


def _convolution(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = nn.Sequential(_convolution(channels, channels), _convolution(channels, channels)[:2])
        nn.init.zeros_(self.branch.get_parameter("1.1.weight"))

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x + self.branch(x))


class Locator(nn.Module):
    """From a field at half size, of any extent and turn, to six maps with a value for each block:
    the log odds of being by a pattern's centre, and of being on a print; the way to that centre, in
    blocks; and the cosine and sine of the print's turn."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _convolution(2, 16, 2, kernel=4),
            _convolution(16, 32),
            _convolution(32, 48, 2, kernel=4),
            _convolution(48, 48),
            _Residual(48),
            nn.Conv2d(48, 6, 1),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, halved: Tensor) -> Tensor:
        return self.layers(halved.contiguous(memory_format=torch.channels_last))


class Classifier(nn.Module):
    """From the `pattern_view` of an upright print to logits, then the log odds that it is a print."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _convolution(2, 32, 2, kernel=4),
            _convolution(32, 32),
            _convolution(32, 48, 2),
            _Residual(48),
            _convolution(48, 64, 2),
            _Residual(64),
            _convolution(64, 64),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * 64, len(PATTERNS) + 1))

    def forward(self, view: Tensor) -> Tensor:
        maps = self.layers(view.contiguous(memory_format=torch.channels_last)).float()
        return self.head(torch.cat([maps.mean((2, 3)), maps.amax((2, 3))], 1))


class RidgeReader(nn.Module):
    """From the ridges around the centre of an upright print, as `features.detail` gives them, to logits."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _convolution(1, 16, 2, kernel=4),
            _convolution(16, 32, 2),
            _convolution(32, 32),
            _convolution(32, 64, 2),
            _Residual(64),
            _convolution(64, 96, 2),
            _convolution(96, 96),
        ).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(2 * 96, len(PATTERNS)))

    def forward(self, wave: Tensor) -> Tensor:
        maps = self.layers(wave.contiguous(memory_format=torch.channels_last)).float()
        return self.head(torch.cat([maps.mean((2, 3)), maps.amax((2, 3))], 1))


class RidgeNetwork(nn.Module):
    """The ridge network's mean `logits` over each wave and its mirror image."""

    def __init__(self, reader: RidgeReader) -> None:
        super().__init__()
        self.reader = reader

    def forward(self, waves: Tensor) -> Tensor:
        both = self.reader(torch.cat([waves, waves.flip(3)])).view(2, -1, len(PATTERNS))
        return (both[0] + both[1][:, MIRRORED]) / 2


def block_centres(rows: int, columns: int) -> Tensor:
    """(2, rows, columns): the middle of each block, as x and y in cells."""
    y, x = torch.meshgrid(torch.arange(rows), torch.arange(columns), indexing="ij")
    return torch.stack([x, y]).float() * BLOCK + (BLOCK - 1) / 2


def read_maps(maps: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """From the locator's maps: each print's centre, its turn, and the first three items of `Evidence`."""
    places = block_centres(maps.shape[2], maps.shape[3]).flatten(1)
    pattern, on_print, ways, turns = maps.flatten(2).split([1, 1, 2, 2], 1)
    best, where = pattern.max(2, keepdim=True)
    votes = places + BLOCK * ways
    away = (places - votes.gather(2, where.expand(-1, 2, -1))).square().sum(1, keepdim=True)
    weights = (pattern / 2 - 1e3 * (away > _VOTING_REACH**2)).softmax(2)
    centre, turn = (weights * torch.cat([votes, turns], 1)).sum(2).split(2, 1)
    turn = functional.normalize(turn, dim=1)
    aside, below = turned((places.T - centre[:, None])[:, None], turn * _BACK).unbind(-1)
    joint = ((aside.abs() < _JOINT_REACH) & (below > 0)).float()
    rival = (pattern - 1e3 * (away < _RIVAL_REACH**2) - _JOINT_DOUBT * joint).amax(2)
    area = (on_print > 0).float().sum(2) * _BLOCK_AREA
    return centre, turn, torch.cat([best[:, 0], rival, area], 1)


class PatternNetwork(nn.Module):
    """A whole field in; `logits`, `pose` and `evidence` out."""

    def __init__(self, locator: Locator, classifier: Classifier) -> None:
        super().__init__()
        self.locator, self.classifier = locator, classifier
        self.view = pattern_view()

    def forward(self, fields: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        centre, turn, evidence = read_maps(self.locator(functional.avg_pool2d(fields, 2)))
        seen = sample_view(fields, self.view, centre, turn)
        flow = functional.avg_pool2d(seen[:, :, 8:-8, 8:-8], 3)
        clarity = flow.square().sum(1).sqrt().mean((1, 2))[:, None]
        logits, likeness = self.logits(seen).split([len(PATTERNS), 1], 1)
        return logits, torch.cat([centre, turn], 1), torch.cat([evidence, clarity, likeness], 1)

    def logits(self, seen: Tensor) -> Tensor:
        """Where a view leaves any doubt, the mean over it and its mirror image, which is steadier."""
        logits = self.classifier(seen)
        best = logits[:, :-1].topk(2).values
        unsure = (torch.minimum(best[:, 0] - best[:, 1], logits[:, -1]) < _CLEAR_LEAD).nonzero()[:, 0]
        again = self.classifier(mirrored(seen[unsure]))[:, [*MIRRORED, len(PATTERNS)]]
        return logits.index_put((unsure,), (logits[unsure] + again) / 2)
