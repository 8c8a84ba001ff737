from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import torch

from triradius.datasets.samples import Sample
from triradius.errors import UsageError
from triradius.model.network import Network
from triradius.papers.sparse_autoencoder.network import (
    Encoding,
    SparseAutoencoder,
    StackedAutoencoder,
    encode,
)
from triradius.papers.sparse_autoencoder.recipe import SparseAutoencoderRecipe, plain
from triradius.patterns import mirror
from triradius.reading.prints import Print
from triradius.synthesis import synthesize
from triradius.training.augmentation import mirrored
from triradius.training.export import export_network
from triradius.training.recipe import Example, Fitted
from triradius.training.recipes import load_recipe

RECIPE = SparseAutoencoderRecipe(layers=(64,), epochs=20)


@pytest.fixture(scope="module")
def examples():
    """Four prints of each class."""
    rng = np.random.default_rng(0)
    return [
        Example(Sample(Path()), (name,), RECIPE.prepare(Print(synthesize(name, rng).pixels, ppi=500), rng))
        for name in RECIPE.classes * 4
    ]


def fit(recipe, examples):
    torch.manual_seed(0)
    return recipe.fit(examples, 0, lambda *_: None)


def answers(fitted, examples):
    logits = fitted.network.cpu()(torch.from_numpy(plain(np.stack([own.prepared for own in examples]))))
    return [RECIPE.classes[i] for i in logits.argmax(1)]


def test_training_sees_the_features_that_classify_gives():
    image = Print(synthesize("whorl", np.random.default_rng(0)).pixels)
    np.testing.assert_allclose(
        plain(RECIPE.prepare(image, None)), RECIPE.features.extract(image).array, atol=1e-6
    )


def test_the_softmax_alone_fits_the_codes(examples):
    fitted = fit(replace(RECIPE, layers=(64, 32), fine_tune=False, augment=False), examples)
    assert answers(fitted, examples) == list(RECIPE.classes * 4)
    assert list(fitted.history) == ["layer 1 loss", "layer 2 loss"]


def test_mirroring_teaches_right_loops_from_left_ones(examples):
    fitted = fit(RECIPE, [own for own in examples if own.truth != ("right_loop",)])
    assert answers(fitted, examples[2::4]) == [mirror("left_loop")] * 4


def test_a_print_and_its_mirror_image_get_mirrored_answers(examples):
    network = fit(replace(RECIPE, epochs=1), examples).network.cpu()
    fields = torch.from_numpy(plain(examples[1].prepared)[None])
    swapped = [RECIPE.classes.index(mirror(name)) for name in RECIPE.classes]
    assert torch.allclose(network(fields), network(mirrored(fields))[:, swapped], atol=1e-5)


def test_unlabelled_prints_shape_the_layers(examples):
    recipe = replace(RECIPE, fine_tune=False, augment=False, epochs=30)
    whorls = [replace(own, truth=()) for own in examples[3::4]]
    others = [own for own in examples if own.truth != ("whorl",)]
    fields = torch.from_numpy(plain(np.stack([own.prepared for own in whorls])))
    errors = [
        (fit(recipe, chosen).network.cpu().reconstruct(fields, 1) - encode(fields, "sin+cos")).square().mean()
        for chosen in (others, whorls + others)
    ]
    assert errors[1] < 0.8 * errors[0]


def test_the_loss_has_the_three_published_terms():
    torch.manual_seed(0)
    layer, inputs = SparseAutoencoder(6, 3), torch.randn(50, 6)
    with torch.no_grad():
        mean = torch.distributions.Bernoulli(layer(inputs).mean(0))
        divergence = torch.distributions.kl_divergence(torch.distributions.Bernoulli(0.05), mean).sum()
        weights = sum(own.square().sum() for own in layer.parameters() if own.dim() == 2)
        error = (layer.decoder(layer(inputs)) - inputs).square().sum() / (
            inputs - inputs.mean(0)
        ).square().sum()
        assert layer.loss(inputs, 0.1, 0.05, 2).isclose(error + 0.1 * weights + 2 * divergence, 1e-4)


@pytest.mark.parametrize("encoding", get_args(Encoding))
def test_each_encoding_exports_and_takes_empty_blocks(encoding):
    angles = torch.tensor([[0.3, 1.2], [2.0, 2.9]])
    fields = torch.stack([(2 * angles).cos(), (2 * angles).sin()])[None]
    parts = {"sin": fields[0, 1], "cos": fields[0, 0], "angle": 2 * angles / torch.pi - 1}
    expected = torch.stack([parts[name] for name in encoding.split("+")])
    torch.testing.assert_close(encode(fields, encoding)[0], expected)

    network, fields = StackedAutoencoder(4, encoding, (3,), 4), torch.cat([fields, 0 * fields])
    logits = Network(export_network(Fitted(network, fields[0].numpy()))).run(fields.numpy())["logits"]
    np.testing.assert_allclose(logits, network(fields).detach(), atol=1e-5)


@pytest.mark.parametrize(
    "setting", ["layers=0", "layers=400-99999", "epochs=0", "sparsity=1", "second=2", "block=0"]
)
def test_a_bad_setting_is_refused(setting):
    with pytest.raises(UsageError):
        load_recipe("sparse-autoencoder", dict([setting.split("=")]))
