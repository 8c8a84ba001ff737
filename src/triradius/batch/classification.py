"""Classifying many files, on every core or on a Dask cluster."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Unpack

from triradius.batch.inputs import Inputs
from triradius.batch.parallel import Crashed, map_batches
from triradius.decision.decider import Decider
from triradius.decision.prediction import Prediction
from triradius.errors import UsageError
from triradius.model.model import Look, Model, Options, load_model
from triradius.reading import check_ppi, read_prints
from triradius.reading.prints import Print, Unreadable

#: Pixels that a worker gathers before it runs the network: eight prints of 512×512.
_GROUP = 8 * 512 * 512
#: The reason in the row of a path that does not exist.
MISSING = "missing"


def classify_files(
    paths: Iterable[str | os.PathLike[str]],
    model: Model | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Iterator[Prediction]:
    """Classify files and folders on `jobs` processes (one a core by default), or on a Dask cluster.

    Yields what `triradius classify` prints, in the same order. `paths` may be endless: it is read a little
    ahead, on another thread.
    """
    inputs = Inputs([paths] if isinstance(paths, str | os.PathLike) else paths)
    with closing(
        classify_batches(inputs.files(), model or load_model(), options, jobs, scheduler)
    ) as batches:
        for batch in batches:
            yield from inputs.identify(batch)


def classify_batches(
    files: Iterable[str],
    model: Model,
    options: Options,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[list[Prediction], None, None]:
    """The predictions for `files` in order, a few whole files at a time."""
    model.decider(**options)
    check_ppi(options.get("ppi"))
    work = partial(_classify, model, options)
    if scheduler is None:
        batches = map_batches(work, files, jobs)
    elif jobs is not None:
        raise UsageError("Give --jobs or --scheduler, not both: a cluster's workers set its size.")
    else:
        from triradius.batch.remote import map_on_cluster

        batches = map_on_cluster(work, files, scheduler)
    with closing(batches):
        for pairs in batches:
            rows: list[Prediction] = []
            for path, result in pairs:
                if isinstance(result, Crashed):
                    failure = Unreadable(result.reason, result.message, path)
                    result = [model.predict(failure, Look(), model.decider(**options))]
                elif scheduler and result[0].reason == MISSING and os.path.isfile(path):  # noqa: PTH113
                    raise UsageError(f"A worker cannot see {path}. Mount the files at the same path on each.")
                rows += result
            yield rows


def _classify(model: Model, options: Options, paths: list[str]) -> list[list[Prediction]]:
    """A worker's job: the predictions for each path."""
    decider = model.decider(**options)
    results: list[list[Prediction]] = [[] for _ in paths]
    for group in _read_in_groups(paths, options):
        owners, images = zip(*group, strict=True)
        for owner, row in zip(owners, predict_safely(model, list(images), decider), strict=True):
            results[owner].append(row)
    return results


def _read_in_groups(paths: list[str], options: Options) -> Iterator[list[tuple[int, Print | Unreadable]]]:
    group: list[tuple[int, Print | Unreadable]] = []
    pixels = 0
    for owner, path in enumerate(paths):
        for image in read_prints(path, ppi=options.get("ppi"), mirrored=options.get("mirrored", False)):
            group.append((owner, image))
            pixels += image.pixels.size if isinstance(image, Print) else 0
            if pixels >= _GROUP:
                yield group
                group, pixels = [], 0
    if group:
        yield group


def predict_safely(model: Model, images: list[Print | Unreadable], decider: Decider) -> list[Prediction]:
    """A print that the model fails on is an error row, not the end of a run."""
    try:
        return model.classify_prints(images, decider)
    except Exception as error:
        if len(images) > 1:
            return [row for image in images for row in predict_safely(model, [image], decider)]
        [image] = images
        message = f"The model failed on this print ({type(error).__name__}). Please report it as a bug."
        failure = Unreadable("failed", message, image.source, image.index, image.person, image.finger)
        return [model.predict(failure, Look(), decider)]
