"""Running models on a dataset's prints, through the path that `classify` takes."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from triradius.batch.prints import Job, each_input
from triradius.datasets import load_dataset
from triradius.datasets.samples import Sample
from triradius.decision.decider import Decider
from triradius.decision.prediction import Prediction
from triradius.errors import DataError, ModelError
from triradius.evaluation.exposure import Exposure, image_digest, is_among
from triradius.model.model import Inference, Model, Options, load_model
from triradius.pipeline import NO_SUCH_PART, Analysis, Input, decide
from triradius.reading.prints import Print, Unreadable

Result = TypeVar("Result")

#: Datasets, each a path in any form that `load_dataset` takes, or single samples; or one such path.
Data = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Sample]

#: Called with the name of a stage, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]

FOLD_FILES = "fold-*.onnx"
MODEL_LABELS = (
    "The labels were made by a model, so they cannot measure or calibrate one. Give labels that a person "
    "chose, such as the reviewed prints of `triradius serve`."
)


def ignore(*_: object) -> None:
    """A callback for those who want no progress or messages."""


class Failure(NamedTuple):
    """A sample that gave no pixels, and why."""

    source: str
    message: str


@dataclass(frozen=True, slots=True)
class Observation:
    """What a network made of one sample. It does not depend on the calibration or the decision rule."""

    sample: Sample
    digest: bytes
    inference: Inference


@dataclass(frozen=True, slots=True)
class Trial:
    """A model, and the prints that it is scored on."""

    model: Model
    observations: Sequence[Observation]

    def predictions(self, decider: Decider) -> list[Prediction]:
        """The rows that `classify` would give, but that each `person` is qualified by their dataset."""
        return [
            decide(
                seen.inference,
                decider,
                source=str(sample.path),
                index=sample.index,
                part=sample.part,
                person=None if sample.person is None else f"{sample.dataset}/{sample.person}",
                finger=sample.finger,
                model=self.model.id,
            )
            for seen in self.observations
            for sample in [seen.sample]
        ]


def items_in(data: Data) -> list[Path | Sample]:
    items = [data] if isinstance(data, str | os.PathLike) else data
    return [item if isinstance(item, Sample) else Path(item) for item in items]


def samples_in(data: Data) -> list[Sample]:
    """The samples of every dataset in order; a print that is listed twice counts once."""
    samples: dict[tuple[str, int, int | None], Sample] = {}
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


def without_model_labels(samples: list[Sample]) -> tuple[list[Sample], int]:
    """The samples less any label that a model made, and how many lost one.

    A model that is scored or calibrated on a model's answers only learns that it agrees with itself.
    """
    kept = [replace(s, label=None, second_label=None, sex=None) if s.by_model else s for s in samples]
    return kept, sum(sample.by_model for sample in samples)


def identity(sample: Sample) -> tuple[str, int, int | None]:
    """Which print of which file, however its path was written."""
    return os.path.realpath(sample.path), sample.index, sample.part


def read_each(
    work: Callable[[Analysis], Result],
    samples: Sequence[Sample],
    model: Model | None,
    options: Options,
    jobs: int | None,
    progress: Progress,
    stage: str = "Reading prints",
) -> tuple[list[tuple[Sample, Result]], list[Failure]]:
    """`work` on each sample's print, in the pool, and the samples that gave none. A file is read once.

    `model` is None if `work` asks for no model's answer.
    """
    files: dict[tuple[Path, bool | None], list[Sample]] = defaultdict(list)
    for sample in samples:
        # A label goes with the way that its row says the image was read, whatever the option says.
        files[sample.path, options.get("mirrored") if sample.mirrored is None else sample.mirrored].append(
            sample
        )
    inputs = [
        Input(
            path,
            partial(_as_listed, {(s.index, s.part): s for s in own}),
            {s.index for s in own},
            mirrored=mirrored,
        )
        for (path, mirrored), own in files.items()
    ]
    reading = Options(ppi=options.get("ppi"), raw=options.get("raw"))
    job = Job(partial(_if_readable, work), reading, infers=model is not None)
    found: dict[Sample, Result | Unreadable] = {}
    with closing(each_input(job, inputs, model or load_model(), jobs)) as mapped:
        for own, (_, results) in zip(files.values(), mapped, strict=True):
            images: dict[int, dict[int | None, Result | Unreadable]] = defaultdict(dict)
            for index, part, result in results:
                images[index][part] = result
            found |= {sample: _result_for(sample, images[sample.index]) for sample in own}
            progress(stage, len(found), len(samples))
    read, failures = [], []
    for sample in samples:
        if isinstance(result := found[sample], Unreadable):
            failures.append(Failure(str(sample.path), result.message))
        else:
            read.append((sample, result))
    if not read:
        raise DataError(" ".join(["No print could be read.", *(": ".join(first) for first in failures[:1])]))
    return read, failures


def _as_listed(
    samples: dict[tuple[int, int | None], Sample], image: Print | Unreadable
) -> Print | Unreadable:
    sample = samples.get((image.index, image.part))
    return replace(image, person=sample.person, finger=sample.finger or image.finger) if sample else image


def _if_readable(
    work: Callable[[Analysis], Result], analysis: Analysis
) -> tuple[int, int | None, Result | Unreadable]:
    image = analysis.image
    return image.index, image.part, work(analysis) if isinstance(image, Print) else image


def _result_for(sample: Sample, parts: dict[int | None, Result | Unreadable]) -> Result | Unreadable:
    """A sample's own among the results for its image. A label must never go to another finger."""
    first, *others = parts.values()
    if sample.part in parts:
        return parts[sample.part]
    if not others and (sample.part is None or isinstance(first, Unreadable)):
        return first
    if sample.part is None:
        return Unreadable("several_fingers", "It holds several fingers. Say which in a column headed 'part'.")
    return Unreadable("missing", NO_SUCH_PART.format(sample.part))


def observe(analysis: Analysis) -> Inference:
    """A model's inference, without the features, which are too large to keep for every print."""
    return analysis.inference._replace(features=None)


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
    options: Options,
    jobs: int | None = None,
    progress: Progress = ignore,
) -> tuple[list[Trial], list[Failure]]:
    """Give each print to one of `models`: if possible, one that knows neither it nor its person."""
    exposures = [Exposure(model.manifest.training) for model in models]
    work = partial(_observe, models, [exposure.images for exposure in exposures])
    results, failures = read_each(work, samples, models[0], options, jobs, progress)
    digests = [digest for _, (digest, _) in results]
    seen = [exposure.seen([sample for sample, _ in results], digests) for exposure in exposures]
    folds = [model.manifest.training.get("held_out_fold") for model in models]
    given: list[list[Observation]] = [[] for _ in models]
    for place, (sample, (digest, inferences)) in enumerate(results):
        _, _, chosen = min((seen[i][place].person, folds[i] != sample.fold, i) for i in inferences)
        given[chosen].append(Observation(sample, digest, inferences[chosen]))
    return [Trial(model, own) for model, own in zip(models, given, strict=True) if own], failures


def _observe(
    models: Sequence[Model], known: Sequence[set[bytes]], analysis: Analysis
) -> tuple[bytes, dict[int, Inference]]:
    """The image's digest, and the inference of each model that has not seen it (or of all, if all have)."""
    digest = image_digest(cast(Print, analysis.image))
    fresh = [i for i, images in enumerate(known) if not is_among(digest, images)] or range(len(models))
    return digest, {i: observe(analysis.under(models[i])) for i in fresh}
