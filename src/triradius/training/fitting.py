"""Fitting the networks of one run, side by side, with the same bytes however many work at once."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from triradius.batch.parallel import count_cores, map_items
from triradius.batch.worker import Lost
from triradius.decision.calibration import merging
from triradius.errors import TriradiusError, UsageError
from triradius.evaluation.trials import Progress
from triradius.model.features import FeatureSpec
from triradius.training.checkpoints import checkpoints_in
from triradius.training.corpus import Corpus, examples_of
from triradius.training.export import export_network
from triradius.training.recipe import AnyRecipe, Fitted

_STATUS = np.dtype([("stage", "U60"), ("done", "i8"), ("total", "i8")])
_POLL_SECONDS = 0.25


@dataclass(frozen=True, slots=True)
class Fit:
    """One trained network, as ONNX without a manifest."""

    network: bytes
    features: FeatureSpec
    history: dict[str, list[float]]


_Fitter = Callable[[int | None, Progress], Fit]


def fit_all(
    recipe: AnyRecipe,
    corpus: Corpus,
    folds: Sequence[int | None],
    jobs: int | None,
    progress: Progress,
    checkpoints: Path | None = None,
) -> Iterator[Fit]:
    """A fit for each fold to hold out, in order; None holds nothing out."""

    def report(place: int, stage: str, done: int, total: int) -> None:
        progress(f"Model {place + 1} of {len(folds)}: {stage}", done, total)

    with tempfile.TemporaryDirectory(prefix="triradius-") as scratch:
        fit = partial(_fit, recipe, corpus, checkpoints or Path(scratch))
        if (jobs or count_cores()) == 1 or torch.cuda.is_available():
            yield from (fit(fold, partial(report, place)) for place, fold in enumerate(folds))
        else:
            yield from _side_by_side(fit, folds, jobs, report, Path(scratch, "progress"))


def _side_by_side(
    fit: _Fitter,
    folds: Sequence[int | None],
    jobs: int | None,
    report: Callable[[int, str, int, int], None],
    path: Path,
) -> Iterator[Fit]:
    """Each worker notes how far it is in a file that all map; the earliest unfinished fit is shown."""
    statuses = np.memmap(path, _STATUS, "w+", shape=len(folds))
    shown, finished = 0, threading.Event()

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            stage, done, total = statuses[shown].item()
            report(shown, stage or "starting", done, total or 1)

    # With this thread running the workers start afresh, not as forks, which PyTorch does not survive.
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        for (place, _), result in map_items(partial(_fit_apart, fit, path), [*enumerate(folds)], jobs, 1):
            if isinstance(result, Lost):
                raise TriradiusError("A training process died, probably out of memory. Give fewer --jobs.")
            shown = min(place + 1, len(folds) - 1)
            yield result
    finally:
        finished.set()
        watcher.join()
        statuses = np.zeros(0, _STATUS)  # type: ignore[assignment]  # Windows cannot delete a mapped file.


def _fit_apart(fit: _Fitter, path: Path, task: tuple[int, int | None]) -> Fit:
    place, fold = task
    statuses = np.memmap(path, _STATUS, "r+")

    def note(stage: str, done: int, total: int) -> None:
        statuses[place] = stage, done, total

    return fit(fold, note)


def _fit(recipe: AnyRecipe, corpus: Corpus, checkpoints: Path, fold: int | None, progress: Progress) -> Fit:
    with repeatable(corpus.seed), checkpoints_in(checkpoints):
        fitted = recipe.fit(
            examples_of(corpus.training(fold)), corpus.seed, progress, examples_of(corpus.held_out(fold))
        )
        if not all(weights.isfinite().all() for weights in fitted.network.state_dict().values()):
            raise UsageError("Training diverged: the weights are no longer numbers. Lower the learning rate.")
        if corpus.classes != recipe.classes:
            fitted = _in_scheme(fitted, recipe.classes, corpus.classes)
        return Fit(export_network(fitted), fitted.features or recipe.features, fitted.history)


def _in_scheme(fitted: Fitted, classes: tuple[str, ...], scheme: tuple[str, ...]) -> Fitted:
    attachments = {
        name: _in_scheme(part, classes, scheme) if isinstance(part, Fitted) else part
        for name, part in fitted.attachments.items()
    }
    return replace(fitted, network=_Merged(fitted, classes, scheme), attachments=attachments)


class _Merged(torch.nn.Module):
    """A network that answers in a coarser scheme: each class's probability is the sum of its parts'."""

    def __init__(self, fitted: Fitted, classes: tuple[str, ...], scheme: tuple[str, ...]) -> None:
        super().__init__()
        self.network = fitted.network
        self._place = fitted.outputs.index("logits")
        self._parts = [np.flatnonzero(column).tolist() for column in merging(classes, scheme).T]

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        result = self.network(features)
        outputs = list(result) if isinstance(result, tuple) else [result]
        logits = outputs[self._place]
        outputs[self._place] = torch.stack([logits[:, part].logsumexp(1) for part in self._parts], 1)
        return tuple(outputs)


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """One thread, since sums come out differently on several, and a seeded generator; both are put back."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1), torch.random.fork_rng(range(torch.cuda.device_count())):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)
