import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from triradius.datasets import load_dataset
from triradius.datasets.samples import Sample
from triradius.evaluation.exposure import Exposure, image_digest, is_among, record
from triradius.patterns import PATTERNS, SEXES
from triradius.reading.prints import Print


def table(name, seed, people=40, fingers=5):
    rng = np.random.default_rng(seed)
    return [
        Sample(
            Path("x"),
            label=PATTERNS[rng.integers(5)],
            sex=SEXES[sex],
            person=str(person),
            finger=finger,
            dataset=name,
        )
        for person, sex in enumerate(rng.integers(2, size=people), 1)
        for finger in range(1, fingers + 1)
    ]


def fresh(samples, seed):
    rng = np.random.default_rng(seed)
    return [rng.bytes(5) for _ in samples]


def people_seen(trained, scored):
    """Whether each scored print is of a known person, when no image is shared."""
    exposure = Exposure(record(trained, fresh(trained, 1)))
    return [seen.person for seen in exposure.seen(scored, fresh(scored, 2))]


def test_an_image_is_known_through_a_decoders_rounding_and_by_a_digest_of_format_1():
    pixels = np.random.default_rng(0).integers(1, 255, (200, 200), np.uint8)
    rounded, digest = pixels.copy(), image_digest(Print(pixels))
    rounded[7, 9] += 1
    known = Exposure(record([], [digest])).images
    assert is_among(image_digest(Print(rounded)), known) and not is_among(
        image_digest(Print(pixels.T)), known
    )
    assert is_among(digest, {hashlib.sha256(b"(200, 200)" + pixels.tobytes()).digest()[:5]})


def test_a_digest_follows_the_pixels_alone():
    pixels = np.random.default_rng(0).integers(256, size=(6, 4), dtype=np.uint8)
    digest = image_digest(Print(pixels, "a.png", ppi=500))
    assert image_digest(Print(pixels.copy(), "b.tif")) == digest
    assert image_digest(Print(pixels[:, ::-1], mirrored=True)) == digest
    assert image_digest(Print(pixels.reshape(4, 6))) != digest


def test_one_known_image_marks_its_person_under_any_id():
    trained, scored = table("a", 1), [replace(s, person=f"x{s.person}") for s in table("b", 2)]
    known, digests = fresh(trained, 1), fresh(scored, 2)
    digests[0] = known[77]
    seen = Exposure(record(trained, known)).seen(scored, digests)
    assert seen[:6] == [(True, True), *[(False, True)] * 4, (False, False)]
    assert not any(map(any, seen[6:]))


def test_new_images_of_the_same_people_are_known_in_a_renamed_dataset():
    scored = [replace(s, dataset="renamed", person=s.person.zfill(3)) for s in table("a", 1)]
    assert people_seen(table("a", 1)[:100], scored) == [True] * 100 + [False] * 100


@pytest.mark.parametrize("name", ["a", "b"])
def test_two_datasets_that_both_count_from_one_share_nobody(name):
    assert not any(any(people_seen(table("a", 1), table(name, seed))) for seed in range(2, 22))


def test_tables_in_the_same_regular_order_share_nobody():
    def regular(name):
        return [
            Sample(Path("x"), label=PATTERNS[i % 5], sex=SEXES[i < 50], person=str(i), finger=1, dataset=name)
            for i in range(100)
        ]

    assert not any(people_seen(regular("a"), regular("b")))


@pytest.mark.parametrize(
    ("person", "name", "known"),
    [
        ("7", "a", True),
        ("7", "b", False),
        ("subject_007", "b", False),
        ("Ann Lee", "b", True),
        ("ID-83920174", "b", True),
    ],
)
def test_without_facts_an_id_needs_the_same_dataset_or_to_be_distinctive(person, name, known):
    sample = Sample(Path("x"), person=person, dataset="a")
    assert people_seen([sample], [replace(sample, dataset=name)]) == [known]


def test_the_record_of_6000_prints_is_small_and_names_nobody():
    samples = [replace(s, person=f"Person Name {s.person}") for s in table("a", 1, 600, 10)]
    text = json.dumps(record(samples, fresh(samples, 1)))
    assert len(text) < 50_000
    assert "Person Name" not in text


def test_a_model_with_no_record_has_seen_nothing():
    assert Exposure({}).seen(table("a", 1)[:1], [b"12345"]) == [(False, False)]


def test_real_datasets_share_people_only_where_they_do(data):
    small, rolled, socofing, altered, minex = (
        load_dataset(data / name)
        for name in ("sd4-small", "sd4-rolled", "socofing", "socofing-altered", "repeats/minex")
    )
    known = {sample.person for sample in small}
    assert people_seen(small, rolled) == [sample.person in known for sample in rolled]
    assert sum(people_seen(altered, socofing)) == 800
    assert not any(people_seen(rolled, socofing) + people_seen(socofing, rolled) + people_seen(rolled, minex))
