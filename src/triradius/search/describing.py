"""From a print to its embedding, and to what an index keeps of it."""

from typing import NamedTuple, Unpack

import numpy as np

from triradius.datasets.owners import FileOwner
from triradius.errors import DataError
from triradius.model.embedding import NO_NUDGE
from triradius.model.model import Model, Options, load_model
from triradius.pipeline import Analysis, Input, analyse_one
from triradius.reading.prints import Source
from triradius.search.nudges import NUDGES
from triradius.search.vectors import to_codes


class Listing(NamedTuple):
    """Which print it is and whose, and why it has no embedding if it has none."""

    source: str | None
    index: int = 0  # type: ignore[assignment]
    part: int | None = None
    person: str | None = None
    finger: int | None = None
    #: `refused` or `error`, as in `classify`; None for a print with an embedding.
    status: str | None = None
    reason: str | None = None
    message: str | None = None
    #: The card or folder that named the person, which tells namesakes apart.
    place: str | None = None


class Description(NamedTuple):
    """A print's listing, and its embedding at each pose that was asked for, as `to_codes` gives it."""

    listing: Listing
    codes: np.ndarray | None


def embed(source: Source, model: Model | None = None, **options: Unpack[Options]) -> np.ndarray:
    """The embedding of the one print in a path, bytes, array or Pillow image: float32, of length 1.

    The larger the product of two, the likelier they are of one finger. Only those from one model can be
    compared. Raises `DataError` for a print that is refused or cannot be read.
    """
    analysis = analyse_one(source, model or load_model(), "use a Gallery", **options)
    if analysis.embedding is None:
        row = analysis.prediction
        raise DataError(f"{row.source or 'The print'} has no embedding ({row.reason}). {row.message}")
    return analysis.embedding


def describe(analysis: Analysis, probe: bool = False) -> Description:
    """A per-print job. A `probe` is described at every one of `NUDGES`, and a gallery's print at one pose."""
    embedder, row = analysis.model.embedder, analysis.prediction
    listing = Listing(row.source, row.index, row.part, row.person, row.finger)
    if analysis.pattern is None:
        return Description(listing._replace(status=row.status, reason=row.reason, message=row.message), None)
    return Description(listing, to_codes(embedder.embed(analysis.pattern, NUDGES if probe else NO_NUDGE)))


def placed(given: Input, descriptions: list[Description]) -> list[Description]:
    """The descriptions of one input's prints, each with the place that named its person."""
    if not isinstance(file := given.identify, FileOwner):
        return descriptions
    several = len({own.listing.finger for own in descriptions}) > 1

    def place(listing: Listing) -> str | None:
        return file.owner(listing.index, listing.part, listing.finger, None, several).place

    return [own._replace(listing=own.listing._replace(place=place(own.listing))) for own in descriptions]
