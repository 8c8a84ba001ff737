"""Running a model file's network in ONNX Runtime.

A network takes `features` (prints, ...) and gives `logits` (prints, classes). One that finds the pattern
by itself also gives `pose` (prints, 4), the pattern's x and y in cells and the cosine and sine of the
print's turn, and `evidence`, which `decision/evidence.py` judges.
"""

import numpy as np

from triradius.runtime import open_session

INPUT = "features"


class Network:
    """An ONNX graph on one thread: callers get more cores from more workers. Safe to share among threads."""

    def __init__(self, data: bytes) -> None:
        self._session = open_session(data)
        self._outputs = [output.name for output in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        """Every output, by name, for a batch of features."""
        return dict(zip(self._outputs, self._session.run(self._outputs, {INPUT: batch}), strict=True))
