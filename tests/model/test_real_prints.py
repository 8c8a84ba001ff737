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


@pytest.mark.parametrize("name", ["fvc2004-db2", "fvc2004-db3"])
def test_impressions_from_an_unseen_sensor_share_their_class(data, name):
    labels = defaultdict(list)
    for sample in load_dataset(data / "repeats" / name):
        row = triradius.classify(sample.path, classes=4)
        if row.status == "classified":
            labels[sample.finger_id].append(row.label)
    assert sum(map(len, labels.values())) >= 60
    assert np.mean([a == b for own in labels.values() for a, b in combinations(own, 2)]) >= 0.97


def test_fingertips_are_not_taken_for_arches(data):
    rows = [triradius.classify(path) for path in sorted((data / "socofing").glob("*.png"))[::3]]
    labels = [row.label for row in rows if row.status == "classified"]
    assert len(labels) > 0.45 * len(rows)
    assert np.mean(["arch" in label for label in labels]) < 0.12


def test_a_card_gives_a_class_for_each_finger_and_none_for_its_slaps(data):
    card = data / "formats" / "an2k" / "type-4-tpcard.an2"
    reasons = {row.finger: row.reason for row in triradius.load_model().classify_many(card)}
    assert reasons == dict.fromkeys(range(1, 13)) | dict.fromkeys((13, 14), "several_fingers")
    assert triradius.classify(read_print(card, 10).pixels).reason == "several_fingers"
