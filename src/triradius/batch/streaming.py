"""Feeding a stream of items to workers in batches, and taking the results in order."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")

#: Starts work on a batch, and gives a function that waits for its results.
Submit = Callable[[list[Item]], Callable[[], list[Any]]]

#: Batches in flight for each worker: enough that one slow file does not leave the others idle.
_DEPTH = 4


class _Channel:
    """A bounded queue between two threads, which either can close."""

    def __init__(self, capacity: Callable[[], int]) -> None:
        self._items: deque[Any] = deque()
        self._capacity = capacity
        self._changed = threading.Condition()
        self._closed = False
        self._error: BaseException | None = None

    def fill(self, items: Iterable[Any]) -> None:
        """Put in every item, then close. An exception from `items` is raised where they are taken."""
        try:
            for item in items:
                with self._changed:
                    self._changed.wait_for(lambda: len(self._items) < self._capacity() or self._closed)
                    if self._closed:
                        return
                    self._items.append(item)
                    self._changed.notify_all()
        except BaseException as error:
            self._error = error
        finally:
            self.close()

    def take(self, how_many: Callable[[int], int]) -> list[Any]:
        """Wait for an item, then take `how_many(waiting)`. An empty list is the end."""
        with self._changed:
            # On Windows, Ctrl-C cannot break a wait that has no timeout.
            while not self._changed.wait_for(lambda: self._items or self._closed, timeout=0.5):
                pass
            if not self._items and self._error:
                raise self._error
            self._changed.notify_all()
            ready = len(self._items)
            return [self._items.popleft() for _ in range(min(ready, how_many(ready)))]

    def close(self, discard: bool = False) -> None:
        with self._changed:
            self._closed = True
            if discard:
                self._items.clear()
            self._changed.notify_all()


def in_order(
    submit: Submit[Item], items: Iterable[Item], workers: Callable[[], int], largest: int
) -> Generator[list[tuple[Item, Any]], None, None]:
    """Batches of (item, result) in the order of `items`, with a bounded number in flight.

    `items` is read on a thread of its own, and no batch waits to fill, so a result is never held up by
    the items that come after it. Batches grow from one item to `largest`, and shrink again at the end
    so that the workers finish together. `workers` gives their number, which may change on the way.
    """
    waiting = _Channel(lambda: 2 * workers() * largest)
    started = _Channel(lambda: _DEPTH * workers())

    def start_batches() -> Iterable[tuple[list[Item], Callable[[], list[Any]]]]:
        sent = 0

        def size(ready: int) -> int:
            return max(1, min(largest, min(sent, ready) // (2 * workers())))

        while batch := waiting.take(size):
            sent += len(batch)
            yield batch, submit(batch)

    def read(stdin: object) -> None:
        """Holding stdin keeps Python from closing it at exit, which aborts if `items` is waiting on it."""
        waiting.fill(items)

    reader = threading.Thread(target=read, args=(sys.stdin,), daemon=True)
    starter = threading.Thread(target=started.fill, args=(start_batches(),), daemon=True)
    reader.start()
    starter.start()
    try:
        while taken := started.take(lambda _: 1):
            batch, results = taken[0]
            yield list(zip(batch, results(), strict=True))
        reader.join()
    finally:
        # The reader is not waited for here: it may be blocked on stdin for good.
        waiting.close(discard=True)
        started.close()
        starter.join()
