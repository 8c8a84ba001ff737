"""Messages and progress, on stderr. Rich is imported only once there is a bar to draw."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from triradius.tables.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from triradius.reading.files import FoundFiles

#: Takes the name of the stage, how much of it is done, and how much there is (None if unknown).
Report = Callable[[str, int, int | None], None]

#: Seconds of work before a bar is worth drawing.
_PATIENCE = 0.3


def say(message: str) -> None:
    """Write one line to stderr. Nothing in it, such as a file's name, can act on the terminal."""
    with suppress(OSError):
        print(printable(message), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    """Such as "1 print" or "1,200 prints"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def passed_over(found: "FoundFiles") -> str:
    """What a verb adds to its closing line about the files of folders that it did not read."""
    return f" {note}" if (note := found.note()) else ""


def nothing_found(found: "FoundFiles") -> str:
    if not found.passed_over:
        return "No files were found."
    return f"No prints were found.{passed_over(found)}"


@contextmanager
def progress() -> Iterator[Report]:
    """Give a `(stage, done, total)` callback that draws a bar if stderr is a terminal."""
    quiet_until = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
    bar: Progress | None = None

    def report(stage: str, done: int, total: int | None) -> None:
        nonlocal bar
        if bar is None:
            if time.monotonic() < quiet_until:
                return
            bar = _new_bar()
            bar.start()
        stage = printable(stage)
        if bar.tasks and bar.tasks[0].description != stage:
            bar.remove_task(bar.task_ids[0])
        if not bar.tasks:
            bar.add_task(stage, total=total, completed=done)
        bar.update(bar.task_ids[0], completed=done, total=total)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True, markup=False, highlight=False, emoji=False),
        transient=True,
        refresh_per_second=4,
        # Rows bound for the same terminal are printed above the bar; any others are left alone.
        redirect_stdout=sys.stdout.isatty(),
    )
