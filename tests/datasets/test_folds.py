from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triradius.datasets import Sample, load_dataset
from triradius.datasets.duplicates import near_duplicates, signature
from triradius.datasets.folds import assign_folds
from triradius.datasets.groups import count_people
from triradius.errors import DataError
from triradius.patterns import PATTERNS


def deal(rows, seed=0):
    samples = [Sample(Path(f"{n}.png"), **row) for n, row in enumerate(rows)]
    return assign_folds(samples, seed, signatures=[None] * len(samples))


def folds_by(samples, key):
    folds = defaultdict(set)
    for sample in samples:
        folds[key(sample)].add(sample.fold)
    return folds


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2), st.booleans()), max_size=40), st.integers(0, 99)
)
def test_no_person_or_finger_is_split(rows, seed):
    """Even across datasets, and where a row names only the finger."""
    dealt = deal(
        [
            {"person": str(p) if named else None, "finger_id": f"{p}-{f}", "dataset": str(named)}
            for p, f, named in rows
        ],
        seed,
    )
    for key in (lambda s: s.person or s.finger_id), (lambda s: s.finger_id), (lambda s: s.group):
        assert all(len(folds) == 1 for folds in folds_by(dealt, key).values())


def test_folds_are_balanced_and_follow_the_seed():
    rows = [
        {"person": str(n // 2), "label": "arch" if n < 8 else PATTERNS[2 + n // 2 % 3]} for n in range(200)
    ]
    dealt = deal(rows)
    assert set(Counter((s.fold, s.label) for s in dealt).values()) == {2, 16}
    assert dealt == deal(rows) != deal(rows, seed=1)


def test_finger_ids_that_count_within_a_person_do_not_join_people():
    dealt = deal(
        [{"person": str(person), "finger_id": str(finger)} for person in range(4) for finger in (1, 2)]
    )
    assert {sample.fold for sample in dealt} == {1, 2, 3, 4}


def test_given_folds_are_kept_and_followed():
    given = [{"person": str(n), "fold": n % 5, "dataset": "a"} for n in range(10)]
    dealt = deal(given + [{"person": f"{n:03}", "dataset": "b"} for n in range(15)])
    assert [sample.fold for sample in dealt[:20]] == [n % 5 for n in range(20)]
    assert {sample.fold for sample in dealt[20:]} == {0, 1, 2, 3, 4}


def test_a_fold_column_that_splits_a_person():
    with pytest.raises(DataError, match=r"splits person ann: 0\.png is in fold 1 and 1\.png in fold 2"):
        deal([{"person": "Ann", "fold": 1}, {"person": "ann", "fold": 2}])


def test_datasets_that_number_different_people_keep_their_folds():
    rows = [
        {"person": str(n), "sex": sex, "fold": 1 + (n + shift) % 4, "dataset": sex}
        for shift, sex in enumerate(("female", "male"))
        for n in range(8)
    ]
    assert [sample.fold for sample in deal(rows)] == [row["fold"] for row in rows]


@pytest.fixture(scope="module")
def prints(examples):
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted(examples.glob("*.png"))]


def on_a_page(pixels):
    return np.pad(pixels, ((100, 2400), (150, 1900)), constant_values=255)


def test_copies_are_found_and_nothing_else(prints):
    scarred = cv2.circle(prints[3].copy(), (250, 250), 90, 255, -1)
    copies = [
        cv2.imdecode(
            cv2.imencode(".jpg", prints[0], [cv2.IMWRITE_JPEG_QUALITY, 70])[1], cv2.IMREAD_GRAYSCALE
        ),
        cv2.resize(prints[1], (256, 256), interpolation=cv2.INTER_AREA),
        prints[2] // 2 + 60,
        scarred,
    ]
    framed = [cv2.rectangle(p.copy(), (60, 60), (450, 450), 0, 9) for p in prints]
    blanks = [np.full((90, 90), 255, np.uint8)] * 2
    pages = [on_a_page(prints[n]) for n in (5, 6, 5)]

    def pairs(images):
        return sorted(near_duplicates([signature(pixels) for pixels in images] + [None]))

    assert pairs(prints + copies + blanks) == [(n, len(prints) + n) for n in range(4)]
    assert pairs(framed) == []
    assert pairs(pages) == [(0, 2)]


def test_many_copies_of_one_image_cost_few_pairs(prints):
    pairs = list(near_duplicates([signature(prints[0])] * 500))
    assert {place for pair in pairs for place in pair} == set(range(500))
    assert len(pairs) < 5 * 500


def test_copies_under_two_ids_share_a_fold(prints, tmp_path):
    samples = []
    for n, (pixels, person, fold) in enumerate([(0, "a", 1), (1, "a", 1), (0, "b", 2), (2, "c", 2)]):
        cv2.imwrite(str(tmp_path / f"{n}.png"), prints[pixels])
        samples.append(Sample(tmp_path / f"{n}.png", person=person, fold=fold))
    assert [sample.fold for sample in assign_folds(samples)] == [1, 1, 1, 2]


def test_socofings_repeated_images(data):
    repeated = [
        {"64", "203", "219", "249"},
        {"92", "204", "418"},
        {"363", "376"},
        {"511", "553", "554", "577"},
    ]
    samples = [replace(sample, fold=None) for sample in load_dataset(data / "socofing")]
    people = defaultdict(set)
    for sample in assign_folds(samples):
        people[sample.group].add(sample.person)
    assert sorted(map(sorted, repeated)) == sorted(
        sorted(group) for group in people.values() if len(group) > 1
    )


def test_a_person_in_two_datasets_is_counted_once():
    rows = [("a", "017"), ("b", "17"), ("b", "18"), ("b", None)]
    samples = [Sample(Path(f"{i}.png"), person=person, dataset=name) for i, (name, person) in enumerate(rows)]
    assert count_people(samples) == 2
