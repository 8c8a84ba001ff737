"""The pool, for requests to await. Every decoder runs in it, so a crash or a hang costs one row."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, TypeVar

from triradius.batch.parallel import Pool
from triradius.batch.prints import Job, PrintWork, run_prints
from triradius.batch.worker import start_method
from triradius.model.model import Model
from triradius.pipeline import Input

Result = TypeVar("Result")


class Workers:
    """`jobs` processes that each hold the model. Make it before opening any socket, file or thread."""

    def __init__(self, model: Model, jobs: int) -> None:
        self._pool = Pool(PrintWork(model), jobs, start_method())
        self._threads = ThreadPoolExecutor(jobs)

    def run_now(self, job: Job[Result], given: Input) -> list[Result]:
        """The job's result for each print of an input. This waits, so it is for threads of their own."""
        return run_prints(self._pool, [given], job)[0]

    async def run_upload(self, job: Job[Result], file: IO[bytes], **about: Any) -> list[Result]:
        """`about` holds the other fields of an `Input`. The file is not read until a worker is free."""
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, lambda: self.run_now(job, Input(file.read(), **about))
        )

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)
