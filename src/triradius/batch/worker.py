"""One worker process, which a crash or a hang in a native decoder can end without harming its caller."""

import faulthandler
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from math import inf
from typing import IO, Any, Literal, NoReturn

from triradius.errors import TriradiusError

#: Takes a batch of items and gives one result for each. It must pickle, as must they.
Work = Callable[[list[Any]], Sequence[Any]]

#: A fork is a copy of the caller, which saves the imports; a spawned worker is a new interpreter.
StartMethod = Literal["fork", "spawn"]

#: Seconds that a worker may spend on one print.
PATIENCE = 30.0

# Ctrl-C reaches the whole process group, and is the parent's to handle.
_BOOT = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    f"import {__name__} as worker; worker.serve_stdin()"
)

#: Our ends of every worker's pipes. A forked worker closes its copies, so that none outlives us.
_OUR_ENDS: set[int] = set()
#: Interpreters that were started before there was work for them.
_EARLY: list["_Process"] = []
#: Elsewhere there is no fork, or system libraries do not survive one.
_CAN_FORK = sys.platform == "linux"
#: When the watchdog was last wound. Outside a worker it never is.
_wound = inf


@dataclass(frozen=True, slots=True)
class Lost:
    """The result for an item that ended its worker even when tried alone."""

    reason: str
    message: str


CRASHED = Lost("crashed", "The file crashed its decoder or used up the memory. Export it again.")
TIMED_OUT = Lost("timed_out", "Reading this file took too long. It is probably damaged: export it again.")


def start_method() -> StartMethod:
    """How to start workers now. A process with other threads cannot be forked safely."""
    return "fork" if _CAN_FORK and threading.active_count() == 1 else "spawn"


def still_working() -> None:
    """In a worker: end this process unless it answers, or calls this again, within `PATIENCE` seconds.

    The watchdog is a native thread, so it also ends a decoder that never gives up Python's lock.
    """
    global _wound
    # Winding it starts a thread, which is too slow to do for every print.
    if (now := time.monotonic()) > _wound + 1:
        faulthandler.dump_traceback_later(PATIENCE + 1, exit=True, file=_nowhere())
        _wound = now


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)


class _Died(Exception):
    """The process ended before it answered."""

    def __init__(self, seconds: float) -> None:
        self.cause = TIMED_OUT if seconds > PATIENCE else CRASHED


class Worker:
    """Runs `work` in a process of its own, on one thread. It is started on demand, and again if it dies."""

    def __init__(self, work: Work, method: StartMethod) -> None:
        self._work = work
        # Later, with threads running, a worker can only be spawned.
        self._process = _fork(work) if method == "fork" else None
        self._stopped = False

    def run(self, items: list[Any]) -> list[Any]:
        """A result for each item, or `Lost`; an exception in `work` is raised here."""
        try:
            return self._ask(items)
        except _Died as death:
            if len(items) == 1 and death.cause is TIMED_OUT:
                return [TIMED_OUT]
        # The death may have been one item's doing or none's, so each gets a try of its own.
        return [self._run_alone(item) for item in items]

    def stop(self) -> None:
        """End the process, and any call to `run` that waits for it."""
        self._stopped = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        """Free the process and its pipes. No call to `run` may be under way."""
        process, self._process = self._process, None
        if process:
            process.close()

    def _run_alone(self, item: Any) -> Any:
        try:
            return self._ask([item])[0]
        except _Died as death:
            return death.cause

    def _ask(self, items: list[Any]) -> list[Any]:
        if self._stopped:
            raise TriradiusError("The work was stopped.")
        try:
            if self._process is None:
                self._start()
            assert self._process is not None
            return list(self._process.ask(items))
        except _Died:
            self.close()
            raise

    def _start(self) -> None:
        """One retry tells a process that was killed while it started from one that cannot start."""
        for _ in range(2):
            try:
                self._process = _EARLY.pop()
            except IndexError:
                self._process = _spawn()
            with suppress(_Died):
                self._process.ask(self._work)
                return
            self.close()
            if self._stopped:
                break
        raise TriradiusError("A worker process could not start. Free some memory, or give fewer --jobs.")


@dataclass(frozen=True, slots=True)
class _Process:
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], object]
    wait: Callable[[], object]

    def __post_init__(self) -> None:
        _OUR_ENDS.update((self.requests.fileno(), self.replies.fileno()))

    def ask(self, request: object) -> Any:
        message, started = pickle.dumps(request), time.monotonic()
        try:
            self.requests.write(message)
            self.requests.flush()
            reply = pickle.load(self.replies)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise _Died(time.monotonic() - started) from error
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        self.kill()
        self.wait()
        for pipe in self.requests, self.replies:
            _OUR_ENDS.discard(pipe.fileno())
            with suppress(OSError):
                pipe.close()


def start_early() -> None:
    """Where workers cannot be forked, let the first do its imports while this process does its own."""
    if not _CAN_FORK:
        _EARLY.append(_spawn())


def _spawn() -> _Process:
    """A new interpreter. Unlike multiprocessing's, it does not run the caller's script again."""
    child = subprocess.Popen(
        [sys.executable, "-c", _BOOT, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"},
        # A path such as /dev/fd/63, from a shell's <(...), must mean the same in the worker.
        close_fds=sys.platform == "win32",
    )
    assert child.stdin and child.stdout
    return _Process(child.stdin, child.stdout, child.kill, child.wait)


def _fork(work: Work) -> _Process:
    import cv2

    (requests, to_child), (from_child, replies) = os.pipe(), os.pipe()
    # A copy has none of OpenCV's threads, and would wait for ever if it had to stop them itself.
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        if (pid := os.fork()) == 0:
            try:
                gc.freeze()
                for end in to_child, from_child, *_OUR_ENDS:
                    os.close(end)
                _serve(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"), work)
            finally:
                os._exit(1)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        cv2.setNumThreads(threads)
        os.close(requests)
        os.close(replies)

    def kill() -> None:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)

    return _Process(os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb"), kill, lambda: os.waitpid(pid, 0))


def serve_stdin() -> NoReturn:
    """The life of a spawned worker, whose first request is its work."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    import_module("triradius.batch.prints")
    _serve(requests, replies, None)


def _serve(requests: IO[bytes], replies: IO[bytes], work: Work | None) -> NoReturn:
    import cv2
    from threadpoolctl import threadpool_limits

    # Whatever a library prints must land among neither the rows nor the replies.
    os.dup2(2, 1)
    cv2.setNumThreads(1)
    threadpool_limits(1)
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            request = pickle.load(requests)
            if work is None:
                work, reply = request, pickle.dumps(None)
            else:
                reply = _attempt(work, request)
            replies.write(reply)
            replies.flush()
    os._exit(0)


def _attempt(work: Work, items: list[Any]) -> bytes:
    """The reply: the results, or an exception for the caller to raise."""
    global _wound
    _wound = -inf
    try:
        return pickle.dumps(work(items))
    except MemoryError:
        os._exit(1)
    except (TriradiusError, OSError) as error:
        return pickle.dumps(error)
    except Exception:
        return pickle.dumps(RuntimeError(f"A worker failed:\n{traceback.format_exc()}"))
    finally:
        faulthandler.cancel_dump_traceback_later()
