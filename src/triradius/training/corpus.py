"""The prints of one training run: checked, read and prepared once, and dealt into folds."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from triradius.datasets import find_table, load_dataset
from triradius.datasets.duplicates import signature
from triradius.datasets.folds import assign_folds
from triradius.datasets.groups import find_groups
from triradius.datasets.layouts import sd4_sample, socofing_sample
from triradius.datasets.samples import Sample
from triradius.decision.calibration import Truth
from triradius.decision.refusals import Refusal
from triradius.errors import DataError, UsageError
from triradius.evaluation.exposure import image_digest
from triradius.evaluation.trials import (
    MODEL_LABELS,
    Data,
    Failure,
    Progress,
    identity,
    ignore,
    items_in,
    read_each,
    samples_in,
)
from triradius.evaluation.truth import check_labels, label_column, truth_of
from triradius.model.model import Options
from triradius.patterns import PATTERNS, SCHEMES, TENTED_ARCH
from triradius.pipeline import Analysis
from triradius.reading import read_prints
from triradius.reading.files import RECORD_SUFFIXES, SUFFIXES, find_files, suffix_of
from triradius.reading.prints import Print
from triradius.training.recipe import AnyRecipe, Example

#: One print of each class for each fold.
FEWEST_OF_A_CLASS = 4

_SEVERAL_PRINTS = RECORD_SUFFIXES | {".tif", ".tiff", ".pdf"}

#: Scored prints are those of DATA that have a label. An anonymous print is an unlabelled one that no table
#: describes: it may be of anyone, so it reaches the final model alone.
Role = Literal["scored", "training", "unlabelled", "anonymous"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One print of a corpus. If the recipe refused it, `prepared` is the `Refusal`."""

    sample: Sample
    role: Role
    truth: Truth
    digest: bytes
    prepared: Any

    @property
    def usable(self) -> bool:
        return not isinstance(self.prepared, Refusal)


@dataclass(frozen=True, slots=True)
class Corpus:
    """Prints that are ready to train on. It pickles, and serves any recipe whose `prepare` is the same."""

    entries: Sequence[Entry]
    #: The recipe's classes; or four of its five, where no label tells tented arches from plain ones.
    classes: tuple[str, ...]
    seed: int
    reading: Options
    unreadable: Sequence[Failure]
    #: Rows without a label, for a recipe that has no use for them.
    left_out: int
    #: Prints that left the fold that their table gave, to join a copy of one of their person's images.
    moved: int

    @property
    def folds(self) -> list[int]:
        """The folds that hold scored prints."""
        return sorted({entry.sample.fold or 0 for entry in self.entries if entry.role == "scored"})

    def training(self, fold: int | None) -> list[Entry]:
        """What the model that holds out `fold` may see; with None, everything."""
        return [e for e in self.entries if fold is None or (e.sample.fold != fold and e.role != "anonymous")]

    def held_out(self, fold: int | None) -> list[Entry]:
        return [entry for entry in self.entries if entry.role == "scored" and entry.sample.fold == fold]


class _Prepared(NamedTuple):
    digest: bytes
    signature: np.ndarray
    prepared: Any


def examples_of(entries: Sequence[Entry]) -> list[Example[Any]]:
    """The entries that the recipe can use, as it takes them."""
    return [Example(entry.sample, entry.truth, entry.prepared) for entry in entries if entry.usable]


def gather(
    recipe: AnyRecipe,
    data: Data,
    *,
    also_train: Data = (),
    unlabelled: Data = (),
    seed: int = 0,
    ppi: float | None = None,
    mirrored: bool | None = None,
    raw: tuple[int, int] | None = None,
    score_model_labels: bool = True,
    jobs: int | None = None,
    progress: Progress = ignore,
    on_unreadable: Callable[[Sequence[Failure]], None] = ignore,
) -> Corpus:
    """Read and prepare every print. Raises `DataError`, as early as it can, if the data cannot train.

    Unless `score_model_labels`, a print whose label a model made only trains.
    """
    given = samples_in(data)
    scored = [sample for sample in given if score_model_labels or not sample.by_model]
    if given and not scored:
        raise DataError(MODEL_LABELS)
    extra = [sample for sample in given if sample.by_model and not score_model_labels] + samples_in(
        also_train
    )
    roles, left_out = _roles(recipe, scored, extra, list(_unlabelled(recipe, unlabelled)))
    labelled = [sample for sample, role in roles.items() if role in ("scored", "training")]
    four_class_labels = recipe.classes == PATTERNS and all(sample.label != TENTED_ARCH for sample in labelled)
    classes = SCHEMES[4] if four_class_labels else recipe.classes
    check_labels(labelled, classes)
    _check_counts([truth_of(sample, classes) for sample in labelled], classes, "prints")
    find_groups(list(roles))  # A bad fold column is reported before the images are read.

    reading = Options(ppi=ppi, mirrored=mirrored, raw=raw)
    results, unreadable = read_each(
        partial(_prepare, recipe, seed), list(roles), None, reading, jobs, progress
    )
    on_unreadable(unreadable)
    folds = {sample.fold for sample, _ in results if roles[sample] == "scored"}
    # Data that is all in one fold, such as a part of a larger set, is dealt out afresh.
    samples = [replace(s, fold=None) if folds == {s.fold} else s for s, _ in results]
    dealt = assign_folds(samples, seed, signatures=[result.signature for _, result in results])
    entries = [
        Entry(
            placed,
            roles[sample],
            truth_of(sample, classes) if roles[sample] in ("scored", "training") else (),
            result.digest,
            result.prepared,
        )
        for placed, (sample, result) in zip(dealt, results, strict=True)
    ]
    moved = sum(before.fold not in (None, after.fold) for before, after in zip(samples, dealt, strict=True))
    corpus = Corpus(entries, classes, seed, reading, unreadable, left_out, moved)
    _check_usable(corpus)
    return corpus


