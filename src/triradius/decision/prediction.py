"""The answer for one print: one row in every interface."""

from dataclasses import dataclass, fields
from typing import Any, Literal

Status = Literal["classified", "uncertain", "refused", "error"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    """The class of one print, or the reason that it has none."""

    #: The file as given (None for bytes, arrays and images), and which print in it.
    source: str | None
    index: int = 0
    person: str | None = None
    finger: int | None = None
    status: Status
    label: str | None = None
    confidence: float | None = None
    #: The classes to search, likeliest first.
    candidates: tuple[str, ...] = ()
    probabilities: dict[str, float] | None = None
    reason: str | None = None
    message: str | None = None
    ppi: int | None = None
    #: The model's name and the start of its SHA-256.
    model: str

    def to_dict(self) -> dict[str, Any]:
        """The row as plain JSON data."""
        row = {name: getattr(self, name) for name in FIELDS}
        row["candidates"] = list(self.candidates)
        return row


FIELDS = tuple(field.name for field in fields(Prediction))
