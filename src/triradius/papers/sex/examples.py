"""What the three sex recipes share: the prints that they keep, and their learning curves."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from triradius.errors import DataError
from triradius.papers.sex.fingertip import Accepts, Fingertip, is_accepted
from triradius.patterns import SEXES
from triradius.training.descent import outputs_of
from triradius.training.recipe import Example

#: Learning curves are measured on at most this many prints of each kind.
_CURVE_PRINTS = 384


class Measured(NamedTuple):
    """A print, and its features."""

    fingertip: Fingertip
    array: np.ndarray


@dataclass(frozen=True, slots=True)
class SexData:
    """Features, the index of each print's sex, and its finger position (0 where unknown)."""

    inputs: Tensor
    sexes: Tensor
    fingers: Tensor


def stack(
    examples: Sequence[Example[Measured]],
    accepts: Accepts,
    features: Callable[[Measured], np.ndarray] = lambda measured: measured.array,
) -> SexData:
    """The examples that a model with `accepts` would not refuse."""
    kept = [example for example in examples if is_accepted(example.prepared.fingertip.geometry, accepts)]
    return SexData(
        torch.from_numpy(np.array([features(example.prepared) for example in kept])),
        torch.tensor([SEXES.index(example.truth[0]) for example in kept]),
        torch.tensor([example.sample.finger or 0 for example in kept]),
    )


def check_sexes(data: SexData) -> None:
    if len(data.sexes.unique()) < len(SEXES):
        raise DataError("The prints of one sex all differ from the rest in size or scale. Use one sensor.")


class Curves:
    """Loss and accuracy after each epoch, on training prints and on held-out people."""

    def __init__(
        self, loss: Callable[[Tensor, Tensor], Tensor], training: SexData, held_out: SexData
    ) -> None:
        self.history: dict[str, list[float]] = defaultdict(list)
        self._loss = loss
        self._parts = {"training": training, "held-out": held_out}

    def record(self, network: Callable[[Tensor], Tensor]) -> None:
        for name, data in self._parts.items():
            if count := len(data.sexes):
                chosen = torch.linspace(0, count - 1, min(count, _CURVE_PRINTS)).round().long()
                logits, sexes = outputs_of(network, data.inputs[chosen]), data.sexes[chosen]
                self.history[f"{name} loss"].append(self._loss(logits, sexes).item())
                self.history[f"{name} accuracy"].append((logits.argmax(1) == sexes).float().mean().item())
