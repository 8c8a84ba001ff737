"""Putting a manifest into an ONNX network, which makes it a model file."""

import onnx

from triradius.model.manifest import METADATA_KEY, Manifest

# The newest IR version does not load in every ONNX Runtime that we support.
_IR_VERSION = 8


def with_manifest(network: bytes, manifest: Manifest) -> bytes:
    """A model file: an ONNX network, with `manifest` in place of any that it had."""
    graph = onnx.load_from_string(network)
    graph.ir_version = _IR_VERSION
    onnx.helper.set_model_props(graph, {METADATA_KEY: manifest.to_json()})
    return bytes(graph.SerializeToString())
