"""The default embedding: a small network that learns each field's place on the graph of its neighbours.

The graph's slowest modes give every print a target, and prints that are linked by chains of neighbours
get nearly the same one. The network must reach that target from warped and worn copies of the field. So
it cannot follow the accidents that misplace a print on the graph, and it places prints outside the graph.
"""

import numpy as np
import torch
from scipy.linalg import eigh
from sklearn.cluster import KMeans
from torch import Tensor, nn

from triradius.clustering.likeness import likeness, smoothed
from triradius.training.augmentation import (
    as_turns,
    distort,
    mirrored,
    sample_view,
    square_view,
    uniform,
    wear,
)
from triradius.training.descent import train_epochs
from triradius.training.recipe import Progress

#: The views in an epoch, and the least and the most epochs.
_EPOCH, _EPOCHS = 3200, (3, 12)
#: The network sees every second cell of a square that is centred below the pattern's centre.
_VIEW = square_view(torch.arange(-19.0, 20, 2))
_DROP = 6.0
_SMOOTHING = 0.8
#: The log of how much more of the print a training view takes in. Most shrink the pattern: a small copy of
#: a clear pattern is what teaches the network where small, unclear ones belong.
_ZOOM = (-0.2, 0.8)
#: The share of each group on the graph, from its middle out, whose targets are trained on.
_TRUSTED = 0.85


def learn_places(
    fields: np.ndarray, sample: np.ndarray, dimensions: int, seed: int, progress: Progress
) -> np.ndarray:
    """(prints, dimensions): a code for each aligned field, learned from those numbered in `sample`.

    The caller seeds PyTorch's generator.
    """
    progress("Finding neighbours", 0, 1)
    known = torch.from_numpy(fields[sample]).float()
    # A print's mirror image is a likely print too, which doubles a small collection.
    known = torch.cat([known, mirrored(known)])
    targets = graph_places(likeness(known), dimensions)
    groups = KMeans(dimensions, n_init=4, random_state=seed).fit(targets.numpy())
    trusted = _trusted(groups.transform(targets.numpy()))
    network = _fit(smoothed(known[trusted], _SMOOTHING), targets[trusted], progress)
    with torch.no_grad():
        batches = (smoothed(batch.float(), _SMOOTHING) for batch in torch.from_numpy(fields).split(256))
        places = torch.cat([network(_look(batch)) for batch in batches])
    return _gathered(places, torch.from_numpy(groups.cluster_centers_)).numpy()


def graph_places(alike: Tensor, dimensions: int) -> Tensor:
    """Unit vectors from the leading eigenvectors of the graph that links each print to those most `alike`."""
    count = len(alike)
    nearest = alike.topk(min(count, 1 + max(3, round(0.6 * count**0.5)))).indices
    links = torch.zeros(count, count).scatter_(1, nearest, 1.0)
    links = links + links.T
    scale = links.sum(1).rsqrt()
    _, modes = eigh((links * scale * scale[:, None]).numpy(), subset_by_index=(count - dimensions, count - 1))
    return nn.functional.normalize(torch.from_numpy(modes))


def _trusted(distances: np.ndarray) -> np.ndarray:
    """Which targets lie well inside a group, given their distance to each group's middle."""
    groups, doubt = distances.argmin(1), distances.min(1)
    limits = {group: np.quantile(doubt[groups == group], _TRUSTED, method="higher") for group in set(groups)}
    return np.asarray(doubt <= [limits[group] for group in groups])


def _gathered(places: Tensor, middles: Tensor) -> Tensor:
    """Each place, drawn most of the way to the groups that it is near. One between two groups stays there.

    Left spread out, a chain of in-between prints is cut at a different link by each clusterer.
    """
    return places.lerp((-2.5 * torch.cdist(places, middles).square()).softmax(1) @ middles, 0.75)


def _fit(fields: Tensor, targets: Tensor, progress: Progress) -> nn.Module:
    network, epochs = _network(targets.shape[1]), int(np.clip(len(fields) // 25, *_EPOCHS))

    def loss_of(batch: Tensor) -> Tensor:
        drawn = torch.randint(len(fields), batch.shape)
        # The distance, not its square: a misplaced print then pulls no harder than any other.
        return (network(_glance(fields[drawn])) - targets[drawn]).norm(dim=1).mean()

    losses = train_epochs(
        network, loss_of, _EPOCH, epochs=epochs, batch_size=64, learning_rate=1e-2, weight_decay=0.05
    )
    for done, _ in enumerate(losses, 1):
        progress("Training", done, epochs)
    return network


def _network(dimensions: int) -> nn.Module:
    layers: list[nn.Module] = []
    channels = 2
    for filters, stride in ((16, 1), (32, 2), (32, 1), (48, 2), (48, 1)):
        layers += [
            nn.Conv2d(channels, filters, 3, stride, 1, bias=False),
            nn.BatchNorm2d(filters),
            nn.ReLU(True),
        ]
        channels = filters
    network = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, dimensions))
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def _look(fields: Tensor) -> Tensor:
    centres = (torch.tensor([0, _DROP]) + (fields.shape[-1] - 1) / 2).expand(len(fields), 2)
    return sample_view(fields, _VIEW, centres, as_turns(torch.zeros(len(fields))))


def _glance(fields: Tensor) -> Tensor:
    """The view of `_look`, as another finger with the same pattern might give it."""
    count = len(fields)
    zoom = uniform(count, *_ZOOM).exp()
    offsets = (torch.tensor([0, _DROP]) + uniform(2 * count, -3, 3).view(count, 2)) * zoom[:, None]
    view = distort(_VIEW, count, scale=0.08, warp=0.7) * zoom[:, None, None, None]
    turns = as_turns(uniform(count, -0.3, 0.3))
    return wear(sample_view(fields, view, offsets + (fields.shape[-1] - 1) / 2, turns), 0.7)
