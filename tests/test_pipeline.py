from dataclasses import replace

import numpy as np
import pytest

import triradius
from triradius import pipeline
from triradius.pipeline import Input, analyse
from triradius.reading import read_print


@pytest.fixture(scope="module")
def model():
    return triradius.load_model()


@pytest.fixture(scope="module")
def pair(examples):
    """Two prints side by side, in an image no larger than a single print's."""
    return np.hstack([read_print(examples / f"{name}.png").pixels for name in ("left_loop", "whorl")])


def test_each_stage_runs_once_and_only_when_asked(examples, model, monkeypatch):
    calls, infer = [], model.infer
    monkeypatch.setattr(model, "infer", lambda images: calls.append(len(images)) or infer(images))
    [analysis] = analyse(examples / "whorl.png", model)
    assert analysis.prediction.label == "whorl" and "marks" not in vars(analysis)
    assert analysis.marks is analysis.marks and analysis.under(model) is analysis
    assert calls == [1]


def test_an_image_in_which_the_model_sees_two_patterns_is_cut(pair, model):
    rows = [analysis.prediction for analysis in analyse(pair, model)]
    assert [(row.part, row.label) for row in rows] == [(0, "left_loop"), (1, "whorl")]
    assert rows[0].box[2] < rows[1].box[2] <= pair.shape[1]
    with pytest.raises(triradius.UsageError, match="several prints"):
        triradius.classify(pair)


def test_one_part_can_be_asked_for(pair, model):
    [second], [third] = (list(analyse(Input(pair, part=part), model)) for part in (1, 2))
    assert (second.prediction.part, second.prediction.label) == (1, "whorl")
    assert (third.prediction.part, third.prediction.reason) == (2, "missing")


@pytest.mark.parametrize(("option", "label"), [(None, "right_loop"), (False, "left_loop")])
def test_a_tables_word_on_mirroring_holds_unless_the_option_overrules_it(examples, model, option, label):
    [analysis] = analyse(Input(examples / "left_loop.png", mirrored=True), model, mirrored=option)
    assert (analysis.prediction.label, analysis.prediction.mirrored) == (label, option is None)


@pytest.mark.parametrize(("name", "candidates"), [("left_loop", 2), ("right_loop", 2), ("whorl", 1)])
def test_a_print_that_may_be_a_photograph_has_both_loops_and_its_own_first(examples, model, name, candidates):
    [analysis] = analyse(examples / f"{name}.png", model)
    row = replace(analysis, image=replace(analysis.image, mirror_unsure=True)).prediction
    assert (row.label, len(row.candidates)) == (name, candidates)


def test_segmentation_may_refuse_an_image_and_its_own_error_is_a_row(examples, model, monkeypatch):
    [palm] = analyse(Input(examples / "whorl.png", lambda image: replace(image, finger=21)), model)
    assert (palm.prediction.status, palm.prediction.reason) == ("refused", "not_a_finger")
    monkeypatch.setattr(pipeline, "segment", lambda *_: 1 / 0)
    assert model.classify(examples / "whorl.png").reason == "failed"
