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
    #: Which finger cut from the image, and its left, top, right and bottom there. None for a whole image.
    part: int | None = None
    box: tuple[int, int, int, int] | None = None
    person: str | None = None
    #: The ANSI/NIST finger position and impression type.
    finger: int | None = None
    impression: int | None = None
    status: Status
    label: str | None = None
    confidence: float | None = None
    #: The classes to search, likeliest first.
    candidates: tuple[str, ...] = ()
    probabilities: dict[str, float] | None = None
    reason: str | None = None
    message: str | None = None
    ppi: int | None = None
    #: Whether `ppi` was guessed from the ridges, and whether the image was read as a mirror image.
    ppi_guessed: bool = False
    mirrored: bool = False
    #: The model's name and the start of its SHA-256.
    model: str

    def to_dict(self) -> dict[str, Any]:
        """The row as plain JSON data."""
        row = {name: getattr(self, name) for name in FIELDS}
        row["candidates"] = list(self.candidates)
        row["box"] = self.box and list(self.box)
        return row


FIELDS = tuple(field.name for field in fields(Prediction))
