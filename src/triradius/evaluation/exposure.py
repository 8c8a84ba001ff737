"""Which images and people a model has seen, kept as short one-way digests in its manifest.

An image is known by its pixels, so a new name or a lossless re-save changes nothing. A person is known
by any image of theirs, or by their id. A serial number means nothing across datasets until something shows
that both number the same people: the same name with no facts against it, or facts (each person's sex, each
finger's label) that agree far beyond chance.
"""

import base64
import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from triradius.datasets.groups import plain_id
from triradius.datasets.samples import Sample
from triradius.reading.prints import Print

_IMAGE_BYTES = 5
_PERSON_BYTES = 4
_KEY_BYTES = 3
#: Facts are only evidence about the numbering, so a sample of them does.
_MOST_FACTS = 1000
#: How often two tables of the same people are taken to differ on a fact.
_DISCREPANCY = 0.02
#: The log of the odds at which agreeing facts show the same numbering.
_CONVINCING = math.log(1000)


class Seen(NamedTuple):
    """Whether a model has seen this very image, and whether it has seen the person."""

    image: bool
    person: bool


def image_digest(image: Print) -> bytes:
    """Two digests of the pixels as the file holds them, joined: of every pixel, and of 4×4 mean greys.

    A manifest keeps the second, since a few of a WSQ's pixels round otherwise on another processor or in
    another decoder. Those of format 1 hold the first.
    """
    pixels = image.pixels[:, ::-1] if image.mirrored else image.pixels
    rows, columns = (np.arange(4) * side // 4 for side in pixels.shape)
    sums = np.add.reduceat(np.add.reduceat(pixels, columns, 1, np.uint32), rows, 0, np.int64)
    return b"".join(
        hashlib.sha256(repr(pixels.shape).encode() + values.tobytes()).digest()[:_IMAGE_BYTES]
        for values in (pixels, (sums * 16 // pixels.size).astype(np.uint8))
    )


def is_among(digest: bytes, images: Container[bytes]) -> bool:
    """Whether an `image_digest` is one of `Exposure.images`."""
    return digest[:_IMAGE_BYTES] in images or digest[-_IMAGE_BYTES:] in images


def count_datasets(samples: Sequence[Sample]) -> list[dict[str, Any]]:
    """The name of each dataset, and how many prints and people it gave."""
    return [
        {"name": name, "prints": len(own), "people": len({samples[i].person for i in own} - {None})}
        for name, own in _by_dataset(samples).items()
    ]


def record(samples: Sequence[Sample], digests: Iterable[bytes]) -> dict[str, Any]:
    """What a manifest keeps about the prints that a model has seen."""
    facts = {key + value for kind in _facts(samples) for key, value in kind.items()}
    return {
        "datasets": count_datasets(samples),
        "digests": {
            "images": _pack(digest[-_IMAGE_BYTES:] for digest in digests),
            "people": _pack(_person(sample) for sample in samples if sample.person is not None),
            "facts": _pack(sorted(facts)[:_MOST_FACTS]),
        },
    }


class Exposure:
    """What one model was trained and calibrated on, from the `training` of its manifest."""

    def __init__(self, training: Mapping[str, Any]) -> None:
        calibration = training.get("calibration", {})
        self._names = {data["name"] for part in (training, calibration) for data in part.get("datasets", ())}
        stored = [part["digests"] for part in (training, calibration) if "digests" in part]
        self.images = {item for part in stored for item in _unpack(part["images"], _IMAGE_BYTES)}
        self._people = {item for part in stored for item in _unpack(part["people"], _PERSON_BYTES)}
        self._facts = {item for part in stored for item in _unpack(part["facts"], _KEY_BYTES + 1)}
        self._keys = {fact[:_KEY_BYTES] for fact in self._facts}

    def seen(self, samples: Sequence[Sample], digests: Sequence[bytes]) -> list[Seen]:
        """For each print, whether the model has seen the image and the person."""
        images = [is_among(digest, self.images) for digest in digests]
        people = [False] * len(samples)
        for name, numbers in _by_dataset(samples).items():
            named = {
                number: _person(samples[number]) for number in numbers if samples[number].person is not None
            }
            known = {person for number, person in named.items() if images[number]}
            evidence = self._evidence([samples[number] for number in numbers])
            same_numbering = evidence >= (0 if name in self._names else _CONVINCING)
            for number, person in named.items():
                if person in self._people and (same_numbering or _distinctive(samples[number])):
                    known.add(person)
            for number, person in named.items():
                people[number] = person in known
        return list(map(Seen, images, people))

    def _evidence(self, samples: Sequence[Sample]) -> float:
        """The log of the odds that these samples number their people as the model's data did.

        A fact counts only as far as the row before it does not give it away, since two unrelated tables
        may both list the men first, or both cycle through the classes.
        """
        evidence = 0.0
        for facts in _facts(samples):
            values = list(facts.values())
            steps, starts = Counter(pairwise(values)), Counter(values[:-1])
            for key, step in zip(list(facts)[1:], pairwise(values), strict=True):
                if key in self._keys:
                    chance = min(steps[step] / starts[step[0]], 1 - _DISCREPANCY)
                    agrees = key + facts[key] in self._facts
                    evidence += math.log(
                        (1 - _DISCREPANCY) / chance if agrees else _DISCREPANCY / (1 - chance)
                    )
        return evidence


def _facts(samples: Sequence[Sample]) -> tuple[dict[bytes, bytes], dict[bytes, bytes]]:
    """Digests of each person's sex and of each finger's label, in the order of the samples."""
    sexes, labels = {}, {}
    for sample in samples:
        if sample.person is None:
            continue
        if sample.sex:
            sexes[_digest(_KEY_BYTES, "sex", _person(sample))] = _digest(1, sample.sex)
        if sample.label and (finger := sample.finger or sample.finger_id):
            labels[_digest(_KEY_BYTES, "label", _person(sample), finger)] = _digest(1, sample.label)
    return sexes, labels


def _person(sample: Sample) -> bytes:
    return _digest(_PERSON_BYTES, "person", plain_id(str(sample.person)))


def _distinctive(sample: Sample) -> bool:
    """Whether the id is a name or a long code, unlike `7`, `subject_007`, `s1-7` or `B`."""
    person = str(sample.person)
    digits = "".join(re.findall(r"[1-9]\d*", person))
    return len(digits) > 6 or (len(person) > 2 and not re.search(r"\d", person))


def _by_dataset(samples: Sequence[Sample]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for number, sample in enumerate(samples):
        numbers[sample.dataset].append(number)
    return numbers


def _digest(size: int, *parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()[:size]


def _pack(digests: Iterable[bytes]) -> str:
    return base64.b64encode(b"".join(sorted(set(digests)))).decode()


def _unpack(text: str, size: int) -> list[bytes]:
    data = base64.b64decode(text)
    return [data[start : start + size] for start in range(0, len(data), size)]
