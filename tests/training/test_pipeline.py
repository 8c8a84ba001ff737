import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from triradius.datasets import load_dataset
from triradius.decision.calibration import fit_calibration
from triradius.errors import DataError, ModelError, UsageError
from triradius.evaluation.scoring import evaluate
from triradius.evaluation.trials import samples_in
from triradius.evaluation.truth import truth_of
from triradius.training.calibrating import calibrate
from triradius.training.corpus import gather
from triradius.training.pipeline import cross_validate, train
from triradius.training.recipes import load_recipe


@pytest.fixture(scope="module")
def recipe(quick_settings):
    return load_recipe("sparse-autoencoder", quick_settings)


@pytest.fixture(scope="module")
def samples(synthetic_dataset):
    return load_dataset(synthetic_dataset)


@pytest.fixture(scope="module")
def corpus(recipe, samples):
    """People 1 to 4; people 5 and 6 stay unseen."""
    return gather(recipe, samples[:20], jobs=1)


@pytest.fixture(scope="module")
def training(recipe, corpus):
    return train(recipe, corpus, jobs=1)


def calibration_on(trials, classes):
    seen = [one for trial in trials for one in trial.observations if one.inference.logits is not None]
    return fit_calibration(
        np.array([s.inference.logits for s in seen]), [truth_of(s.sample, classes) for s in seen], classes
    )


def test_each_fold_is_calibrated_on_the_others_and_the_final_model_on_all(recipe, training):
    folds = training.cross_validation.folds
    for fold, trial in folds.items():
        others = [other for number, other in folds.items() if number != fold]
        assert trial.model.manifest.calibration == calibration_on(others, recipe.classes)
    assert training.model.manifest.calibration == calibration_on(folds.values(), recipe.classes)


def test_a_fit_never_sees_its_held_out_people(recipe, corpus, monkeypatch):
    fit, splits = type(recipe).fit, []

    def spy(self, examples, seed, progress, held_out=()):
        splits.append([{example.sample.person for example in part} for part in (examples, held_out)])
        return fit(self, examples, seed, progress, held_out)

    monkeypatch.setattr(type(recipe), "fit", spy)
    cross_validate(recipe, corpus, jobs=1)
    assert [(len(trained), len(held), trained & held) for trained, held in splits] == [(3, 1, set())] * 4


def test_the_bytes_depend_on_the_seed_and_not_on_the_jobs(recipe, samples, corpus, training):
    stages = set()
    again = train(
        recipe, gather(recipe, samples[:20], jobs=2), jobs=2, progress=lambda stage, *_: stages.add(stage)
    )
    assert again.model.data == training.model.data
    assert any(stage.startswith("Model 1 of 5") for stage in stages)
    other = train(recipe, replace(corpus, seed=1), jobs=1).model
    assert other.manifest.calibration != training.model.manifest.calibration


def test_the_manifest_counts_the_data_and_holds_no_path(training, synthetic_dataset):
    stored = training.model.manifest.training
    assert stored["datasets"] == [{"name": "synthetic", "prints": 20, "people": 4}]
    accuracy = training.evaluation["schemes"]["4"]["accuracy"]["overall"]["value"]
    assert stored["cross_validation"]["schemes"]["4"]["accuracy"]["value"] == pytest.approx(
        accuracy, abs=1e-4
    )
    assert synthetic_dataset.parent.name.encode() not in training.model.data
    assert b".png" not in training.model.data


def test_kept_fold_models_give_the_cross_validated_figures_again(training, samples):
    models = [trial.model for trial in training.cross_validation.folds.values()]
    assert evaluate(samples[:20], models, jobs=1) == training.evaluation


def test_a_refusal_is_a_wrong_answer_in_cross_validation(recipe, samples, tmp_path):
    Image.new("L", (300, 300), 255).save(tmp_path / "blank.png")
    corpus = gather(recipe, [*samples[:20], replace(samples[0], path=tmp_path / "blank.png")], jobs=1)
    evaluation = cross_validate(recipe, corpus, jobs=1).evaluate()
    assert evaluation["refused"]["blank"] == 1
    assert evaluation["schemes"]["4"]["count"] == 21
    assert evaluation["schemes"]["4"]["confusion"]["first_label"][0][-1] >= 1


