"""Training an autoencoder on binarised crops, until its code holds the ridges' direction."""

import hashlib
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LinearRegression

from triradius.errors import DataError
from triradius.papers.ccae.checkpoints import Checkpoint
from triradius.papers.ccae.codes import encode, evened, images_of
from triradius.papers.ccae.crops import directions
from triradius.papers.ccae.networks import Autoencoder
from triradius.training.descent import DEVICE
from triradius.training.recipe import Progress

#: Training that is still on the plateau goes on, up to this many times its epochs.
PATIENCE = 4
#: The most crops on which the code is checked.
_CHECKED = 128


class Training:
    """One network's training on `bits`, the crops of `binarise`. The caller seeds its first weights.

    Training that resumes from `checkpoint` ends just as if it had never stopped.
    """

    def __init__(
        self,
        network: Autoencoder,
        bits: np.ndarray,
        seed: int,
        checkpoint: Path | None = None,
        name: str = "",
    ) -> None:
        self._network, self._bits, self._seed = network.to(DEVICE), bits, seed
        network.wake(images_of(bits[network.batches(len(bits))[0].numpy()], network.size))
        self._optimiser = torch.optim.Adam(network.parameters(), network.learning_rate, fused=True)
        run = f"{name} {type(network).__name__} {network.size} {seed} {hashlib.sha256(bits.data).hexdigest()}"
        self._saved = checkpoint and Checkpoint(checkpoint, run, network, self._optimiser)
        #: The epochs behind it.
        self.done = self._saved.restore() if self._saved else 0

    def run(self, epochs: int, progress: Progress) -> None:
        """Train until `epochs` are done."""
        while self.done < epochs:
            progress("Training", self.done, epochs)
            torch.manual_seed(int(np.random.default_rng([self._seed, self.done]).integers(2**63)))
            for batch in self._network.batches(len(self._bits)):
                self._optimiser.zero_grad()
                self._network.loss(images_of(self._bits[batch.numpy()], self._network.size)).backward()
                self._optimiser.step()
            self.done += 1
            if self._saved:
                self._saved.save(self.done)

    def run_until_learned(self, epochs: int, progress: Progress) -> None:
        """Train for `epochs`, and as many again while on the plateau; `DataError` if it is never left."""
        for rounds in range(1, PATIENCE + 1):
            self.run(rounds * epochs, progress)
            if (learned := self.direction_learned()) >= self._network.least_direction:
                return
        raise DataError(
            f"After {self.done:,} epochs the autoencoder has not learned which way the ridges run (its code "
            f"holds {learned:.0%} of that, and needs {self._network.least_direction:.0%}), so its clusters "
            "would be noise. Give more --epochs, leave out --size, or use the default --method."
        )

    def direction_learned(self) -> float:
        """The share of the variance of the ridges' direction that the code gives, by a linear fit."""
        checked = self._bits[:: 1 + (len(self._bits) - 1) // _CHECKED]
        code, truth = (
            evened(maps).reshape(-1, 2)
            for maps in (encode(self._network, checked, pooled=True), directions(checked))
        )
        return float(LinearRegression().fit(code, truth).score(code, truth))
