"""Mapping work over files on a Dask cluster.

Each thread of a Dask worker hands its batch to a process of its own, as a local run does. So a crashing
decoder never takes a Dask worker down, and a decoder that holds the GIL still uses every core.
"""

import os
import pickle
import time
import uuid
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from typing import Any

from triradius.batch.parallel import Pool
from triradius.batch.prints import run_prints
from triradius.batch.streaming import in_order
from triradius.batch.worker import Work
from triradius.errors import TriradiusError, UsageError, needs_extra
from triradius.pipeline import Input
from triradius.reading.prints import Unreadable

with needs_extra("dask"):
    import distributed

#: The most files in a task. Dask spends a few milliseconds on each task.
_BATCH = 128
#: Seconds to wait for the scheduler, to wait for its first worker, and between counts of its workers.
_CONNECT, _FIRST_WORKER, _RECOUNT = 10, 60, 10


def map_on_cluster(
    work: Work, inputs: Iterable[Input], address: str
) -> Generator[list[tuple[Input, Any]], None, None]:
    """The batches of `map_prints`, on the workers of the scheduler at `address`."""
    name = f"triradius-{uuid.uuid4().hex}"
    with _connect(address) as client:
        threads, counted = _count_threads(client), time.monotonic()

        def submit(batch: list[Input]) -> Callable[[], list[Any]]:
            nonlocal threads, counted
            if time.monotonic() > counted + _RECOUNT:
                threads, counted = _count_threads(client), time.monotonic()
            # Dask inspects every member of a list; bytes go straight through.
            task = client.submit(
                _run,
                name,
                pickle.dumps([(given, _is_file(given)) for given in batch]),
                key=f"classify-{uuid.uuid4().hex}",
            )
            return lambda: pickle.loads(task.result())

        try:
            client.register_plugin(_Janitor(name, client.id), name=name)
            client.register_plugin(_Resident(work, str(Path.cwd())), name=name)
            yield from in_order(submit, inputs, lambda: threads, _BATCH)
        except ImportError as error:
            raise TriradiusError(
                f"The cluster cannot run this ({error}). "
                "Install the same release of triradius[dask] for the scheduler and every worker."
            ) from error
        except distributed.KilledWorker as error:
            raise TriradiusError("Dask's workers keep dying; their logs say why.") from error
        except Exception as error:
            # What Dask raises depends on the call that the loss caught.
            lost = isinstance(error, CancelledError | distributed.comm.CommClosedError)
            if not lost and client.status == "running":
                raise
            raise TriradiusError(f"The connection to the scheduler at {address} was lost.") from error


def _connect(address: str) -> distributed.Client:
    try:
        # Given no address, the client would start a cluster of its own.
        distributed.comm.parse_host_port(distributed.comm.parse_address(address)[1])
        client = distributed.Client(address, timeout=_CONNECT, set_as_default=False)
    except ValueError as error:
        raise UsageError(
            f"{address!r} is not a scheduler's address, such as tcp://127.0.0.1:8786."
        ) from error
    except (OSError, TypeError) as error:
        raise UsageError(f"No scheduler answers at {address}. Start one with `dask scheduler`.") from error
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER)
    except TimeoutError as error:
        client.close()
        raise UsageError(f"The scheduler has no workers. Start some with `dask worker {address}`.") from error
    return client


def _count_threads(client: distributed.Client) -> int:
    return max(1, sum(client.nthreads().values()))


class _Resident(distributed.WorkerPlugin):
    """Carries the work, and so the model, once to each Dask worker, and to any that joins later."""

    def __init__(self, work: Work, folder: str) -> None:
        self.work = partial(_in_folder, folder, work)
        self.folder = folder

    def setup(self, worker: distributed.Worker) -> None:
        self.pool = Pool(self.work, worker.state.nthreads, "spawn")

    def teardown(self, worker: distributed.Worker) -> None:
        self.pool.close()


class _Janitor(distributed.SchedulerPlugin):
    """Removes a run's `_Resident` when its client goes, even if the client was killed."""

    def __init__(self, run: str, client: str) -> None:
        self._run = run
        self._client = client

    def remove_client(self, scheduler: distributed.Scheduler, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self._run)
            if self._run in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._run)


def _is_file(given: Input) -> bool:
    """A file that the caller sees and a worker does not is no `missing` row, but a cluster set up wrongly."""
    return os.path.isfile(str(given.source))  # noqa: PTH113


def _run(name: str, batch: bytes) -> bytes:
    resident: Any = distributed.get_worker().plugins[name]
    inputs = pickle.loads(batch)
    for given, is_there in inputs:
        if is_there and not Path(resident.folder, given.source).is_file():
            raise UsageError(f"A worker cannot see {given.source}. Mount the files at the same path on each.")
    return pickle.dumps(run_prints(resident.pool, [given for given, _ in inputs]))


def _in_folder(folder: str, work: Work, requests: list[Any]) -> Any:
    """A relative path means what it meant to the caller."""
    paths = [request.input.source for request in requests]
    if not all(isinstance(path, Unreadable) or os.path.isabs(path) for path in paths):  # noqa: PTH117
        try:
            os.chdir(folder)
        except OSError as error:
            raise UsageError(
                f"A worker cannot see {folder}. Mount it there, or give absolute paths."
            ) from error
    return work(requests)
