"""What the default recipe keeps of each print, and the synthetic images that it adds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from triradius.decision.calibration import Truth
from triradius.patterns import PATTERNS
from triradius.ridges.flow import ridge_flow
from triradius.ridges.orientation import ridge_field
from triradius.ridges.reference import reference_point
from triradius.ridges.resampling import WORKING_PPI, resample
from triradius.ridges.scale import find_scale
from triradius.synthesis import synthesize
from triradius.training.default.degrading import degrade
from triradius.training.default.nonprints import non_print

#: The side of the square of cells that is kept around a pattern.
CANVAS = 72
#: Each print is kept as it is, and degraded in this many ways.
_DEGRADED = 3
_SECOND_LABEL_SHARE = 0.4


@dataclass(frozen=True, slots=True, eq=False)
class Study:
    """The fields (copies, 2, CANVAS, CANVAS) of an upright print, as int8, and its pattern's centre there."""

    fields: np.ndarray
    centre: np.ndarray


def study(pixels: np.ndarray, ppi: float, rng: np.random.Generator) -> Study:
    """The clean field comes first, exactly as inference computes it."""
    working = resample(pixels, ppi, WORKING_PPI)
    clean = ridge_field(working, WORKING_PPI)
    fields = [clean, *(ridge_field(degrade(working, rng), WORKING_PPI) for _ in range(_DEGRADED))]
    reference = reference_point(ridge_flow(working, WORKING_PPI), angle=0.0)
    return _cut(
        np.array([field.vectors for field in fields]), clean.to_cells(np.array([reference.x, reference.y]))
    )


def synthetic_studies(count: int, rng: np.random.Generator) -> list[tuple[Study, Truth]]:
    """Synthetic prints of each class in turn."""
    patterns = [PATTERNS[i % len(PATTERNS)] for i in range(count)]
    images = ((synthesize(name, rng).pixels, name) for name in patterns)
    return [(study(pixels, find_scale(pixels).ridge_ppi, rng), (name,)) for pixels, name in images]


def non_print_fields(count: int, rng: np.random.Generator) -> Tensor:
    """(count, 2, CANVAS, CANVAS): the fields of images that are not prints."""
    fields = []
    for _ in range(count):
        pixels = non_print(rng)
        vectors = ridge_field(pixels, find_scale(pixels).ridge_ppi).vectors
        fields.append(_cut(vectors[None], np.array(vectors.shape[:0:-1]) / 2).fields[0])
    return torch.from_numpy(np.array(fields)) / 127


def _cut(fields: np.ndarray, centre: np.ndarray) -> Study:
    """The canvas that holds most of the field near `centre`."""
    extent = np.array(fields.shape[:1:-1])
    spare = extent - CANVAS
    corner = np.where(spare > 0, (centre - CANVAS / 2).clip(0, np.maximum(spare, 0)), spare // 2).astype(int)
    x, y = corner + CANVAS
    padded = np.pad((fields * 127).round().astype(np.int8), [(0, 0), (0, 0), (CANVAS,) * 2, (CANVAS,) * 2])
    return Study(padded[..., y : y + CANVAS, x : x + CANVAS].copy(), (centre - corner).astype(np.float32))


class Collection:
    """Studies with their labels, as tensors to draw batches from."""

    def __init__(
        self, labelled: Sequence[tuple[Study, Truth]], sources: Sequence[str], weights: Sequence[float]
    ) -> None:
        self._fields = [torch.from_numpy(own.fields) for own, _ in labelled]
        self._weights = torch.tensor(weights)
        self.centres = torch.from_numpy(np.array([own.centre for own, _ in labelled]))
        labels = torch.tensor(
            [[PATTERNS.index(truth[0]), PATTERNS.index(truth[-1])] for _, truth in labelled]
        )
        first, second = torch.eye(len(PATTERNS))[labels].unbind(1)
        #: (prints, classes): the probabilities to learn.
        self.targets = first.lerp(second, _SECOND_LABEL_SHARE)
        self.source = torch.from_numpy(np.unique(sources, return_inverse=True)[1])

    def __len__(self) -> int:
        return len(self._fields)

    def draw(self, count: int) -> Tensor:
        """The places of `count` prints, drawn by weight."""
        return torch.multinomial(self._weights, count, replacement=True)

    def fields(self, places: Tensor, degraded: float = 0.0) -> Tensor:
        """(prints, 2, CANVAS, CANVAS), of which a share `degraded` comes from poorer copies."""
        copies = torch.randint(1, _DEGRADED + 1, places.shape) * (torch.rand(len(places)) < degraded)
        return (
            torch.stack([self._fields[i][j] for i, j in zip(places.tolist(), copies.tolist(), strict=True)])
            / 127
        )
