"""From a trained network and its manifest to the bytes of a model file."""

import io
import warnings

import onnx
import torch

from triradius.model.manifest import METADATA_KEY, Manifest
from triradius.model.network import INPUT
from triradius.training.recipe import Fitted

# The newest opset and IR version do not load in every ONNX Runtime that we support.
_OPSET = 17
_IR_VERSION = 8


def export_network(fitted: Fitted) -> bytes:
    """The network alone, as ONNX."""
    axes = {name: {0: "prints"} for name in (INPUT, *fitted.outputs)}
    axes[INPUT] |= {axis + 1: f"axis{axis}" for axis in fitted.free_axes}
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            fitted.network.cpu().eval(),
            (torch.from_numpy(fitted.example[None]),),
            buffer,  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=list(fitted.outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )
    return buffer.getvalue()


def with_manifest(network: bytes, manifest: Manifest) -> bytes:
    """A model file: an ONNX network, with `manifest` in place of any that it had."""
    graph = onnx.load_from_string(network)
    graph.ir_version = _IR_VERSION
    onnx.helper.set_model_props(graph, {METADATA_KEY: manifest.to_json()})
    return bytes(graph.SerializeToString())
