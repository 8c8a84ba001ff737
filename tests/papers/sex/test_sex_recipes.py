import json

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

from triradius import load_model
from triradius.cli import main
from triradius.errors import UsageError
from triradius.model.people import estimate_people
from triradius.papers.sex.cnn_svm import CnnRecipe, CnnSvmRecipe, PaperNetwork
from triradius.papers.sex.recipe import SexRecipe
from triradius.patterns import PATTERNS, SEXES
from triradius.synthesis import synthesize
from triradius.training.corpus import examples_of, gather
from triradius.training.pipeline import cross_validate
from triradius.training.recipes import load_recipe


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twelve people with three small prints each. The women's are smaller, with finer ridges."""
    folder = tmp_path_factory.mktemp("sexes")
    rng = np.random.default_rng(0)
    prints = [synthesize(pattern, rng).pixels for pattern in PATTERNS]
    rows = ["file,person,finger,sex,fold"]
    for person in range(12):
        for finger in (1, 2, 3):
            source = np.rot90(prints[rng.integers(5)], person // 3)
            source = source[:, ::-1] if finger == 2 else source
            side, margin = (300, 14) if person % 2 == 0 else (310, 0)
            top, left = rng.integers(512 - side, size=2)
            crop = np.ascontiguousarray(source[top : top + side, left : left + side])
            small = cv2.resize(crop, (100 - margin,) * 2, interpolation=cv2.INTER_AREA)
            Image.fromarray(np.pad(small, margin // 2, constant_values=255)).save(
                folder / f"{person}-{finger}.png"
            )
            rows.append(f"{person}-{finger}.png,{person},{finger},{SEXES[person % 2]},{1 + person // 6}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def validation(folder):
    recipe = SexRecipe(epochs=6)
    return cross_validate(recipe, gather(recipe, folder, jobs=1), jobs=1)


def test_the_best_recipe_learns_what_holds_for_new_people(validation):
    evaluation = validation.evaluate()
    assert evaluation["schemes"]["2"]["auc"]["value"] > 0.95
    assert evaluation["people"]["count"] == 12
    assert len(evaluation["learning_curves"]["fold 1"]["held-out accuracy"]["values"]) == 6


def test_a_model_refuses_a_print_from_another_sensor(validation):
    prediction = validation.folds[1].model.classify(synthesize("whorl", np.random.default_rng(0)).pixels)
    assert (prediction.status, prediction.reason) == ("refused", "unlike_training")


def test_the_command_gives_a_row_for_each_person(validation, folder, tmp_path, capsys):
    path = tmp_path / "sex.onnx"
    path.write_bytes(validation.folds[1].model.data)
    assert (
        main(
            ["classify", str(folder), "--model", str(path), "--by-person", "--format", "jsonl", "--jobs", "1"]
        )
        == 0
    )
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert len(rows) == 12
    assert {row["person"]: row["label"] for row in rows} == {str(i): SEXES[i % 2] for i in range(12)}


def test_a_pattern_model_gives_no_estimate_for_a_person():
    with pytest.raises(UsageError, match="Only a sex model"):
        estimate_people([], load_model())


def test_the_published_network_has_the_published_layers():
    shapes = [tuple(own.shape) for own in PaperNetwork().parameters() if own.dim() > 1]
    assert shapes == [(32, 1, 3, 3), (32, 32, 3, 3), (128, 32 * 22 * 22), (2, 128)]


@pytest.mark.parametrize(
    "recipe", [CnnRecipe(20), CnnSvmRecipe(20), CnnSvmRecipe(1, svm="afterwards", l2=1e-5)]
)
def test_each_published_output_fits_its_training_prints(recipe, folder):
    examples = examples_of(gather(recipe, folder, jobs=1).held_out(1))[:6]
    torch.manual_seed(0)
    network = recipe.fit(examples, 0, lambda *_: None).network.cpu()
    logits = network(torch.from_numpy(np.stack([own.prepared.array for own in examples])))
    assert [(SEXES[i],) for i in logits.argmax(1)] == [own.truth for own in examples]


@pytest.mark.parametrize(
    "recipe, setting", [("sex", "cnn_share=2"), ("cnn", "batch_size=0"), ("cnn-svm", "l2=0")]
)
def test_a_bad_setting_is_named(recipe, setting):
    name, value = setting.split("=")
    with pytest.raises(UsageError, match=name):
        load_recipe(recipe, {name: value})
