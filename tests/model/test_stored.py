"""Model files of format 1 must keep their meaning. Never regenerate a released value in `stored/`."""

import json
from pathlib import Path

import numpy as np
import pytest

import triradius
from triradius.model.features import KINDS, FeatureSpec
from triradius.model.manifest import FORMAT_VERSION, Manifest
from triradius.reading import read_print

STORED = Path(__file__).with_name("stored")
#: A synthetic left loop at 350 ppi.
PRINT = STORED / "print.png"
SPECS = {
    "field": FeatureSpec("field"),
    "centred-blocks": FeatureSpec("blocks", {"block": 13, "centred": True}),
    "plain-blocks": FeatureSpec("blocks", {"block": 20, "centred": False}),
    "grey": FeatureSpec("grey", {"side": 96}),
    "texture": FeatureSpec("texture", {"reduction": 2}),
}


def test_every_kind_of_feature_has_stored_values():
    assert {spec.kind for spec in SPECS.values()} == set(KINDS)


@pytest.mark.parametrize("name", SPECS)
def test_features_keep_their_values(name):
    """The slack is for OpenCV's rounding, which differs between releases and processors."""
    with np.load(STORED / "features.npz") as stored:
        close = np.isclose(SPECS[name].extract(read_print(PRINT)).array, stored[name], rtol=0.03, atol=0.05)
    assert close.mean() > 0.99


def test_a_stored_model_gives_the_answer_that_it_gave():
    """A sparse autoencoder of twelve units, trained on synthetic prints."""
    row = triradius.load_model(STORED / "pattern.onnx").classify(PRINT)
    assert (row.model, row.candidates) == ("stored@37dc6bce6d6f", ("left_loop",))
    assert list(row.probabilities.values()) == pytest.approx([4.2e-5, 0.999631, 5e-6, 3.23e-4], rel=0.3)


def test_every_part_of_a_manifest_is_kept():
    scores = {"female": {"count": 60, "misses": [0.1, 0.4]}, "male": {"count": 90, "misses": []}}
    stored = {
        "format_version": 1,
        "name": "mine",
        "recipe": "sex",
        "classes": ["female", "male"],
        "features": {"kind": "texture", "parameters": {"reduction": 1, "accepts": {"rows": [80, 110]}}},
        "calibration": {"temperature": 1.5, "scores": {"2": scores}, "offsets": [0.0, 0.3]},
        "fuzzy": {"second": 0.9, "third": 0.8},
        "limits": {"pattern": -0.5, "rival": 3.0, "clarity": 0.15},
        "pooling": {"prior": 1.3, "correlation": 0.4, "scores": scores},
        "training": {"seed": 7},
    }
    kept = json.loads(Manifest.from_json(json.dumps(stored)).to_json())
    implied = {
        **{"least_pixels": 40, "least_inches": 0.2, "most_square_inches": 250},
        **{"blank_contrast": 6, "blank_spread": 20, "least_area": 0.03, "useful_area": 0.09},
        **{"likely": 3, "sure": 7, "full_share": 0.25, "least_share": 0.003, "doubt": 3, "few_ridges": 0.05},
    }
    implied |= {"likeness": 0, "leeway": 0, "misjudged_scale": None}
    stored["calibration"] |= {"arches": [], "arch_odds": 1, "partial": [], "whorl_doubt": 1, "least_alone": 0}
    limits = kept.pop("limits")
    assert (stored.pop("limits") | implied).items() <= limits.items()
    assert {key: kept[key] for key in stored} == stored | {"format_version": FORMAT_VERSION}
