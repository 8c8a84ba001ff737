"""The answer for one print: one row of `triradius cluster`."""

from dataclasses import dataclass, fields
from typing import Literal

REJECTIONS = {
    "disagreement": "The three clusterers put this print in different clusters. Look at it yourself.",
    "between_clusters": "This print lies between two clusters. Look at it yourself.",
    "unlike_others": "This image resembles no other print. Check that it shows a whole, clear pattern.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Placement:
    """The cluster of one print, or the reason that it has none."""

    source: str
    index: int = 0
    part: int | None = None
    box: tuple[int, int, int, int] | None = None
    person: str | None = None
    finger: int | None = None
    #: A print is rejected when it fits no cluster; refused and error are as in a `Prediction`.
    status: Literal["clustered", "rejected", "refused", "error"]
    #: From 0.
    cluster: int | None = None
    #: A classifier's name for the whole cluster, given afterwards.
    suggested_label: str | None = None
    reason: str | None = None
    message: str | None = None
    ppi: int | None = None
    ppi_guessed: bool = False
    mirrored: bool = False


FIELDS = tuple(field.name for field in fields(Placement))
