"""The rows of a shortlist, the same in every interface."""

from dataclasses import dataclass, fields
from typing import Any

NOTICE = "This is a shortlist for a matcher or an examiner, not an identification."
#: The status of a row that holds a candidate. One without has the probe's own: `refused` or `error`.
SHORTLISTED = "shortlisted"
#: The fields of a `Listing` that say which gallery print could not be described, and why.
UNDESCRIBED_COLUMNS = ("source", "index", "part", "person", "finger", "status", "reason", "message")


class _Row:
    __slots__: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The row as plain JSON data."""
        return {name: getattr(self, name) for name in self.__slots__}


@dataclass(frozen=True, slots=True, kw_only=True)
class Match(_Row):
    """One candidate for one probe, or the reason that the probe has none."""

    source: str | None
    index: int
    part: int | None
    #: From 1.
    rank: int | None = None
    #: 1 for the same image, about 0.6 for a mate and 0.15 for a stranger. It is not a probability.
    score: float | None = None
    match_source: str | None = None
    match_index: int | None = None
    match_part: int | None = None
    match_person: str | None = None
    match_finger: int | None = None
    status: str = SHORTLISTED
    reason: str | None = None
    message: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonMatch(_Row):
    """One candidate for one person, or the reason that none of their prints can be searched for."""

    person: str | None
    rank: int | None = None
    #: The summed evidence of the `fingers` that both have. Above 0 speaks for the candidate.
    score: float | None = None
    match_person: str | None = None
    fingers: int | None = None
    #: The file, on either side, of prints that name no person.
    source: str | None = None
    match_source: str | None = None
    status: str = SHORTLISTED
    reason: str | None = None
    message: str | None = None


def columns_of(by_person: bool) -> list[str]:
    return [field.name for field in fields(PersonMatch if by_person else Match)]
