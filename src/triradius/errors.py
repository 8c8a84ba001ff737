"""The errors that Triradius raises on purpose. Each message names the cause and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager


class TriradiusError(Exception):
    """The base of every error that a caller can put right."""


class UsageError(TriradiusError, ValueError):
    """An argument or option is wrong."""


class DataError(TriradiusError):
    """A label table, dataset or result file cannot be used."""


class ModelError(TriradiusError):
    """A model file is missing, damaged or too new."""


class MissingExtraError(TriradiusError):
    """An optional part of Triradius is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into one line that names the extra to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs the [{extra}] extra ({error.name} is not installed): "
            f'run pip install ".[{extra}]" in the Triradius source folder.'
        ) from error
