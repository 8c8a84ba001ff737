"""What every registered recipe must do."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from triradius.datasets import load_dataset
from triradius.model.network import Network
from triradius.reading import read_print
from triradius.training.corpus import examples_of, gather
from triradius.training.export import export_network
from triradius.training.fitting import repeatable
from triradius.training.packing import with_manifest
from triradius.training.pipeline import train
from triradius.training.recipes import RECIPES, load_recipe

CLASSIFY = """
import json, sys, triradius
row = triradius.load_model(sys.argv[1]).classify(sys.argv[2])
print(json.dumps({**row.to_dict(), "torch": "torch" in sys.modules}))
"""


@pytest.fixture(scope="module", params=RECIPES)
def recipe(request):
    return load_recipe(request.param, {"epochs": "1"})


@pytest.fixture(scope="module")
def corpus(recipe, synthetic_dataset):
    """Four people in two folds, which makes three fits."""
    samples = [replace(s, fold=1 + i // 10) for i, s in enumerate(load_dataset(synthetic_dataset)[:20])]
    return gather(recipe, samples, seed=3, jobs=1)


@pytest.fixture(scope="module")
def training(recipe, corpus):
    return train(recipe, corpus, jobs=1)


def test_it_trains_a_model_that_describes_itself(recipe, training):
    manifest = training.model.manifest
    assert (manifest.recipe, manifest.classes) == (recipe.name, recipe.classes)
    assert type(load_recipe(manifest.recipe)) is type(recipe)
    assert manifest.training["settings"]["epochs"] == 1
    assert manifest.training["learning_curves"]["final"]
    assert manifest.training["cross_validation"]["prints"] == 20
    assert not any(training.evaluation["seen"].values())


def test_a_seed_repeats_whatever_is_held_out_and_onnx_matches_torch(recipe, corpus, training):
    model = training.cross_validation.folds[1].model
    with repeatable(corpus.seed):
        fitted = recipe.fit(examples_of(corpus.training(1)), corpus.seed, lambda *_: None)
    assert with_manifest(export_network(fitted), model.manifest) == model.data

    entry = next(entry for entry in corpus.training(1) if entry.usable)
    batch = recipe.features.extract(read_print(entry.sample.path)).array[None]
    with torch.no_grad():
        outputs = fitted.network(torch.from_numpy(batch))
    expected = outputs if isinstance(outputs, tuple) else (outputs,)
    np.testing.assert_allclose(Network(model.data).run(batch)["logits"], expected[0].numpy(), atol=0.02)
    actual = Network(export_network(replace(fitted, typical=None))).run(batch)
    assert actual["logits"].shape == (1, len(recipe.classes))
    for name, tensor in zip(fitted.outputs, expected, strict=True):
        np.testing.assert_allclose(actual[name], tensor.numpy(), atol=1e-3, rtol=1e-3)


def test_its_model_classifies_without_torch(training, corpus, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(training.model.data)
    rows = training.model.classify_many(entry.sample.path for entry in corpus.entries)
    expected = next(row for row in rows if row.label)
    done = subprocess.run(
        [sys.executable, "-c", CLASSIFY, path, expected.source], capture_output=True, check=True
    )
    assert json.loads(done.stdout) == {**expected.to_dict(), "torch": False}
    assert sum(expected.probabilities.values()) == pytest.approx(1, abs=1e-4)
