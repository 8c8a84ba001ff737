"""The pictures and marks of prints under review. They are made on demand, and never written to the disk."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

from triradius.batch.prints import Job
from triradius.errors import UsageError
from triradius.model.model import Options
from triradius.patterns import PATTERNS
from triradius.pipeline import Input
from triradius.reading.prints import Unreadable
from triradius.web import tasks
from triradius.web.review.store import Entry
from triradius.web.workers import Workers

Value = TypeVar("Value")

#: Views of slaps and cards that are kept. Each holds that view of all the image's fingers.
_KEPT = 16


class Recent(Generic[Value]):
    """The last few values that were made. Threads that ask for one at the same time make it once."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, list[Value]]] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            making, made = self._slots.setdefault(key, (threading.Lock(), []))
            self._slots.move_to_end(key)
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with making:
            if not made:
                made.append(make())
            return made[0]


class Pictures:
    """A print that can no longer be read is a `UsageError`."""

    def __init__(self, workers: Workers, options: Options, input_of: Callable[[Entry], Input]) -> None:
        self._workers, self._options, self._input_of = workers, options, input_of
        self._of_images = Recent[dict[int | None, Any]](_KEPT)

    def picture(self, entry: Entry, view: tasks.View) -> bytes:
        return self._make(entry, Job(partial(tasks.picture, view), self._options, infers=False), view)

    def marks(self, entry: Entry) -> dict[str, Any]:
        label = entry.verdict if entry.verdict in PATTERNS and entry.verdict != entry.row["label"] else None
        points = entry.decision.details.get("points")
        job = Job(partial(tasks.marks, label, points), self._options)
        return self._make(entry, job, None if label or points else "marks")

    def _make(self, entry: Entry, job: Job[Value | Unreadable], shared: str | None) -> Value:
        """Cutting a card costs more than drawing its fingers, so a `shared` view is made for all at once."""
        index, part = entry.row["index"], entry.row["part"]
        given = replace(self._input_of(entry), indices=[index])
        result: Value | Unreadable | None
        if part is None or shared is None:
            result = self._workers.run_now(job, replace(given, part=part))[0]
        else:
            key = (entry.place, entry.sha256, entry.told, index, shared)
            for_all = Job(partial(tasks.by_part, job.work), job.options, job.infers)
            result = self._of_images.get(key, lambda: dict(self._workers.run_now(for_all, given))).get(part)
        if result is None or isinstance(result, Unreadable):
            raise UsageError(result.message if result else "This finger can no longer be cut from its image.")
        return result
