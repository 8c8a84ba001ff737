"""What every part needs: galleries, the command, clocks and tables."""

import argparse
import compileall
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
from galleries import Galleries, decode
from threadpoolctl import threadpool_limits

import triradius

COMMAND = [sys.executable, "-m", "triradius"]


class Run(NamedTuple):
    """Seconds for the whole command, and for each file once rows have begun to come."""

    whole: float
    steady: float


class Bench:
    def __init__(self, scratch: Path, arguments: argparse.Namespace) -> None:
        # As an installer does; otherwise an editable install may compile itself at every start.
        compileall.compile_dir(Path(triradius.__file__).parent, quiet=2)
        # The API is timed on one thread, as a worker has.
        cv2.setNumThreads(1)
        threadpool_limits(1)
        self.scratch = scratch
        self.arguments = arguments
        self.galleries = Galleries(scratch)
        self.model = triradius.load_model(arguments.model)
        self.model_option = ["--model", str(arguments.model)] if arguments.model else []

    @cached_property
    def index(self) -> Path:
        """A gallery of 1,000 prints to search."""
        path = self.scratch / "gallery.index"
        triradius.Gallery.build(self.galleries.folder("png-512", 1000), path, self.model)
        return path

    def scaled(self, count: float) -> int:
        return max(2, round(count * self.arguments.scale))

    def classify(self, *arguments: object) -> list[str]:
        return [*COMMAND, "classify", *map(str, arguments), *self.model_option]

    def stream(self, kind: str, count: int, *options: object) -> Run:
        """Time `classify` writing CSV to a pipe, and check that every file was classified or refused."""
        command = self.classify(self.galleries.folder(kind, count), "--format=csv", *options)
        started, first, rows = time.perf_counter(), 0.0, -1
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0
        ) as process:
            while chunk := process.stdout.read(1 << 16):
                last = time.perf_counter()
                first, rows = first or last, rows + chunk.count(b"\n")
        assert (process.returncode, rows) == (0, count), (process.returncode, rows)
        return Run(time.perf_counter() - started, (last - first) / (count - 1))

    def decoding(self, kind: str, seconds: float = 0.4) -> float:
        """Seconds of bare decoding for one file."""
        return per_item(decode, self.galleries.originals(kind), seconds)


def per_item(work: Callable[[object], object], items: Sequence[object], seconds: float) -> float:
    """The mean time for an item, over whole passes that last at least `seconds`, after a first call."""
    work(items[0])
    started, done = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        for item in items:
            work(item)
        done += len(items)
    return elapsed / done


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def run(command: Sequence[object]) -> None:
    done = subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keep this thread, and every process that it starts, to `count` cores."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def span(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def against(seconds: float, baseline: float) -> str:
    ratio = seconds / baseline
    return f"{span(seconds)}, {ratio:,.{2 if ratio < 10 else 0}f}×"
