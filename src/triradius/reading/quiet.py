"""Keeping decoders' chatter off the caller's terminal."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

_STDERR = 2
_lock = threading.RLock()


@contextmanager
def quiet() -> Iterator[None]:
    """Drop warnings and what C libraries write to stderr. Both are process-wide, so keep the block short."""
    with _lock, warnings.catch_warnings(action="ignore"), ExitStack() as undo:
        with suppress(OSError):  # A windowed program has no stderr.
            saved = os.dup(_STDERR)
            undo.callback(os.close, saved)
            undo.callback(os.dup2, saved, _STDERR)
            null = os.open(os.devnull, os.O_WRONLY)
            os.dup2(null, _STDERR)
            os.close(null)
        yield
