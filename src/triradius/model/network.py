"""Running a model file's network in ONNX Runtime.

A network takes `features` (prints, ...) and gives `logits` (prints, classes). One that finds the pattern
by itself also gives `pose` (prints, 4), the pattern's x and y in cells and the cosine and sine of the
print's turn, and `evidence` (prints, 4), which `decision/evidence.py` judges.
"""

import os

import numpy as np

# ONNX Runtime starts uploading telemetry as it is imported, unless this is set by then.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

INPUT = "features"


class Network:
    """An ONNX graph on one thread: callers get more cores from more workers. Safe to share among threads."""

    def __init__(self, data: bytes) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(data, options, providers=["CPUExecutionProvider"])
        self._outputs = [output.name for output in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, batch: np.ndarray) -> dict[str, np.ndarray]:
        """Every output, by name, for a batch of features."""
        return dict(zip(self._outputs, self._session.run(self._outputs, {INPUT: batch}), strict=True))
