"""Wang, Han, Wu and Guo's stacked sparse autoencoder, with their fuzzy rule."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar, cast, get_args

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from triradius.decision.fuzzy import FuzzyRule
from triradius.decision.refusals import Refusal
from triradius.errors import UsageError
from triradius.model.features import FeatureSpec
from triradius.papers.sparse_autoencoder.features import GRID, find_blocks
from triradius.papers.sparse_autoencoder.network import Encoding, SparseAutoencoder, StackedAutoencoder
from triradius.patterns import ARCH, SCHEMES, WHORL, mirror
from triradius.reading.prints import Print
from triradius.training.augmentation import (
    as_turns,
    carry_directions,
    chance,
    distort,
    mirror_fields,
    pinch,
    sample_view,
    square_view,
    uniform,
    wear,
)
from triradius.training.default.nonprints import non_print
from triradius.training.descent import DEVICE, autocast, check_positive, outputs_of, train_epochs
from triradius.training.recipe import Example, Fitted, Progress, Recipe

_CLASSES = SCHEMES[4]
_MIRRORED = [_CLASSES.index(mirror(name)) for name in _CLASSES]
#: A prepared print is a wider grid at twice the density, from which augmentation cuts its views.
_WIDE = 2 * GRID - 1 + 12
_PLAIN = slice(6, -6, 2)
#: The log of the most that a pattern of each class is shrunk: small loops and whorls are rare, and hard.
_SHRINKING = [{ARCH: 0.0, WHORL: 0.6}.get(name, 0.3) for name in _CLASSES]
_SOFTMAX_DECAY = 1e-5
#: Fine-tuning makes this many times the passes of one layer.
_FINE_TUNING = 5
_NON_PRINTS = 300


@dataclass(frozen=True)
class SparseAutoencoderRecipe(Recipe[np.ndarray]):
    """Block orientations, coded layer by layer without labels, then softmax regression."""

    name: ClassVar[str] = "sparse-autoencoder"
    classes: ClassVar[tuple[str, ...]] = _CLASSES
    takes_unlabelled: ClassVar[bool] = True

    layers: tuple[int, ...] = (400, 100, 50)
    encoding: Encoding = "sin+cos"
    #: A block's side, in pixels at 500 ppi.
    block: int = 11
    #: Lay the grid on the pattern, upright, rather than on the middle of the image.
    centred: bool = True
    #: Keep the bends of tiny loops, and size the blocks by each print's ridge spacing.
    sharp: bool = True
    augment: bool = True
    #: The share of a print's target that goes to its second label.
    second_share: float = 0.05
    #: Passes over the prints to train each layer. Fine-tuning makes five times as many.
    epochs: int = 8
    fine_tune: bool = True
    weight_decay: float = 3e-6
    #: The mean activation that each unit is drawn towards, and how strongly.
    sparsity: float = 0.1
    sparsity_weight: float = 3e-3
    #: The fuzzy rule's thresholds for a second and a third class.
    second: float = 0.98
    third: float = 0.85

    def __post_init__(self) -> None:
        check_positive(self, "block", "epochs")
        if not self.layers or not all(0 < units <= 10_000 for units in self.layers):
            raise UsageError("The setting layers takes sizes from 1 to 10000, such as 400-100-50.")
        if self.encoding not in get_args(Encoding):
            raise UsageError(f"The setting encoding takes one of {', '.join(get_args(Encoding))}.")
        if not 0 < self.sparsity < 1:
            raise UsageError("The setting sparsity must be between 0 and 1, such as 0.1.")
        if self.second_share > 0.5:
            raise UsageError("The setting second_share must be from 0 to 0.5.")
        FuzzyRule(self.second, self.third)

    @property
    def features(self) -> FeatureSpec:
        return FeatureSpec("blocks", {"block": self.block, "centred": self.centred, "sharp": self.sharp})

    @property
    def fuzzy(self) -> FuzzyRule:
        return FuzzyRule(self.second, self.third)

    def prepare(self, image: Print, rng: np.random.Generator) -> np.ndarray:
        return find_blocks(image, self.block, self.centred, self.sharp).sample(_WIDE, 0.5)

    def fit(
        self,
        examples: Sequence[Example[np.ndarray]],
        seed: int,
        progress: Progress,
        held_out: Sequence[Example[np.ndarray]] = (),
    ) -> Fitted:
        # Labelled prints come first, so that they are a slice of all the fields.
        labelled = [example for example in examples if example.truth]
        fields = _fields([*labelled, *(example for example in examples if not example.truth)])
        network = StackedAutoencoder(GRID**2, self.encoding, self.layers, len(_CLASSES)).to(DEVICE)
        history: dict[str, list[float]] = defaultdict(list)

        for depth in range(len(self.layers)):
            for done, loss in enumerate(self._pretrain(network, depth, fields), 1):
                history[f"layer {depth + 1} loss"].append(loss)
                progress(f"Pretraining layer {depth + 1}", done, self.epochs)

        fields, targets = fields[: len(labelled)], _targets(labelled, self.second_share)
        progress("Fitting the softmax", 0, 1)
        network.fit_softmax(
            outputs_of(network.code, plain(fields)).to(DEVICE), targets.to(DEVICE), _SOFTMAX_DECAY
        )

        watched = (plain(_fields(held_out)), _targets(held_out, self.second_share)) if held_out else None
        for done, loss in enumerate(self._fine_tune(network, fields, targets) if self.fine_tune else (), 1):
            history["training loss"].append(loss)
            if watched:
                logits = outputs_of(network, watched[0])
                history["held-out loss"].append(functional.cross_entropy(logits, watched[1]).item())
            progress("Fine-tuning", done, _FINE_TUNING * self.epochs)
        if self.augment:
            network.mirror_classes = _MIRRORED
        return Fitted(network, plain(fields)[0].numpy(), history=dict(history))

    def _pretrain(self, network: StackedAutoencoder, depth: int, fields: Tensor) -> Iterator[float]:
        layer = cast(SparseAutoencoder, network.layers[depth])
        loss = partial(
            layer.loss,
            weight_decay=self.weight_decay,
            sparsity=self.sparsity,
            sparsity_weight=self.sparsity_weight,
        )

        def loss_of(batch: Tensor) -> Tensor:
            with torch.no_grad():
                inputs = autocast(partial(network.code, depth=depth), self._views(fields, batch)[0])
            return autocast(loss, inputs)

        return train_epochs(
            layer,
            loss_of,
            len(fields),
            epochs=self.epochs,
            batch_size=_batch_size(fields),
            learning_rate=2e-2 if depth else 3e-3,
        )

    def _fine_tune(self, network: StackedAutoencoder, fields: Tensor, targets: Tensor) -> Iterator[float]:
        if self.augment:
            # Rings and other ridged images get past screening, so teach the network to doubt them.
            drawn = (
                _non_print(self.block, self.centred, self.sharp, seed)
                for seed in range(min(len(fields) // 10, _NON_PRINTS))
            )
            fields = torch.cat([fields, *(field for field in drawn if field is not None)])
            targets = functional.pad(targets, (0, 0, 0, len(fields) - len(targets)), value=1 / len(_CLASSES))

        # A loop that may be a tented arch would cease to be a loop if it shrank.
        shrinking = targets @ torch.tensor(_SHRINKING) * (targets[:, _CLASSES.index(ARCH)] == 0)

        def loss_of(batch: Tensor) -> Tensor:
            views, mirrored = self._views(fields, batch, shrinking[batch])
            wanted = torch.where(mirrored[:, None], targets[batch][:, _MIRRORED], targets[batch])
            return functional.cross_entropy(autocast(network, views), wanted.to(DEVICE))

        return train_epochs(
            network,
            loss_of,
            len(fields),
            epochs=_FINE_TUNING * self.epochs,
            batch_size=_batch_size(fields),
            learning_rate=8e-3,
            weight_decay=0.05,
        )

    def _views(self, fields: Tensor, batch: Tensor, shrinking: Tensor | float = 0.0) -> tuple[Tensor, Tensor]:
        """The grids to train on, and which of them are mirrored."""
        count = len(batch)
        if not self.augment:
            return plain(fields)[batch], torch.zeros(count, dtype=torch.bool)
        grid = square_view(2 * torch.arange(GRID) - GRID + 1.0)
        cores = torch.tensor([0, -3.5]) + torch.randn(count, 2)
        strength = shrinking * torch.rand(count) * chance(count, 0.5)
        view = pinch(distort(grid, count, scale=0.08, warp=0.9), cores, uniform(count, 6, 12), strength)
        centres = (_WIDE - 1) / 2 + 1.2 * torch.randn(count, 2)
        views = sample_view(fields[batch], view, centres, as_turns(torch.randn(count) * 0.12))
        mirrored = chance(count, 0.5)
        return mirror_fields(wear(carry_directions(views, grid, view), 0.7), mirrored), mirrored


def plain(fields: Tensor) -> Tensor:
    """Prepared prints as the model's features give them."""
    return fields[..., _PLAIN, _PLAIN]


@cache
def _non_print(block: int, centred: bool, sharp: bool, seed: int) -> Tensor | None:
    """A batch of one prepared image that is no fingerprint; None if screening refuses it anyway."""
    try:
        blocks = find_blocks(Print(non_print(np.random.default_rng(seed))), block, centred, sharp)
    except Refusal:
        return None
    return torch.from_numpy(blocks.sample(_WIDE, 0.5))[None]


def _batch_size(fields: Tensor) -> int:
    """Smaller for few prints, which would otherwise get too few steps to learn from."""
    return min(max(len(fields) // 12, 8), 128)


def _fields(examples: Sequence[Example[np.ndarray]]) -> Tensor:
    return torch.from_numpy(np.stack([example.prepared for example in examples]))


def _targets(examples: Sequence[Example[np.ndarray]], second_share: float) -> Tensor:
    first, last = (
        functional.one_hot(
            torch.tensor([_CLASSES.index(example.truth[i]) for example in examples]), len(_CLASSES)
        )
        for i in (0, -1)
    )
    return (1 - second_share) * first + second_share * last
