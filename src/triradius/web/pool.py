"""Worker processes for requests. Every decoder runs in one, so a crash or a hang costs one file's answer."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import IO, TypeVar

from triradius.batch.worker import Crashed, Worker
from triradius.errors import TriradiusError
from triradius.model.model import Model
from triradius.web.tasks import perform

Result = TypeVar("Result")

#: Seconds that one file may take.
PATIENCE = 120.0
TIMED_OUT = Crashed("timed_out", "Reading this file took too long. It is probably damaged: export it again.")


class Pool:
    """`jobs` processes that each hold the model. Make it before opening any socket, file or thread."""

    def __init__(self, model: Model, jobs: int) -> None:
        self._work = partial(perform, model)
        self._workers = {Worker(self._work) for _ in range(jobs)}
        # Last in, first out: under a light load one worker does it all, and its caches stay warm.
        self._idle: asyncio.LifoQueue[Worker] = asyncio.LifoQueue()
        self._threads = ThreadPoolExecutor(jobs)
        for worker in self._workers:
            worker.fork()
            self._idle.put_nowait(worker)

    async def run(
        self, task: Callable[..., Result], file: Path | IO[bytes], *rest: object
    ) -> Result | Crashed:
        """The result of `task(file, *rest, model)`.

        An open file goes as its bytes, which are not read into memory until a worker is free.
        """
        worker = await self._idle.get()
        loop = asyncio.get_running_loop()
        late = False

        def give_up() -> None:
            nonlocal late
            late = True
            worker.stop()

        def ask() -> Result | Crashed:
            return worker.run([partial(task, file if isinstance(file, Path) else file.read(), *rest)])[0]

        deadline = loop.call_later(PATIENCE, give_up)
        try:
            return await loop.run_in_executor(self._threads, ask)
        except TriradiusError:
            if late:
                return TIMED_OUT
            raise
        finally:
            deadline.cancel()
            self._idle.put_nowait(self._replace(worker) if late else worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def _replace(self, stopped: Worker) -> Worker:
        stopped.close()
        fresh = Worker(self._work)
        self._workers ^= {stopped, fresh}
        return fresh
