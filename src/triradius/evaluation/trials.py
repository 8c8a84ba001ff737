"""Running models on a dataset's prints, through the path that `classify` takes."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from triradius.batch.parallel import Crashed, map_files
from triradius.datasets import load_dataset, read_sample
from triradius.datasets.samples import Sample
from triradius.decision.decider import Decider
from triradius.decision.prediction import Prediction
from triradius.errors import DataError, ModelError
from triradius.evaluation.exposure import Exposure, image_digest
from triradius.model.model import Look, Model, load_model
from triradius.reading.prints import Print, Unreadable

Result = TypeVar("Result")

#: Datasets, each a path in any form that `load_dataset` takes, or single samples; or one such path.
Data = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Sample]

#: Called with the name of a stage, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]

FOLD_FILES = "fold-*.onnx"


def ignore(*_: object) -> None:
    """A callback for those who want no progress or messages."""


@dataclass(frozen=True, slots=True)
class Reading:
    """The caller's word on the images."""

    ppi: float | None = None
    mirrored: bool = False

    def read(self, sample: Sample) -> Print | Unreadable:
        return read_sample(sample, ppi=self.ppi, mirrored=self.mirrored)


class Failure(NamedTuple):
    """A sample that gave no pixels, and why."""

    source: str
    message: str


@dataclass(frozen=True, slots=True)
class Observation:
    """What a network made of one sample. It does not depend on the calibration or the decision rule."""

    sample: Sample
    digest: bytes
    look: Look


@dataclass(frozen=True, slots=True)
class Trial:
    """A model, and the prints that it is scored on."""

    model: Model
    observations: Sequence[Observation]

    def predictions(self, decider: Decider) -> list[Prediction]:
        """The rows that `classify` would give, but that each `person` is qualified by their dataset."""
        no_pixels = np.empty((0, 0), np.uint8)

        def predict(sample: Sample, look: Look) -> Prediction:
            person = None if sample.person is None else f"{sample.dataset}/{sample.person}"
            image = Print(no_pixels, str(sample.path), sample.index, person=person, finger=sample.finger)
            return self.model.predict(image, look, decider)

        return [predict(seen.sample, seen.look) for seen in self.observations]


def items_in(data: Data) -> list[Path | Sample]:
    items = [data] if isinstance(data, str | os.PathLike) else data
    return [item if isinstance(item, Sample) else Path(item) for item in items]


def samples_in(data: Data) -> list[Sample]:
    """The samples of every dataset in order; a print that is listed twice counts once."""
    samples: dict[tuple[str, int], Sample] = {}
    names: Counter[str] = Counter()
    for item in items_in(data):
        own = [item] if isinstance(item, Sample) else load_dataset(item)
        if not isinstance(item, Sample):
            name = own[0].dataset
            names[name] += 1
            if names[name] > 1:  # Two folders of one name must not pool each other's people and fingers.
                own = [replace(sample, dataset=f"{name} ({names[name]})") for sample in own]
        for sample in own:
            samples.setdefault(identity(sample), sample)
    return list(samples.values())


def identity(sample: Sample) -> tuple[str, int]:
    """Which print of which file, however its path was written."""
    return os.path.realpath(sample.path), sample.index


def read_each(
    work: Callable[[Sample, Print], Result],
    samples: Sequence[Sample],
    reading: Reading,
    jobs: int | None,
    progress: Progress,
    stage: str = "Reading prints",
) -> tuple[list[tuple[Sample, Result]], list[Failure]]:
    """`work` on each print that can be read, in worker processes, and the samples that cannot."""
    results, failures = [], []
    mapped = map_files(partial(_read_and, work, reading), samples, jobs)
    for done, (sample, result) in enumerate(mapped, 1):
        if isinstance(result, Unreadable | Crashed):
            failures.append(Failure(str(sample.path), result.message))
        else:
            results.append((sample, result))
        progress(stage, done, len(samples))
    if not results:
        raise DataError(" ".join(["No print could be read.", *(": ".join(first) for first in failures[:1])]))
    return results, failures


def _read_and(
    work: Callable[[Sample, Print], Result], reading: Reading, sample: Sample
) -> Result | Unreadable:
    image = reading.read(sample)
    return work(sample, image) if isinstance(image, Print) else image


def load_folds(folder: Path) -> list[Model]:
    """The fold models that were kept in a folder."""
    models = [load_model(path) for path in sorted(folder.glob(FOLD_FILES))]
    if not models:
        raise ModelError(
            f"{folder} holds no {FOLD_FILES} files. Give a model file, or a --keep-folds folder."
        )
    if len({(model.classes, model.manifest.fuzzy, model.manifest.recipe) for model in models}) > 1:
        raise ModelError(f"The fold models in {folder} come from different recipes; keep those of one run.")
    return models


def run_trials(
    models: Sequence[Model],
    samples: Sequence[Sample],
    reading: Reading,
    jobs: int | None = None,
    progress: Progress = ignore,
) -> tuple[list[Trial], list[Failure]]:
    """Give each print to one of `models`: if possible, one that knows neither it nor its person."""
    exposures = [Exposure(model.manifest.training) for model in models]
    work = partial(_look, models, [exposure.images for exposure in exposures])
    results, failures = read_each(work, samples, reading, jobs, progress)
    digests = [digest for _, (digest, _) in results]
    seen = [exposure.seen([sample for sample, _ in results], digests) for exposure in exposures]
    folds = [model.manifest.training.get("held_out_fold") for model in models]
    given: list[list[Observation]] = [[] for _ in models]
    for place, (sample, (digest, looks)) in enumerate(results):
        _, _, chosen = min((seen[i][place].person, folds[i] != sample.fold, i) for i in looks)
        given[chosen].append(Observation(sample, digest, looks[chosen]))
    return [Trial(model, own) for model, own in zip(models, given, strict=True) if own], failures


def _look(
    models: Sequence[Model], known: Sequence[set[bytes]], _: Sample, image: Print
) -> tuple[bytes, dict[int, Look]]:
    """The image's digest, and the look of each model that has not seen it (or of all, if all have)."""
    digest = image_digest(image)
    fresh = [i for i, images in enumerate(known) if digest not in images] or range(len(models))
    return digest, {i: models[i].look([image])[0] for i in fresh}
