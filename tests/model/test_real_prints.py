"""The bundled model on real prints. Only the first test uses prints that it was trained on."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

import triradius
from triradius.datasets import load_dataset
from triradius.reading import read_print


def test_evaluation_says_that_the_model_was_trained_on_sd4(data):
    assert triradius.evaluate(data / "sd4-as-released", jobs=1)["seen"]["people"] == 39


def test_impressions_from_unseen_sensors_share_a_candidate(data):
    missed, classified = [], []
    for folder in (data / "repeats").glob("[cf]*"):
        rows = [(s.finger_id, triradius.classify(s.path, classes=4)) for s in load_dataset(folder)]
        answers = [(finger, set(row.candidates)) for finger, row in rows if row.label]
        missed.append(np.mean([not a & b for (f, a), (g, b) in combinations(answers, 2) if f == g]))
        classified.append(np.mean([row.status == "classified" for _, row in rows]))
    assert len(missed) == 6
    assert np.mean(missed) <= 0.008
    assert max(missed) <= 0.02
    assert np.mean(classified) > 0.75


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(
            "fvc2004-db2", marks=pytest.mark.xfail(strict=True, reason="the model is sure of only 48")
        ),
        "fvc2004-db3",
    ],
)
def test_impressions_from_an_unseen_sensor_share_their_class(data, name):
    labels = defaultdict(list)
    for sample in load_dataset(data / "repeats" / name):
        row = triradius.classify(sample.path, classes=4)
        if row.status == "classified":
            labels[sample.finger_id].append(row.label)
    assert sum(map(len, labels.values())) >= 60
    assert np.mean([a == b for own in labels.values() for a, b in combinations(own, 2)]) >= 0.97


def test_few_of_the_fbis_figures_are_sure_and_wrong(data):
    rows = [(s.label, triradius.classify(s.path)) for s in load_dataset(data / "fbi-figures")]
    # The book gives no loop's side.
    wrong = [
        row.status == "classified" and row.label not in (label, f"left_{label}", f"right_{label}")
        for label, row in rows
    ]
    assert np.mean(wrong) <= 0.08


@pytest.fixture(scope="module")
def fingertips(data):
    """The labels of those of SOCOFing's prints that are classified, and their share."""
    rows = [triradius.classify(path) for path in sorted((data / "socofing").glob("*.png"))[::3]]
    labels = [row.label for row in rows if row.status == "classified"]
    return labels, len(labels) / len(rows)


def test_fingertips_are_not_taken_for_arches(fingertips):
    labels, share = fingertips
    assert share > 0.25 and np.mean(["arch" in label for label in labels]) < 0.12


@pytest.mark.xfail(strict=True, reason="the model doubts partial prints, and is sure of only 31%")
def test_nearly_half_of_the_fingertips_are_classified(fingertips):
    assert fingertips[1] > 0.45


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("faults/images/rolled-with-joint.png", None),
        ("faults/images/wood-knot.png", "not_a_fingerprint"),
        ("faults/images/contour-map.png", "not_a_fingerprint"),
        ("socofing/382__M_Left_thumb_finger.png", "pattern_out_of_view"),
        ("repeats/minex/b021_04.wsq", "poor_quality"),
    ],
)
def test_a_hard_image_gets_its_reason(data, name, reason):
    assert triradius.classify(data / name).reason == reason


def test_a_whorl_that_is_cut_off_stays_a_candidate(data):
    assert "whorl" in triradius.classify(data / "repeats/minex/a027_04.wsq").candidates


def test_a_card_gives_a_class_for_each_finger_and_the_model_alone_none_for_a_slap(data):
    card, model = data / "formats" / "an2k" / "type-4-tpcard.an2", triradius.load_model()
    assert {row.finger for row in model.classify_many(card) if row.label} == set(range(1, 13))
    assert model.infer([read_print(read_print(card, 10).pixels)])[0].refusal == "several_fingers"
