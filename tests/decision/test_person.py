import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.decision.binary import fit_platt, sigmoid
from triradius.decision.person import Pooling, fit_pooling, pool
from triradius.decision.prediction import Prediction


def row(person, finger, male):
    probabilities = {"female": 1 - male, "male": male}
    return Prediction(
        source="a.png",
        person=person,
        finger=finger,
        status="uncertain",
        probabilities=probabilities,
        model="m",
    )


def population(count, correlation, seed):
    """People, a fifth of them women, whose fingers give calibrated evidence with this correlation."""
    rng = np.random.default_rng(seed)
    male = rng.random(count) < 0.8
    noise = (
        rng.normal(size=(count, 1)) * correlation**0.5
        + rng.normal(size=(count, 10)) * (1 - correlation) ** 0.5
    )
    odds = sigmoid(np.log(4) + np.where(male, 1, -1)[:, None] + 2**0.5 * noise)
    rows = [row(str(i), finger + 1, p) for i, own in enumerate(odds) for finger, p in enumerate(own)]
    return rows, {str(i): "male" if own else "female" for i, own in enumerate(male)}


@pytest.fixture(scope="module")
def pooling():
    return fit_pooling(*population(2000, 0.5, seed=0))


def test_estimates_for_new_people_are_calibrated_and_hold_the_error_rate(pooling):
    rows, sexes = population(2000, 0.5, seed=1)
    people = pool(rows, pooling, error_rate=0.05)
    assert pooling.correlation == pytest.approx(0.5, abs=0.08)
    accuracy = np.mean([p.label == sexes[p.person] for p in people])
    assert np.mean([p.confidence for p in people]) == pytest.approx(accuracy, abs=0.02)
    for sex in ("female", "male"):
        assert np.mean([sex not in p.candidates for p in people if sexes[p.person] == sex]) < 0.08


def test_a_doubtful_person_is_uncertain_with_both_candidates(pooling):
    (doubtful,) = pool([row("a", 1, 0.7), row("a", 2, 0.5)], pooling)
    (clear,) = pool([row("a", finger, 0.995) for finger in range(1, 11)], pooling)
    assert (doubtful.status, set(doubtful.candidates)) == ("uncertain", {"female", "male"})
    assert (clear.status, clear.candidates, clear.source, clear.finger) == (
        "classified",
        ("male",),
        None,
        None,
    )


@given(st.floats(0.001, 0.999), st.sampled_from([(3, 3), (1, 11), (None, None)]))
def test_repeats_of_one_finger_add_no_certainty(pooling, male, fingers):
    (person,) = pool([row("a", finger, male) for finger in fingers * 4], pooling)
    assert person.probabilities["male"] == pytest.approx(male, abs=1e-5)


def test_rows_that_cannot_be_pooled_are_kept(pooling):
    refused = Prediction(source="b.png", person="b", status="refused", reason="blank", model="m")
    rows = [
        replace(refused, person="a"),
        row(None, None, 0.4),
        refused,
        row("a", 1, 0.9),
        row(None, None, 0.6),
    ]
    first, *others = pool(rows, pooling)
    assert (first.person, first.label) == ("a", "male")
    assert others == [rows[1], refused, rows[4]]


def test_pooling_needs_both_sexes_and_survives_json(pooling):
    assert fit_pooling([row("a", 1, 0.9)], {"a": "male"}) is None
    assert Pooling.from_data(json.loads(json.dumps(asdict(pooling)))) == pooling


def test_platt_scaling_undoes_a_scale_and_a_shift():
    rng = np.random.default_rng(0)
    truth = rng.normal(1.4, 1.5, 20000)
    logits = np.stack([np.zeros_like(truth), 30 * truth - 20], 1)
    assert fit_platt(logits, rng.random(len(truth)) < sigmoid(truth)) == pytest.approx((30, 20), rel=0.08)


def test_a_network_worse_than_chance_answers_with_the_base_rate():
    second = np.arange(1000) < 800
    margins = np.where(second, -1.0, 1.0)
    temperature, offset = fit_platt(np.stack([0 * margins, margins], 1), second)
    assert sigmoid((margins + offset) / temperature) == pytest.approx(0.8, abs=0.01)
