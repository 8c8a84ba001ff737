"""What an examiner can say of a print, and how one statement builds on the last."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from triradius.patterns import PATTERNS, SUBTYPES, TRACINGS, WHORL, mirror
from triradius.tables.spellings import MISSING, SCARRED
from triradius.tenprint.finger import Finger

#: The print shows no class, though another of the same finger may.
UNUSABLE = "unusable"
#: What is measured from the points, and means nothing under another class.
MEASURES = ("ridge_count", "subtype", "tracing")

_Position = Annotated[int, Field(ge=1, le=10)]
_Place = tuple[FiniteFloat, FiniteFloat]


class Points(BaseModel):
    """In the pixels of the file, which no option or release changes."""

    cores: list[_Place] = Field(max_length=2)
    deltas: list[_Place] = Field(max_length=3)


class Change(BaseModel):
    """What the page sends. A field that is left out stays as it is, and a null takes a detail back."""

    model_config = ConfigDict(extra="forbid")

    id: int = Field(ge=0, lt=2**63)
    verdict: Literal[*PATTERNS, UNUSABLE, MISSING, SCARRED] | None = None  # type: ignore[valid-type]
    second_label: Literal[*PATTERNS] | None = None  # type: ignore[valid-type]
    ridge_count: int | None = Field(None, ge=1, le=49)
    subtype: Literal[*SUBTYPES] | None = None  # type: ignore[valid-type]
    tracing: Literal[*TRACINGS] | None = None  # type: ignore[valid-type]
    finger: _Position | None = None
    points: Points | None = None
    #: Other fingers of this print's card, which have no print to be marked on.
    absent: dict[_Position, Literal["missing", "scarred"]] | None = None

    def given(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude={"id"}, exclude_unset=True)


@dataclass(frozen=True, slots=True)
class Decision:
    """All that an examiner has said of one print. The default is that of a print which nobody has touched."""

    verdict: str | None = None
    #: The other fields of `Change` that are set; `measured`, what followed from `points`; and
    #: `absent_of`, the person whom `absent` was said of.
    details: dict[str, Any] = field(default_factory=dict)
    id: int | None = None
    made_at: str | None = None
    #: The model's row that it was made on.
    shown: dict[str, Any] | None = None

    def changed(self, change: dict[str, Any], model_label: str | None) -> "Decision":
        """With a change, and without what that makes stale."""
        verdict = change.get("verdict", self.verdict)
        stale = {"verdict"}
        if "points" in change or (verdict or model_label) != (self.verdict or model_label):
            stale |= {*MEASURES, "measured"} - change.keys()
        details = self.details | change
        if verdict not in PATTERNS or verdict == details.get("second_label"):
            stale.add("second_label")
        return Decision(verdict, {k: v for k, v in details.items() if k not in stale and v is not None})

    def beside(self, row: dict[str, Any], flipped: bool) -> "Decision":
        """As it reads beside a later model's `row`, whose picture may be the mirror image of the one seen."""
        seen_label = self.shown and self.shown["label"]
        decision = self
        if flipped:
            seen_label = seen_label and mirror(seen_label)
            decision = replace(
                self, verdict=self.verdict and mirror(self.verdict), details=_mirrored(self.details)
            )
        if self.verdict is None and seen_label != row["label"]:
            kept = {k: v for k, v in decision.details.items() if k not in (*MEASURES, "measured")}
            return replace(decision, details=kept)
        return decision

    def about(self, person: str | None) -> "Decision":
        """Without its word on other fingers, if the print has since become another person's."""
        if self.details.get("absent_of", person) == person:
            return self
        return replace(self, details={key: value for key, value in self.details.items() if key != "absent"})

    def measures(self) -> dict[str, Any]:
        """What the examiner set, or else moved the points to. None is a measure that they leave unknown."""
        measured = self.details.get("measured", {})
        if "ridge_count" in self.details:
            measured = {key: measured[key] for key in MEASURES if key in measured}
        return measured | {key: self.details[key] for key in MEASURES if key in self.details}

    def since(self, earlier: "Decision") -> dict[str, Any]:
        """What this sets that `earlier` did not; failing that, what it takes back."""
        new, old = (
            {"verdict": each.verdict, **each.details, "measured": None, "absent_of": None}
            for each in (self, earlier)
        )
        differing = {key: new.get(key) for key in new | old if new.get(key) != old.get(key)}
        return {key: value for key, value in differing.items() if value is not None} or differing


def _mirrored(details: dict[str, Any]) -> dict[str, Any]:
    turns: dict[str, Any] = {
        "second_label": mirror,
        "tracing": lambda tracing: Finger((WHORL,), tracing=tracing).mirrored().tracing,
        "measured": _mirrored,
    }
    sides = {"left_count": "right_count", "right_count": "left_count"}
    return {
        sides.get(key, key): turns[key](value) if key in turns else value for key, value in details.items()
    }
