"""Putting a manifest and attachments into an ONNX network, which makes it a model file."""

from base64 import b64encode
from collections.abc import Mapping

import onnx

from triradius.model.manifest import METADATA_KEY, Manifest, attachment_key

# The newest IR version does not load in every ONNX Runtime that we support.
_IR_VERSION = 8


def with_manifest(network: bytes, manifest: Manifest) -> bytes:
    """A model file: an ONNX network, with `manifest` in place of any that it had."""
    return _with_metadata(network, {METADATA_KEY: manifest.to_json()})


def with_attachments(network: bytes, attachments: Mapping[str, bytes]) -> bytes:
    """A network or model file that also holds these parts, which `Model.attachment` gives back by name."""
    return _with_metadata(
        network, {attachment_key(name): b64encode(data).decode() for name, data in attachments.items()}
    )


def _with_metadata(network: bytes, metadata: dict[str, str]) -> bytes:
    graph = onnx.load_from_string(network)
    graph.ir_version = _IR_VERSION
    onnx.helper.set_model_props(graph, {entry.key: entry.value for entry in graph.metadata_props} | metadata)
    return bytes(graph.SerializeToString())
