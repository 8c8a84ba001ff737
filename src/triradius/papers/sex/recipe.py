"""The best sex model: a perceptron on measures of the skin, averaged with a small CNN on the ridges.

A man's little finger looks like a woman's index finger. So both networks learn sex and kind of finger
together, and the kinds are then summed out: the model is never told which finger it sees.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from triradius.errors import UsageError
from triradius.model.features import FeatureSpec
from triradius.papers.sex.examples import Curves, Measured, SexData, check_sexes, stack
from triradius.papers.sex.fingertip import fingertip, fit_accepts
from triradius.papers.sex.texture import WINDOW, describe, reduction_for
from triradius.patterns import SEXES
from triradius.reading.prints import Print
from triradius.training.augmentation import chance, uniform
from triradius.training.descent import DEVICE, autocast, check_positive, on_device, train_epochs
from triradius.training.recipe import Example, Fitted, Progress, Recipe

#: Thumb to little finger, of either hand.
_KINDS = 5
_SHIFT = 4


def _convolution(inputs: int, outputs: int, stride: int) -> list[nn.Module]:
    return [
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    ]


class SexNetwork(nn.Module):
    """`skin` and `ridges` each give a logit for every kind of finger of each sex."""

    mean: Tensor
    spread: Tensor

    def __init__(self, measures: Tensor, cnn_share: float) -> None:
        super().__init__()
        self.cnn_share = cnn_share
        self.register_buffer("mean", measures.mean(0))
        self.register_buffer("spread", measures.std(0) + 1e-4)
        joint = _KINDS * len(SEXES)
        self.skin = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(measures.shape[1], 256),
            nn.GELU(),
            nn.Dropout(0.3),
            nn.Linear(256, joint),
        )
        self.ridges = nn.Sequential(
            nn.PixelUnshuffle(2),
            *_convolution(4, 32, 1),
            nn.AvgPool2d(2),
            *_convolution(32, 32, 2),
            *_convolution(32, 64, 2),
            *_convolution(64, 64, 1),
            *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.2), nn.Linear(64, joint)),
        )

    def from_skin(self, features: Tensor) -> Tensor:
        return self.skin(((features[:, : -(WINDOW**2)] - self.mean) / self.spread).clamp(-4, 4))

    def forward(self, features: Tensor) -> Tensor:
        logits = (1 - self.cnn_share) * _by_sex(self.from_skin(features))
        if self.cnn_share:
            windows = _windows(features)
            for view in (windows, windows.flip(3)):
                logits = logits + self.cnn_share / 2 * _by_sex(self.ridges(view))
        return logits


@dataclass(frozen=True)
class SexRecipe(Recipe[Measured]):
    """Sex from size, ridge spacing and skin texture."""

    name: ClassVar[str] = "sex"
    classes: ClassVar[tuple[str, ...]] = SEXES

    epochs: int = 40
    #: The CNN's share of the answer. At 0 it is not trained, and a fit takes seconds.
    cnn_share: float = 0.6
    #: Weigh the prints so that both sexes count equally.
    class_weights: bool = False

    def __post_init__(self) -> None:
        check_positive(self, "epochs")
        if not 0 <= self.cnn_share <= 1:
            raise UsageError("The setting cnn_share must be from 0 to 1.")

    @property
    def features(self) -> FeatureSpec:
        return FeatureSpec("texture")

    def prepare(self, image: Print, rng: np.random.Generator) -> Measured:
        found = fingertip(image)
        return Measured(found, describe(found.pixels, reduction_for(found.geometry["spacing"])))

    def fit(
        self,
        examples: Sequence[Example[Measured]],
        seed: int,
        progress: Progress,
        held_out: Sequence[Example[Measured]] = (),
    ) -> Fitted:
        geometries = [example.prepared.fingertip.geometry for example in examples]
        accepts = fit_accepts(geometries)
        reduction = reduction_for(float(np.median([own["spacing"] for own in geometries])))

        def reduced_alike(measured: Measured) -> np.ndarray:
            """`prepare` went by each print's own spacing, but the model needs one reduction for all."""
            if reduction_for(measured.fingertip.geometry["spacing"]) == reduction:
                return measured.array
            return describe(measured.fingertip.pixels, reduction)

        data = stack(examples, accepts, reduced_alike)
        check_sexes(data)
        curves = Curves(functional.cross_entropy, data, stack(held_out, accepts, reduced_alike))
        network = SexNetwork(data.inputs[:, : -(WINDOW**2)], self.cnn_share)
        on_device(network)

        def from_ridges(features: Tensor) -> Tensor:
            return autocast(network.ridges, _augment(_windows(features)))

        # The two learn apart, since their errors then differ, but in step, for one learning curve.
        learners = [self._learn(network.skin, network.from_skin, data, batch_size=256, weight_decay=0.3)]
        if self.cnn_share:
            learners.append(self._learn(network.ridges, from_ridges, data, batch_size=64, weight_decay=0.1))
        for done, _ in enumerate(zip(*learners, strict=True), 1):
            curves.record(network.eval())
            progress("Training the networks", done, self.epochs)
        features = FeatureSpec("texture", {"reduction": reduction, "accepts": accepts})
        return Fitted(network, data.inputs[0].numpy(), history=dict(curves.history), features=features)

    def _learn(
        self,
        part: nn.Module,
        run: Callable[[Tensor], Tensor],
        data: SexData,
        batch_size: int,
        weight_decay: float,
    ) -> Iterator[float]:
        wrong = ~_possible(data).to(DEVICE)
        shares = data.sexes.bincount() / len(data.sexes)
        weights = (0.5 / shares[data.sexes] if self.class_weights else torch.ones(len(wrong))).to(DEVICE)

        def loss_of(batch: Tensor) -> Tensor:
            joint = run(data.inputs[batch].to(DEVICE)).log_softmax(1)
            return -(joint.masked_fill(wrong[batch], -torch.inf).logsumexp(1) * weights[batch]).mean()

        return train_epochs(
            part,
            loss_of,
            len(wrong),
            epochs=self.epochs,
            batch_size=batch_size,
            learning_rate=6e-3,
            weight_decay=weight_decay,
        )


def _possible(data: SexData) -> Tensor:
    """(prints, kinds × sexes): what each print may be. An unknown finger may be of any kind."""
    fingers = data.fingers[:, None]
    kinds = ((fingers - 1) % _KINDS == torch.arange(_KINDS)) | (fingers < 1) | (fingers > 10)
    return (kinds[:, :, None] & functional.one_hot(data.sexes).bool()[:, None]).flatten(1)


def _by_sex(joint: Tensor) -> Tensor:
    return joint.reshape(-1, _KINDS, len(SEXES)).logsumexp(1)


def _windows(features: Tensor) -> Tensor:
    return features[:, -(WINDOW**2) :].reshape(-1, 1, WINDOW, WINDOW)


def _augment(windows: Tensor) -> Tensor:
    """Shift, mirror and re-ink. Scaling would change the sex, and turning would blur ridges this fine."""
    top, left = torch.randint(2 * _SHIFT + 1, (2,)).tolist()
    windows = functional.pad(windows, [_SHIFT] * 4)[..., top : top + WINDOW, left : left + WINDOW]
    mirrored, gain = (
        own.to(DEVICE)[:, None, None, None]
        for own in (chance(len(windows), 0.5), uniform(len(windows), 0.9, 1.1))
    )
    return torch.where(mirrored, windows.flip(3), windows) * gain