def _roles(
    recipe: AnyRecipe, scored: list[Sample], extra: list[Sample], unlabelled: list[tuple[Sample, Role]]
) -> tuple[dict[Sample, Role], int]:
    """Each print once, in the first role that it is given, and how many rows are left out."""
    chosen: dict[tuple[str, int, int | None], tuple[Sample, Role]] = {}
    bare = []
    for sample, is_scored in [(s, True) for s in scored] + [(s, False) for s in extra]:
        if truth_of(sample, recipe.classes):
            chosen.setdefault(identity(sample), (sample, "scored" if is_scored else "training"))
        else:
            bare.append(sample)
    if not any(role == "scored" for _, role in chosen.values()):
        raise DataError(
            f"The {recipe.name} recipe needs a {label_column(recipe.classes)} for "
            "each print, and the data gives none."
        )
    for sample in bare if recipe.takes_unlabelled else ():
        chosen.setdefault(identity(sample), (sample, "unlabelled"))
    for sample, role in unlabelled:
        chosen.setdefault(identity(sample), (sample, role))
    return dict(chosen.values()), 0 if recipe.takes_unlabelled else len(bare)


def _unlabelled(recipe: AnyRecipe, paths: Data) -> Iterator[tuple[Sample, Role]]:
    """The prints in datasets, folders and files, with what a table or a name says of their owner."""
    for item in items_in(paths):
        if not recipe.takes_unlabelled:
            raise UsageError(f"The {recipe.name} recipe has no use for unlabelled prints.")
        if isinstance(item, Sample):
            yield item, "unlabelled"
        elif find_table(item) if item.is_dir() else suffix_of(item.name) not in SUFFIXES:
            yield from ((sample, "unlabelled") for sample in load_dataset(item))
        else:
            yield from _loose_prints(item)


def _loose_prints(top: Path) -> Iterator[tuple[Sample, Role]]:
    paths = [Path(path) for path in find_files([top])] if top.exists() else []
    if not paths:
        raise DataError(f"No prints were found at {top}.")
    name = (top if top.is_dir() else top.parent).resolve().name
    for path in paths:
        named = sd4_sample(path) or socofing_sample(path)
        if named and named.person is not None:
            yield replace(named, dataset=name), "unlabelled"
        else:
            indices = (
                [image.index for image in read_prints(path)]
                if suffix_of(path.name) in _SEVERAL_PRINTS
                else [0]
            )
            yield from ((Sample(path, index, dataset=name), "anonymous") for index in indices)


def generator_for(image: Print, seed: int) -> np.random.Generator:
    """Seeded by the pixels, so that neither the order of the prints nor the number of workers matters."""
    digest = hashlib.sha256(repr(image.pixels.shape).encode() + image.pixels.tobytes()).digest()
    return np.random.default_rng([seed, *digest[:5]])


def _prepare(recipe: AnyRecipe, seed: int, analysis: Analysis) -> _Prepared:
    image = cast(Print, analysis.image)
    try:
        prepared = analysis.refusal or recipe.prepare(image, generator_for(image, seed))
    except Refusal as refusal:
        prepared = refusal
    return _Prepared(image_digest(image), signature(image.pixels), prepared)


def _check_counts(truths: Sequence[Truth], classes: tuple[str, ...], what: str, advice: str = "") -> None:
    counts = Counter(truth[0] for truth in truths if truth)
    need = f"Training needs at least {FEWEST_OF_A_CLASS} of each of {', '.join(classes)}."
    few = [f"{counts[name] or 'none'} of {name}" for name in classes if counts[name] < FEWEST_OF_A_CLASS]
    if few and all(counts[name] >= FEWEST_OF_A_CLASS for name in counts) and counts:
        missing = " or ".join(name for name in classes if not counts[name])
        raise DataError(f"A class is missing: the data has no {what} of {missing}. {need}{advice}")
    if few:
        raise DataError(
            f"Too few {what} to train on: {counts.total()} in all, and {', '.join(few)}. {need}{advice}"
        )


def _check_usable(corpus: Corpus) -> None:
    refused = Counter(entry.prepared.reason for entry in corpus.entries if not entry.usable)
    advice = " Refused: " + ", ".join(f"{n} as {reason}" for reason, n in refused.most_common()) + "."
    truths = [entry.truth for entry in corpus.entries if entry.usable]
    _check_counts(truths, corpus.classes, "usable prints", advice if refused else "")
    if len({entry.sample.fold for entry in corpus.entries if entry.role == "scored" and entry.usable}) < 2:
        raise DataError(
            "Too few people to score and calibrate a model: a person's "
            "prints and copies of one image stay in "
            "one fold, and the usable prints fill only one."
        )
    for fold in corpus.folds:
        present = {entry.truth[0] for entry in corpus.training(fold) if entry.usable and entry.truth}
        if absent := [name for name in corpus.classes if name not in present]:
            raise DataError(
                f"Every usable print of {absent[0]} is in fold {fold}, so the model that holds that fold out "
                f"would have none to learn from. Add {absent[0]} prints of other people."
            )
