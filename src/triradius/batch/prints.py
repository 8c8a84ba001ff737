"""Running any job on every print of many files. A crash, a hang or an exception costs that print's row."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

from triradius.batch.parallel import BATCH, Pool, map_batches
from triradius.batch.worker import Lost, still_working
from triradius.errors import TriradiusError, UsageError
from triradius.model.model import Model, Options
from triradius.pipeline import Analysis, Input, failed, find_prints, infer_together, split_if_several
from triradius.reading import check_ppi, count_images
from triradius.reading.prints import Print, Unreadable

Result = TypeVar("Result")

#: Pixels that a worker gathers before it runs the network: a whole batch of 512×512 prints.
_GROUP = BATCH * 512 * 512


@dataclass(frozen=True, slots=True)
class Job(Generic[Result]):
    """What to make of each print. `work` and its results must pickle: use a module's function or a `partial`.

    `work` is also given the analysis of whatever could not be read, crashed, hung or made it raise, so that
    each has a result. That analysis has an `Unreadable` as its image, and an `error` row as its prediction.
    """

    work: Callable[[Analysis], Result]
    options: Options = field(default_factory=lambda: Options())
    #: False if `work` does not ask for this model's answer, which is then not computed ahead.
    infers: bool = True


class _Request(NamedTuple):
    """One input for a worker; without a job, for the pool's own."""

    input: Input
    job: Job[Any] | None = None
    #: Only count the input's images.
    counts: bool = False


@dataclass(frozen=True, slots=True)
class PrintWork:
    """What each process of a pool holds: the model, and the job to do when a request names none."""

    model: Model
    job: Job[Any] | None = None

    def __call__(self, requests: list[_Request]) -> list[Any]:
        still_working()
        if requests[0].counts:
            return [count_images(request.input.source) for request in requests]  # type: ignore[arg-type]
        job = requests[0].job or self.job
        assert job is not None
        results: list[list[Any]] = [[] for _ in requests]
        for group in self._groups(requests, job.options):
            if job.infers:
                # After an error here each print is tried alone, which finds the one at fault.
                with suppress(Exception):
                    infer_together([*group])
            for analysis, place in group.items():
                still_working()
                results[place] += _results(job, analysis, requests[place].input)
        return results

    def _groups(self, requests: list[_Request], options: Options) -> Iterator[dict[Analysis, int]]:
        """Analyses, a few at a time, each with the place of its request."""
        group: dict[Analysis, int] = {}
        pixels = 0
        for place, request in enumerate(requests):
            for analysis in find_prints(request.input, self.model, options):
                still_working()
                group[analysis] = place
                if isinstance(analysis.image, Print):
                    pixels += analysis.image.shape[0] * analysis.image.shape[1]
                if pixels >= _GROUP:
                    yield group
                    group, pixels = {}, 0
        if group:
            yield group


def map_prints(
    job: Job[Result],
    inputs: Iterable[Input],
    model: Model,
    jobs: int | None = None,
    scheduler: str | None = None,
    batch: int = BATCH,
) -> Generator[list[tuple[Input, list[Result]]], None, None]:
    """Each input with the job's result for each of its prints, in order, a few whole inputs at a time.

    It runs on `jobs` processes (one a core by default) or on the Dask cluster at `scheduler`. Lower `batch`
    where results are large. Close the generator to end the workers early.
    """
    model.decider(**job.options)
    check_ppi(job.options.get("ppi"))
    work = PrintWork(model, job)
    if scheduler is None:
        yield from map_batches(work, inputs, jobs, batch, run_prints)
    elif jobs is not None:
        raise UsageError("Give --jobs or --scheduler, not both: a cluster's workers set its size.")
    else:
        from triradius.batch.remote import map_on_cluster

        yield from map_on_cluster(work, inputs, scheduler)


def each_input(
    job: Job[Result], inputs: Iterable[Input], model: Model, jobs: int | None = None, batch: int = BATCH
) -> Generator[tuple[Input, list[Result]], None, None]:
    """As `map_prints` on this machine, one input at a time."""
    with closing(map_prints(job, inputs, model, jobs, batch=batch)) as batches:
        for pairs in batches:
            yield from pairs


def run_prints(pool: Pool, inputs: list[Input], job: Job[Any] | None = None) -> list[list[Any]]:
    """The results for each input's prints, from a pool of `PrintWork`. Threads may call this at once."""
    results = pool.run([_Request(given, job) for given in inputs])
    return [
        _salvage(pool, given, job, result) if isinstance(result, Lost) else result
        for given, result in zip(inputs, results, strict=True)
    ]


def _salvage(pool: Pool, given: Input, job: Job[Any] | None, cause: Lost) -> list[Any]:
    """The results for an input that ended its worker: each image is tried alone, and the culprit is a row."""
    if isinstance(given.source, Unreadable):
        raise TriradiusError("Worker processes keep dying. Free some memory, or give fewer --jobs.")
    if given.indices is None:
        [count] = pool.run([_Request(given, counts=True)])
        indices = [0] if isinstance(count, Lost) else list(range(count))
    else:
        indices = sorted(given.indices)
    if len(indices) > 1:
        rest = [replace(given, indices=[index]) for index in indices]
    else:
        name = os.fsdecode(given.source) if isinstance(given.source, str | os.PathLike) else None
        rest = [replace(given, source=Unreadable(cause.reason, cause.message, name, indices[0]))]
    return [result for alone in rest for result in run_prints(pool, [alone], job)[0]]


def _results(job: Job[Result], analysis: Analysis, given: Input) -> list[Result]:
    try:
        return [job.work(own) for own in (split_if_several(analysis, given) if job.infers else [analysis])]
    except Exception as error:
        if isinstance(analysis.image, Unreadable):
            raise
        return [job.work(failed(analysis, error))]
