import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from triradius.datasets import load_dataset
from triradius.errors import DataError, UsageError
from triradius.training.corpus import gather
from triradius.training.recipes import load_recipe


@pytest.fixture(scope="module")
def recipe():
    return load_recipe("sparse-autoencoder")


@pytest.fixture(scope="module")
def samples(synthetic_dataset):
    return load_dataset(synthetic_dataset)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[:7], "Too few prints to train on: 7 in all"),
        (lambda rows: [s for s in rows if s.label != "whorl"], "class is missing: .* no prints of whorl"),
        (lambda rows: [replace(rows[0], label="loop"), *rows[1:]], "1-1.png has the label 'loop'"),
        (lambda rows: [replace(s, label=None) for s in rows], "needs a label for each print"),
        (lambda rows: [replace(s, fold=s.finger) for s in rows], "fold column splits person 1"),
    ],
)
def test_bad_data_is_named_before_any_image_is_read(recipe, samples, change, message):
    with pytest.raises(DataError, match=message):
        gather(recipe, change(samples), progress=lambda *_: pytest.fail("an image was read"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: replace(s, person="1"), "Too few people"),
        (
            lambda s: replace(s, person="w") if s.label == "whorl" else s,
            "Every usable print of whorl is in fold",
        ),
    ],
)
def test_data_that_cannot_be_split_is_named(recipe, samples, change, message):
    with pytest.raises(DataError, match=message):
        gather(recipe, map(change, samples), jobs=1)


def test_refused_prints_do_not_count_towards_a_class(recipe, samples, tmp_path):
    rows = [replace(s, path=tmp_path / s.path.name) if s.label == "whorl" else s for s in samples]
    for row in rows[4::5]:
        Image.fromarray(np.full((300, 300), 255, np.uint8)).save(row.path)
    with pytest.raises(DataError, match=r"no usable prints of whorl.*6 as blank"):
        gather(recipe, rows, jobs=1)


def test_data_in_one_fold_is_dealt_out_afresh(recipe, samples):
    assert gather(recipe, [replace(s, fold=1) for s in samples], jobs=1).folds == [1, 2, 3, 4]


def test_no_extra_print_leaks_into_the_fold_that_holds_out_its_person(recipe, samples, tmp_path):
    scored, extra, bare = ([s for s in samples if s.person in people] for people in ("1234", "5", "6"))
    # Other fingers of scored people, a copy under a new id, and a file that nothing describes.
    extra = [replace(s, person="1", finger=None, sex=None, dataset="extra") for s in extra]
    copy = replace(scored[10], path=shutil.copy(scored[10].path, tmp_path / "copy.png"), person="99")
    unlabelled = [
        *(replace(s, person="2", finger=None) for s in bare[:4]),
        copy,
        bare[4].path,
        scored[0].path,
    ]
    corpus = gather(recipe, scored, also_train=extra, unlabelled=unlabelled, jobs=1)
    assert len(corpus.training(None)) == 31
    assert sum(not entry.truth for entry in corpus.entries) == 6
    assert sum(len(corpus.held_out(fold)) for fold in corpus.folds) == 20
    for fold in corpus.folds:
        training, held_out = corpus.training(fold), corpus.held_out(fold)
        assert not {e.sample.person for e in training} & {None, *(e.sample.person for e in held_out)}
        assert not {e.digest for e in training} & {e.digest for e in held_out}


def test_unlabelled_prints_need_a_recipe_that_takes_them(samples, synthetic_dataset):
    with pytest.raises(UsageError, match="no use for unlabelled"):
        gather(load_recipe("cnn"), samples, unlabelled=synthetic_dataset)
