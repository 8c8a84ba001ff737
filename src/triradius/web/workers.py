"""The pool, for requests to await. Every decoder runs in it, so a crash or a hang costs one row."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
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

    async def run(self, job: Job[Result], file: Path | IO[bytes], **about: Any) -> list[Result]:
        """The job's result for each print in a file; `about` holds the other fields of an `Input`.

        An open file goes as its bytes, which are not read into memory until a worker is free.
        """

        def ask() -> list[Result]:
            given = Input(file if isinstance(file, Path) else file.read(), **about)
            return run_prints(self._pool, [given], job)[0]

        return await asyncio.get_running_loop().run_in_executor(self._threads, ask)

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown(cancel_futures=True)
