"""Saving a network's training after each epoch, so that it can go on where it stopped."""

from dataclasses import dataclass
from pathlib import Path

import torch

from triradius.errors import UsageError
from triradius.files import replacing

_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A file of weights and optimiser state. `run` is a digest of what they were trained on, and how."""

    path: Path
    run: str
    network: torch.nn.Module
    optimiser: torch.optim.Optimizer

    def restore(self) -> int:
        """Load the file if there is one, and return the number of epochs that it has behind it."""
        if not self.path.exists() or not self.path.stat().st_size:
            return 0
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
            origin = saved["format"], saved["run"]
        except Exception as error:  # Unpickling fails in many ways.
            raise UsageError(f"{self.path} is not a clustering checkpoint; give another name.") from error
        if origin != (_FORMAT, self.run):
            raise UsageError(
                f"The checkpoint {self.path} was made from other prints, or with another method, size or "
                "seed. Repeat that call, or give another name."
            )
        self.network.load_state_dict(saved["network"])
        self.optimiser.load_state_dict(saved["optimiser"])
        return int(saved["epochs"])

    def save(self, epochs: int) -> None:
        state = {"network": self.network.state_dict(), "optimiser": self.optimiser.state_dict()}
        with replacing(self.path) as scratch:
            torch.save({"format": _FORMAT, "run": self.run, "epochs": epochs, **state}, scratch)
