"""Eight-bit convolutions, which are faster than floating-point ones and a quarter of the size."""

import logging
import tempfile
from pathlib import Path

import numpy as np
import onnx

from triradius.model.network import INPUT

# isort: split
# `network` must come first, as importing it turns ONNX Runtime's telemetry off.
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static


class _Batches(CalibrationDataReader):
    def __init__(self, features: np.ndarray) -> None:
        self._batches = ({INPUT: features[start : start + 32]} for start in range(0, len(features), 32))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._batches, None)


def quantised(network: bytes, typical: np.ndarray) -> bytes:
    """An ONNX network with its inner layers in integers, over the range that `typical` features give."""
    model = onnx.load_from_string(network)
    _unshare_weights(model.graph)
    silenced = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with tempfile.TemporaryDirectory(prefix="triradius-") as folder:
            path = Path(folder, "network.onnx")
            quantize_static(
                model,
                path,
                _Batches(typical),
                nodes_to_quantize=_inner_layers(model.graph),
                activation_type=QuantType.QUInt8,
                per_channel=True,
                # Weights of seven bits cannot overflow on any processor, so all give the same sums.
                reduce_range=True,
            )
            return path.read_bytes()
    finally:
        logging.disable(silenced)


def _unshare_weights(graph: onnx.GraphProto) -> None:
    """Give each use of a layer that runs twice its own weights: the quantiser does not follow an alias."""
    stored = {weights.name: weights for weights in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "Identity" and node.input[0] in stored]:
        copy = graph.initializer.add()
        copy.CopyFrom(stored[node.input[0]])
        copy.name = node.output[0]
        graph.node.remove(node)


def _inner_layers(graph: onnx.GraphProto) -> list[str]:
    """The convolutions that neither read a field nor give an answer, and the steps that join them."""
    shapes = {weights.name: weights.dims for weights in graph.initializer}
    names = []
    results: set[str] = set()
    for node in graph.node:
        if node.op_type == "Conv":
            _, channels, side, _ = shapes[node.input[1]]
            inner = channels > 2 and side > 1
        else:
            inner = node.op_type in ("Relu", "Add") and results.issuperset(node.input)
        if inner:
            names.append(node.name)
            results.update(node.output)
    return names
