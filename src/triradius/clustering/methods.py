"""The ways to turn prints into codes. None of them sees a label or a trained classifier."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from triradius.clustering.alignment import aligned_field
from triradius.clustering.crops import SIDE, prepare_crop
from triradius.clustering.likeness import closest_match
from triradius.clustering.rejection import between_clusters, strays
from triradius.clustering.spectral import learn_places
from triradius.clustering.vote import Vote, draw
from triradius.errors import UsageError
from triradius.evaluation.trials import Progress
from triradius.files import check_writable
from triradius.papers.ccae.networks import CONSTRAINTS, ccae
from triradius.papers.ccae.training import learn_codes
from triradius.reading.prints import Print
from triradius.training.fitting import repeatable

#: The most prints that the default method links in its graph, which takes the square of their number.
GRAPH_SAMPLE = 1200


class Method(Protocol):
    """Gives each print a code, so that prints of one pattern get codes that lie together."""

    @property
    def name(self) -> str: ...

    @property
    def prepare(self) -> Callable[[Print], np.ndarray]:
        """Runs in a worker, and gives a small array of one shape for every print, or raises `Refusal`."""

    def embed(self, prepared: np.ndarray, clusters: int, seed: int, progress: Progress) -> np.ndarray:
        """A row of floats for each prepared print."""

    def rejections(self, prepared: np.ndarray, vote: Vote, seed: int) -> dict[str, np.ndarray]:
        """Which prints to reject besides those that the vote does, by reason."""


class DefaultMethod:
    """A learned spectral embedding of the aligned orientation field."""

    name = "default"
    prepare = staticmethod(aligned_field)

    def embed(self, prepared: np.ndarray, clusters: int, seed: int, progress: Progress) -> np.ndarray:
        with repeatable(seed):
            return learn_places(prepared, draw(len(prepared), GRAPH_SAMPLE, seed), clusters, seed, progress)

    def rejections(self, prepared: np.ndarray, vote: Vote, seed: int) -> dict[str, np.ndarray]:
        unlike = strays(closest_match(prepared, draw(len(prepared), GRAPH_SAMPLE, seed)))
        return {"unlike_others": unlike, "between_clusters": between_clusters(vote, unlike)}


@dataclass(frozen=True, slots=True)
class AutoencoderMethod:
    """The paper's methods: the code of an autoencoder of the binarised core area."""

    name: str
    #: The side of the network's input. The paper has 256 and 1,000 epochs, which need a GPU.
    size: int = 64
    epochs: int = 50
    checkpoint: Path | None = None

    prepare = staticmethod(prepare_crop)

    def __post_init__(self) -> None:
        if self.size % 8 or not 32 <= self.size <= SIDE:
            raise UsageError(f"The size must be a multiple of 8 from 32 to {SIDE}; got {self.size}.")
        if self.epochs < 1:
            raise UsageError(f"The number of epochs must be 1 or more; got {self.epochs}.")
        if self.checkpoint:
            check_writable(self.checkpoint)

    def embed(self, prepared: np.ndarray, clusters: int, seed: int, progress: Progress) -> np.ndarray:
        return learn_codes(
            partial(ccae, constraint=CONSTRAINTS[self.name]),
            prepared,
            name=self.name,
            size=self.size,
            epochs=self.epochs,
            seed=seed,
            progress=progress,
            checkpoint=self.checkpoint,
        )

    def rejections(self, prepared: np.ndarray, vote: Vote, seed: int) -> dict[str, np.ndarray]:
        return {}


def choose_method(
    name: str, size: int | None = None, epochs: int | None = None, checkpoint: Path | None = None
) -> Method:
    """The method of this name. The other arguments are for the autoencoders, and None is their default."""
    spelt = name.strip().lower().replace("_", "-")
    settings = {"size": size, "epochs": epochs, "checkpoint": checkpoint}
    given: dict[str, Any] = {key: value for key, value in settings.items() if value is not None}
    if spelt in CONSTRAINTS:
        return AutoencoderMethod(spelt, **given)
    if spelt != DefaultMethod.name:
        raise UsageError(f"There is no method {name!r}. Choose from default, {', '.join(CONSTRAINTS)}.")
    if given:
        raise UsageError(
            f"--{next(iter(given))} is for the methods {', '.join(CONSTRAINTS)}; give one as --method."
        )
    return DefaultMethod()
