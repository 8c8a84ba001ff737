"""The hybrid CNN-SVM for sex, and its softmax baseline, as published."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import torch
from sklearn.svm import SVC
from torch import Tensor, nn
from torch.nn import functional

from triradius.model.features import FeatureSpec
from triradius.papers.sex.examples import Curves, Measured, SexData, check_sexes, stack
from triradius.papers.sex.fingertip import fingertip, fit_accepts
from triradius.papers.sex.grey import square
from triradius.patterns import SEXES
from triradius.reading.prints import Print
from triradius.training.descent import DEVICE, autocast, check_positive, on_device, outputs_of, train_epochs
from triradius.training.recipe import Example, Fitted, Progress, Recipe

_SIDE, _FILTERS, _DENSE = 96, 32, 128


class PaperNetwork(nn.Module):
    """Two convolutions with pooling, a dense layer, and a linear output."""

    def __init__(self) -> None:
        super().__init__()
        pooled = ((_SIDE - 2) // 2 - 2) // 2
        # Pooling before the ReLU gives the same values as after it, from a quarter of the work.
        self.body = nn.Sequential(
            *(nn.Conv2d(1, _FILTERS, 3), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(_FILTERS, _FILTERS, 3), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Flatten(), nn.Linear(_FILTERS * pooled**2, _DENSE), nn.ReLU()),
        )
        self.output = nn.Linear(_DENSE, len(SEXES))
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)

    def forward(self, images: Tensor) -> Tensor:
        return self.output(self.body(images))


@dataclass(frozen=True)
class CnnRecipe(Recipe[Measured]):
    """The paper's network with a softmax output."""

    name: ClassVar[str] = "cnn"
    classes: ClassVar[tuple[str, ...]] = SEXES

    epochs: int = 12
    batch_size: int = 32
    learning_rate: float = 1e-3

    def __post_init__(self) -> None:
        check_positive(self, "epochs", "batch_size", "learning_rate")

    @property
    def features(self) -> FeatureSpec:
        return FeatureSpec("grey", {"side": _SIDE})

    def prepare(self, image: Print, rng: np.random.Generator) -> Measured:
        found = fingertip(image)
        return Measured(found, square(found.pixels, _SIDE))

    def fit(
        self,
        examples: Sequence[Example[Measured]],
        seed: int,
        progress: Progress,
        held_out: Sequence[Example[Measured]] = (),
    ) -> Fitted:
        accepts = fit_accepts([example.prepared.fingertip.geometry for example in examples])
        data = stack(examples, accepts)
        check_sexes(data)
        curves = Curves(self._loss, data, stack(held_out, accepts))
        network = PaperNetwork()
        on_device(network)

        def loss_of(batch: Tensor) -> Tensor:
            logits = autocast(network, data.inputs[batch])
            return self._loss(logits, data.sexes[batch].to(DEVICE)) + self._penalty(network)

        epochs = train_epochs(
            network,
            loss_of,
            len(data.sexes),
            epochs=self.epochs,
            batch_size=self.batch_size,
            learning_rate=self.learning_rate,
        )
        for done, _ in enumerate(epochs, 1):
            curves.record(network)
            progress("Training the network", done, self.epochs)
        self._finish(network, data)
        features = FeatureSpec("grey", self.features.parameters | {"accepts": accepts})
        return Fitted(network, data.inputs[0].numpy(), history=dict(curves.history), features=features)

    def _loss(self, logits: Tensor, sexes: Tensor) -> Tensor:
        return functional.cross_entropy(logits, sexes)

    def _penalty(self, network: PaperNetwork) -> Tensor | float:
        return 0.0

    def _finish(self, network: PaperNetwork, data: SexData) -> None:
        """The last step of training, if there is one."""


@dataclass(frozen=True)
class CnnSvmRecipe(CnnRecipe):
    """The paper's network with a linear SVM as its output."""

    name: ClassVar[str] = "cnn-svm"

    #: Train the SVM with the network by the hinge loss, or fit it to the softmax network's dense layer.
    svm: Literal["joint", "afterwards"] = "joint"
    #: The weight of the SVM's squared weights against its mean hinge loss.
    l2: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive(self, "l2")

    def _loss(self, logits: Tensor, sexes: Tensor) -> Tensor:
        if self.svm == "afterwards":
            return super()._loss(logits, sexes)
        return functional.relu(1 - (2 * sexes - 1) * (logits[:, 1] - logits[:, 0])).mean()

    def _penalty(self, network: PaperNetwork) -> Tensor | float:
        return self.l2 * network.output.weight.diff(dim=0).square().sum() if self.svm == "joint" else 0.0

    def _finish(self, network: PaperNetwork, data: SexData) -> None:
        if self.svm == "joint":
            return
        dense = outputs_of(network.body, data.inputs).numpy()
        # Without class weights, the best margin can be to give everyone the commoner sex.
        svm = SVC(kernel="linear", C=1 / (2 * self.l2 * len(dense)), class_weight="balanced")
        svm.fit(dense, data.sexes.numpy())
        halves = np.array([-0.5, 0.5])
        weights = {"weight": np.outer(halves, svm.coef_), "bias": halves * svm.intercept_}
        network.output.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
