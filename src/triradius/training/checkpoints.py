"""Stages of a fit that are kept on disk: a killed run resumes, and fits share the stages that are alike."""

import hashlib
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import torch

from triradius.errors import DataError
from triradius.files import replacing

#: What a stage gives: tensors, numbers, and lists and dictionaries of them.
Result = dict[str, Any]

_folder: ContextVar[Path | None] = ContextVar("checkpoints", default=None)


@contextmanager
def checkpoints_in(folder: Path) -> Iterator[None]:
    """Keep the result of each `stage` inside the block in `folder`."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def key_of(*parts: object) -> str:
    """A digest of arrays, and of anything else whose `repr` is its value."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()[:16]


def stage(name: str, seed: int, key: str, compute: Callable[[], Result]) -> Result:
    """The result of `compute`, which must depend on nothing but `seed` and what went into `key`.

    It draws from a generator of its own, so that no result depends on which other stages had to run.
    """
    folder = _folder.get()
    path = folder and folder / f"{name.replace(' ', '-')}-{key_of(seed, key)}.pt"
    if path and path.exists():
        try:
            return dict(torch.load(path, "cpu", weights_only=True))
        except Exception as error:  # PyTorch's errors share no narrower base.
            raise DataError(f"The checkpoint {path} is damaged. Delete it, and run again.") from error
    with torch.random.fork_rng(range(torch.cuda.device_count())):
        torch.manual_seed(zlib.crc32(f"{seed} {name}".encode()))
        result = compute()
    if path:
        with replacing(path) as scratch:
            torch.save(result, scratch)
    return result
