"""The ways to turn prints into codes. None of them sees a label or a classifier's answer."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from triradius.clustering.alignment import aligned_field, binary_pattern
from triradius.clustering.likeness import closest_match
from triradius.clustering.rejection import between_clusters, check_better_than_noise, strays
from triradius.clustering.spectral import learn_places
from triradius.clustering.vote import Vote, draw
from triradius.errors import UsageError
from triradius.evaluation.trials import Progress
from triradius.files import check_writable
from triradius.papers.ccae.codes import encode, pattern_codes
from triradius.papers.ccae.crops import SIDE, directions
from triradius.papers.ccae.gated import GatedAutoencoder
from triradius.papers.ccae.networks import CONSTRAINTS, published
from triradius.papers.ccae.training import Training
from triradius.pipeline import Analysis
from triradius.training.fitting import repeatable

#: The most prints that a method links to their neighbours, which takes the square of their number.
GRAPH_SAMPLE = 1200


class Method(Protocol):
    """Gives each print a code, so that prints of one pattern get codes that lie together."""

    @property
    def name(self) -> str: ...

    @property
    def prepare(self) -> Callable[[Analysis], np.ndarray]:
        """Runs in a worker, and gives a small array of one shape for every usable print."""

    def embed(self, prepared: np.ndarray, clusters: int, seed: int, progress: Progress) -> np.ndarray:
        """A row of floats for each prepared print."""

    def rejections(self, prepared: np.ndarray, vote: Vote, seed: int) -> dict[str, np.ndarray]:
        """Which prints to reject besides those that the vote does, by reason.

        Raises `DataError` if the clusters as a whole are worthless.
        """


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
    """The CCAE paper's methods: the code of an autoencoder of the binarised pattern area."""

    name: str
    #: With a size, the paper's own network is trained on images of that side; without, the gated one.
    size: int | None = None
    #: None is the network's usual number.
    epochs: int | None = None
    checkpoint: Path | None = None

    prepare = staticmethod(binary_pattern)

    def __post_init__(self) -> None:
        if self.size is not None and (self.size % 8 or not 32 <= self.size <= SIDE):
            raise UsageError(f"The size must be a multiple of 8 from 32 to {SIDE}; got {self.size}.")
        if self.epochs is not None and self.epochs < 1:
            raise UsageError(f"The number of epochs must be 1 or more; got {self.epochs}.")
        if self.checkpoint:
            check_writable(self.checkpoint)

    def embed(self, prepared: np.ndarray, clusters: int, seed: int, progress: Progress) -> np.ndarray:
        constraint = CONSTRAINTS[self.name]
        with repeatable(seed):
            network = published(self.size, constraint) if self.size else GatedAutoencoder(constraint)
            training = Training(network, prepared, seed, self.checkpoint, self.name)
            training.run_until_learned(self.epochs or network.epochs, progress)
            if self.size:
                return encode(network, prepared).reshape(len(prepared), -1)
            return pattern_codes(network, prepared, draw(len(prepared), GRAPH_SAMPLE, seed))

    def rejections(self, prepared: np.ndarray, vote: Vote, seed: int) -> dict[str, np.ndarray]:
        sample = draw(len(prepared), GRAPH_SAMPLE, seed)
        check_better_than_noise(directions(prepared[sample]), vote.ballots["k-means"][sample])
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
