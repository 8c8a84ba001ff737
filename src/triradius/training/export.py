"""From a trained network to ONNX."""

import io
import warnings

import torch

from triradius.model.network import INPUT
from triradius.training.packing import with_attachments
from triradius.training.quantising import quantised
from triradius.training.recipe import Fitted

# The newest opset does not load in every ONNX Runtime that we support.
_OPSET = 17


def export_network(fitted: Fitted) -> bytes:
    """The network and its attachments, as ONNX without a manifest."""
    attachments = {
        name: _exported(part) if isinstance(part, Fitted) else part
        for name, part in fitted.attachments.items()
    }
    return with_attachments(_exported(fitted), attachments)


def _exported(fitted: Fitted) -> bytes:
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
    return buffer.getvalue() if fitted.typical is None else quantised(buffer.getvalue(), fitted.typical)
