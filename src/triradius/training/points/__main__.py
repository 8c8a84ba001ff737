"""Rebuild the network that finds cores and deltas.

python -m triradius.training.points DATA src/triradius/marks/points.onnx
"""

import sys
import warnings
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from triradius.marks.clues import CHANNELS, mirrored
from triradius.training.points.fingers import Finger, real_fingers, synthetic_fingers
from triradius.training.points.network import PointNetwork
from triradius.training.points.views import CELLS, random_view

_SYNTHETIC, _VIEWS_OF_SYNTHETIC, _VIEWS_OF_REAL = 1400, 5, 13
_STEPS, _BATCH = 7500, 12
#: Views are held as bytes, in steps of one over this.
_LEVELS = 100


def make_views(fingers: list[Finger], rng: np.random.Generator) -> np.ndarray:
    """A view of each finger: its clues and then its targets, as channels."""
    views = np.empty((len(fingers), CHANNELS + 3, CELLS, CELLS), np.int8)
    for number, finger in enumerate(fingers):
        views[number] = np.rint(np.concatenate(random_view(finger, rng)) * _LEVELS).clip(-127, 127)
    return views


def fit(views: np.ndarray, steps: int, rng: np.random.Generator) -> PointNetwork:
    """A network trained on the views and their mirror images."""
    torch.manual_seed(0)
    network = PointNetwork().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-2, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        batch = views[rng.integers(len(views), size=_BATCH)]
        flipped = batch[::2]
        batch[::2] = np.concatenate([mirrored(flipped[:, :CHANNELS]), flipped[:, CHANNELS:, :, ::-1]], 1)
        features, targets = (torch.from_numpy(batch) / _LEVELS).split([CHANNELS, 3], 1)
        logits = network(features.contiguous(memory_format=torch.channels_last))
        losses = functional.binary_cross_entropy_with_logits(logits, targets.clamp(0), reduction="none")
        optimizer.zero_grad()
        ((losses * (targets >= 0)).sum() / _BATCH).backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def export(network: PointNetwork, path: Path) -> None:
    """Write the network as ONNX, for any size of print."""
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            torch.nn.Sequential(network, torch.nn.Sigmoid()).eval(),
            (torch.zeros(1, CHANNELS, CELLS, CELLS),),
            path,
            input_names=["features"],
            output_names=["maps"],
            dynamic_axes={"features": {2: "rows", 3: "columns"}},
            opset_version=17,
            dynamo=False,
        )


def main(data: Path, output: Path) -> None:
    """Make the examples, train and export, on one thread."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    rng = np.random.default_rng(0)
    real, synthetic = list(real_fingers(data)), list(synthetic_fingers(_SYNTHETIC, rng))
    print(f"{len(real)} real and {len(synthetic)} synthetic prints", flush=True)
    views = make_views(real * _VIEWS_OF_REAL + synthetic * _VIEWS_OF_SYNTHETIC, rng)
    export(fit(views, _STEPS, rng), output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
