"""The pool, and mapping a function over items on it: in order, in bounded memory, and safe from crashes."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Sized
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from queue import LifoQueue
from typing import Any, TypeVar

from triradius.batch.streaming import in_order
from triradius.batch.worker import Lost, StartMethod, Work, Worker, start_method
from triradius.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")

#: The most items in a batch: enough that sending it costs little, few enough that rows keep coming.
BATCH = 32
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


class Pool:
    """Workers that all do the same work, for as many threads to call at once."""

    def __init__(self, work: Work, size: int, method: StartMethod) -> None:
        self._workers = [Worker(work, method) for _ in range(size)]
        # Last in, first out: a worker that a light load never needs is never started.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def run(self, items: list[Any]) -> list[Any]:
        worker = self._idle.get()
        try:
            return worker.run(items)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        """End every process. Calls to `run`, now or later, raise."""
        for worker in self._workers:
            worker.stop()
        for worker in [self._idle.get() for _ in self._workers]:
            worker.close()
            self._idle.put(worker)


def count_cores() -> int:
    """The cores that this process may use, which in a container may be few of the machine's."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def map_items(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None, batch: int = BATCH
) -> Generator[tuple[Item, Result | Lost], None, None]:
    """Yield (item, work(item)) for each item, in order, from `jobs` processes. Prints go by `map_prints`.

    `work`, the items and the results must pickle: use a module's function, or a `partial` of one. An item
    that kills its process gets `Lost`; an exception from `work` ends the map. Lower `batch` where
    results are large.
    """
    with closing(map_batches(partial(_each, work), items, jobs, batch)) as batches:
        for pairs in batches:
            yield from pairs


def map_batches(
    work: Work,
    items: Iterable[Item],
    jobs: int | None = None,
    batch: int = BATCH,
    run: Callable[[Pool, list[Item]], list[Any]] = Pool.run,
) -> Generator[list[tuple[Item, Any]], None, None]:
    """As `map_items`, for work that takes a list of items, and yielding a list at a time.

    `run` gives one batch to the pool.
    """
    if jobs is not None and jobs < 1:
        raise UsageError(f"The number of jobs must be 1 or more; got {jobs}.")
    size = jobs or count_cores()
    if isinstance(items, Sized):
        size = max(1, min(size, len(items)))
    with ThreadPoolExecutor(size) as threads, closing(Pool(work, size, start_method())) as pool:
        yield from in_order(lambda some: threads.submit(run, pool, some).result, items, lambda: size, batch)


def _each(work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    return [work(item) for item in items]
