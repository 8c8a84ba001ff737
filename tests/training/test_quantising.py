import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from torch import nn

from triradius.model.network import Network
from triradius.ridges.orientation import ridge_field
from triradius.synthesis import synthesize
from triradius.training.default.networks import Classifier, Locator, PatternNetwork
from triradius.training.export import export_network
from triradius.training.fitting import repeatable
from triradius.training.recipe import Fitted


def fields(seed):
    rng = np.random.default_rng(seed)
    images = [synthesize(name, rng).pixels for name in ("arch", "left_loop", "whorl") * 2]
    return np.array([ridge_field(pixels, 500).vectors[:, 12:52, 12:52] for pixels in images], np.float32)


@pytest.fixture(scope="module")
def fitted():
    typical = fields(0)
    with repeatable(0), torch.no_grad():
        network = Classifier()
        for layer in network.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = None
                layer.weight.fill_(1)
        network(torch.from_numpy(typical))
    return Fitted(network, typical[0], typical=typical)


def test_integers_give_nearly_the_logits_of_floats_in_a_third_of_the_bytes(fitted):
    small, exact, unseen = export_network(fitted), export_network(replace(fitted, typical=None)), fields(1)
    rough, logits = (Network(network).run(unseen)["logits"] for network in (small, exact))
    assert np.abs(rough - logits).mean() < 0.25 * logits.std(0).mean()
    assert len(small) < len(exact) / 3


def test_an_answer_does_not_depend_on_the_rest_of_its_batch(fitted):
    network, unseen = Network(export_network(fitted)), fields(1)
    alone = np.concatenate([network.run(field[None])["logits"] for field in unseen])
    assert np.allclose(network.run(unseen)["logits"], alone, atol=1e-5)


def test_a_layer_that_runs_twice_is_in_integers_both_times(fitted):
    twice = Fitted(PatternNetwork(Locator(), fitted.network), fitted.example, ("logits", "pose", "evidence"))
    graph = onnx.load_from_string(export_network(replace(twice, typical=fitted.typical))).graph
    shapes = [tuple(own.dims) for own in graph.initializer if own.data_type == onnx.TensorProto.INT8]
    assert shapes.count((32, 32, 3, 3)) == 2


def test_telemetry_is_off_before_the_quantiser_imports_onnx_runtime():
    script = (
        "import os, sys\n"
        "def watch(event, args):\n"
        "    if event == 'import' and args[0].startswith('onnxruntime'):\n"
        "        print(os.environ.get('ORT_DISABLE_TELEMETRY'), flush=True)\n"
        "        os._exit(0)\n"
        "sys.addaudithook(watch)\n"
        "import triradius.training.quantising"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert result.stdout == "1\n"
