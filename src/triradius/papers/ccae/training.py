"""Training an autoencoder on binary images, as the CCAE paper does."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch

from triradius.errors import UsageError
from triradius.papers.ccae.checkpoints import Checkpoint
from triradius.papers.ccae.networks import FULL_SIZE, Autoencoder
from triradius.training.descent import DEVICE
from triradius.training.recipe import Progress

BATCH = 16
LEARNING_RATE = 3e-4


def learn_codes(
    build: Callable[[int], Autoencoder],
    bits: np.ndarray,
    *,
    name: str,
    size: int,
    epochs: int,
    seed: int,
    progress: Progress,
    checkpoint: Path | None = None,
) -> np.ndarray:
    """The code of each image, from the network `build(size)` once it has learned to redraw them all.

    `bits` holds the full-size images, packed along their rows. Training that resumes from `checkpoint`
    ends just as if it had never stopped.
    """

    def images(which: np.ndarray) -> torch.Tensor:
        column = np.unpackbits(bits[which], axis=-1).reshape(-1, FULL_SIZE).astype(np.float32)
        reduced = cv2.resize(column, (size, size * len(which)), interpolation=cv2.INTER_AREA)
        return torch.from_numpy(reduced).view(-1, 1, size, size).to(DEVICE)

    def shuffled(epoch: int) -> list[np.ndarray]:
        return _batches(np.random.default_rng([seed, epoch]).permutation(len(bits)))

    torch.manual_seed(seed)
    network = build(size).to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.wake(images(shuffled(0)[0]))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
    run = f"{name} {size} {seed} {hashlib.sha256(bits.data).hexdigest()}"
    saved = checkpoint and Checkpoint(checkpoint, run, network, optimiser)
    done = saved.restore() if saved else 0
    if done > epochs:
        raise UsageError(
            f"The checkpoint {checkpoint} is already at epoch {done}; ask for that many or more."
        )
    for epoch in range(done, epochs):
        progress("Training", epoch, epochs)
        for batch in shuffled(epoch):
            optimiser.zero_grad()
            network.loss(images(batch)).backward()
            optimiser.step()
        if saved:
            saved.save(epoch + 1)
    with torch.no_grad():
        return np.concatenate(
            [network(images(batch)).cpu().numpy() for batch in _batches(np.arange(len(bits)))]
        )


def _batches(order: np.ndarray) -> list[np.ndarray]:
    return np.split(order, range(BATCH, len(order), BATCH))
