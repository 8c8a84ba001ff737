"""What the default recipe keeps of each print, and the synthetic images that it adds."""

from collections.abc import Sequence
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from triradius.decision.calibration import Truth
from triradius.model.features.field import working_image
from triradius.patterns import PATTERNS, WHORL
from triradius.reading.prints import Print
from triradius.ridges.flow import ridge_flow
from triradius.ridges.orientation import ridge_field
from triradius.ridges.reference import reference_point
from triradius.ridges.resampling import WORKING_PPI
from triradius.ridges.scale import Scale, find_scale
from triradius.synthesis import synthesize
from triradius.training.default.degrading import degrade
from triradius.training.default.nonprints import non_print

#: The side of the square of cells that is kept around a pattern.
CANVAS = 72
#: Each print is kept as it is, and degraded in this many ways.
_DEGRADED = 3
_SECOND_LABEL_SHARE = 0.4
#: The class and subtype of synthetic prints. Central pockets are rare among real ones, and look like loops.
SYNTHETIC_KINDS = [*((name, None) for name in PATTERNS), (WHORL, "central_pocket")]


class Study(NamedTuple):
    """What training keeps of an upright print. Places are (x, y) in cells."""

    #: (copies, 2, CANVAS, CANVAS), as int8. The first is of the print itself, as inference computes it.
    fields: np.ndarray
    #: The pattern's centre on the canvas, and the canvas's corner on the whole field.
    centre: np.ndarray
    corner: np.ndarray
    #: The whole print at the working resolution.
    working: np.ndarray
    scale: Scale


def study(image: Print, scale: Scale, rng: np.random.Generator) -> Study:
    working = working_image(image, scale.ridge_ppi)
    clean = ridge_field(working, WORKING_PPI)
    fields = [clean, *(ridge_field(degrade(working, rng), WORKING_PPI) for _ in range(_DEGRADED))]
    reference = reference_point(ridge_flow(working, WORKING_PPI), angle=0.0)
    centre = clean.to_cells(np.array([reference.x, reference.y]))
    canvas, corner = _cut(np.array([field.vectors for field in fields]), centre)
    return Study(canvas, (centre - corner).astype(np.float32), corner, working, scale)


def synthetic_studies(count: int, rng: np.random.Generator) -> list[Study]:
    """Synthetic prints of each of `SYNTHETIC_KINDS` in turn."""
    kinds = islice(cycle(SYNTHETIC_KINDS), count)
    images = (synthesize(pattern, rng, subtype=subtype).pixels for pattern, subtype in kinds)
    return [study(Print(pixels), find_scale(pixels), rng) for pixels in images]


def non_print_fields(count: int, rng: np.random.Generator) -> Tensor:
    """(count, 2, CANVAS, CANVAS): the fields, as int8, of images that are not prints."""
    fields = []
    for _ in range(count):
        pixels = non_print(rng)
        vectors = ridge_field(pixels, find_scale(pixels).ridge_ppi).vectors
        fields.append(_cut(vectors[None], np.array(vectors.shape[:0:-1]) / 2)[0][0])
    return torch.from_numpy(np.array(fields))


def _cut(fields: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The canvas that holds most of the field near `centre`, and its corner."""
    extent = np.array(fields.shape[:1:-1])
    spare = extent - CANVAS
    corner = np.where(spare > 0, (centre - CANVAS / 2).clip(0, np.maximum(spare, 0)), spare // 2).astype(int)
    x, y = corner + CANVAS
    padded = np.pad((fields * 127).round().astype(np.int8), [(0, 0), (0, 0), (CANVAS,) * 2, (CANVAS,) * 2])
    return padded[..., y : y + CANVAS, x : x + CANVAS].copy(), corner


class Collection:
    """Studies with their labels, as tensors to draw batches from."""

    def __init__(
        self, labelled: Sequence[tuple[Study, Truth]], sources: Sequence[str], weights: Sequence[float]
    ) -> None:
        self.studies = [own for own, _ in labelled]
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

    def draw(self, count: int, attention: Tensor | None = None) -> Tensor:
        """The places of `count` prints, drawn by weight, and by the `attention` that their classes get."""
        weights = self._weights if attention is None else self._weights * (self.targets @ attention)
        return torch.multinomial(weights, count, replacement=True)

    def fields(self, places: Tensor, degraded: float = 0.0) -> Tensor:
        """(prints, 2, CANVAS, CANVAS), of which a share `degraded` comes from poorer copies."""
        copies = torch.randint(1, _DEGRADED + 1, places.shape) * (torch.rand(len(places)) < degraded)
        return (
            torch.stack([self._fields[i][j] for i, j in zip(places.tolist(), copies.tolist(), strict=True)])
            / 127
        )
