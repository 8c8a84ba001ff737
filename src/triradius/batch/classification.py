"""Classifying many files, on every core or on a Dask cluster."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from operator import attrgetter
from typing import Unpack

from triradius.batch.inputs import Inputs
from triradius.batch.prints import Job, map_prints
from triradius.decision.prediction import Prediction
from triradius.model.model import Model, Options, load_model
from triradius.pipeline import Input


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
    inputs = Inputs([paths] if isinstance(paths, str | os.PathLike) else paths, raw=options.get("raw"))
    with closing(
        classify_batches(inputs.each(inputs.found), model or load_model(), options, jobs, scheduler)
    ) as batches:
        for batch in batches:
            yield from chain.from_iterable(batch)


def classify_batches(
    inputs: Iterable[Input],
    model: Model,
    options: Options,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[list[list[Prediction]], None, None]:
    """The predictions for each input, in order, a few inputs at a time."""
    job = Job(attrgetter("prediction"), options)
    with closing(map_prints(job, inputs, model, jobs, scheduler)) as batches:
        for pairs in batches:
            yield [rows for _, rows in pairs]