def test_training_prints_are_known_after_a_rename_and_a_lossless_save(training, samples, tmp_path):
    copies = [
        replace(s, path=tmp_path / f"{i}.tif", person=None, dataset="other")
        for i, s in enumerate(samples[17:23])
    ]
    for sample, copy in zip(samples[17:23], copies, strict=True):
        Image.open(sample.path).convert("RGB").save(copy.path)
    assert evaluate(copies, training.model, jobs=1)["seen"] == {"images": 3, "people": 0, "prints": 3}
    assert evaluate(samples[15:], training.model, jobs=1)["seen"] == {"images": 5, "people": 1, "prints": 5}


def test_calibration_changes_the_scores_and_not_the_network(training, samples):
    result = calibrate(samples[20:], training.model, jobs=1)
    assert not any(result.seen.values())
    assert sum(own.count for own in result.model.manifest.calibration.scores[4].values()) == 10
    before, after = (model.classify(samples[0].path) for model in (training.model, result.model))
    assert before.label == after.label
    assert evaluate(samples[20:], result.model, jobs=1)["seen"]["images"] == 10
    assert calibrate(samples[20:], result.model, jobs=1).model.data == result.model.data
    assert calibrate(samples[15:], result.model, jobs=1).seen["images"] == 5
    with pytest.raises(DataError, match="Too few prints to calibrate on: 5"):
        calibrate(samples[25:], training.model, jobs=1)


def test_repeated_impressions_are_scored_without_labels(training, samples):
    bare = [replace(sample, label=None, finger=None) for sample in samples[20:]]
    with pytest.raises(DataError, match="nothing to score against"):
        evaluate(bare, training.model)
    evaluation = evaluate([replace(s, finger_id="f") for s in bare], training.model, jobs=1)
    assert evaluation["schemes"]["4"]["search"]["pairs"] == 20
    assert "accuracy" not in evaluation["schemes"]["4"]
    json.dumps(evaluation, allow_nan=False)


def test_labels_decide_which_schemes_can_be_scored(training, samples):
    loops = [replace(s, label="loop") if "loop" in s.label else s for s in samples[25:]]
    assert list(evaluate(loops, training.model, jobs=1)["schemes"]) == ["3"]
    with pytest.raises(DataError, match="label 'loop'"):
        evaluate(loops, training.model, classes=4)
    with pytest.raises(UsageError, match="4 or 3 classes, not 5"):
        evaluate(loops, training.model, classes=5)


def test_a_folder_without_fold_models_is_named(samples, tmp_path):
    with pytest.raises(ModelError, match="holds no fold-"):
        evaluate(samples, tmp_path)


def test_two_folders_of_one_name_stay_two_datasets(synthetic_dataset, tmp_path):
    twin = shutil.copytree(synthetic_dataset, tmp_path / synthetic_dataset.name)
    samples = samples_in([synthetic_dataset, twin, synthetic_dataset / "labels.csv"])
    assert [sample.dataset for sample in samples] == ["synthetic"] * 30 + ["synthetic (2)"] * 30


def test_a_fit_that_diverges_gives_no_model(recipe, corpus, monkeypatch):
    fit = type(recipe).fit

    def diverge(*arguments):
        fitted = fit(*arguments)
        next(fitted.network.parameters()).data.fill_(np.nan)
        return fitted

    monkeypatch.setattr(type(recipe), "fit", diverge)
    with pytest.raises(UsageError, match="diverged"):
        train(recipe, corpus, jobs=1)


def test_labels_without_tented_arches_train_a_four_class_model(samples):
    recipe = load_recipe("default", {"epochs": "1"})
    rows = [replace(s, fold=1 + i // 10) for i, s in enumerate(samples[:20]) if s.label != "tented_arch"]
    validation = cross_validate(recipe, gather(recipe, rows, jobs=1), jobs=1)
    assert validation.folds[1].model.classes == ("arch", "left_loop", "right_loop", "whorl")
    looks = [seen.inference for trial in validation.folds.values() for seen in trial.observations]
    assert {look.logits.shape for look in looks if look.logits is not None} == {(4,)}
    assert list(validation.evaluate()["schemes"]) == ["4", "3"]
