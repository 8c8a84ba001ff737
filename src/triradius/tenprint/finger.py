"""What is known of one finger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from triradius.fingers import on_right_hand
from triradius.patterns import ARCH, LEFT_LOOP, LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL, mirror
from triradius.tables.spellings import ABSENCES

if TYPE_CHECKING:
    from triradius.marks import Marks

ULNAR_LOOP, RADIAL_LOOP = "ulnar_loop", "radial_loop"
#: The class of a model that does not tell plain arches from tented ones.
ANY_ARCH = "any_arch"
ARCHES = (ARCH, TENTED_ARCH, ANY_ARCH)
LOOPS = (LEFT_LOOP, RIGHT_LOOP, LOOP)
_MIRRORED_TRACINGS = {"I": "O", "M": "M", "O": "I"}


@dataclass(frozen=True, slots=True)
class Finger:
    """The classes that a finger may have, likeliest first, and the measures of the first.

    A finger of unknown class has no `Finger`. One that has no pattern has one of `ABSENCES` as its class.
    """

    candidates: tuple[str, ...]
    probabilities: Mapping[str, float] | None = None
    ridge_count: int | None = None
    #: The least and the most that the count may be, if it is not exact.
    count_range: Sequence[int] | None = None
    #: The counts from the deltas on the print's left and right.
    left_count: int | None = None
    right_count: int | None = None
    subtype: str | None = None
    tracing: str | None = None
    other_tracings: Sequence[str] = ()
    #: Classes to search though they are no candidates, such as the one that the cores and deltas suggest.
    references: Sequence[str] = ()

    @property
    def label(self) -> str:
        return self.candidates[0]

    @property
    def is_absent(self) -> bool:
        return self.label in ABSENCES.values()

    @property
    def searched(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.candidates, *self.references)))

    @property
    def whorl_chance(self) -> float:
        """A whorl against the likeliest other class; without probabilities, two to one for the first."""
        searched = self.searched
        others = [name for name in searched if name != WHORL]
        if not others or WHORL not in searched:
            return 0.0 if others else 1.0
        whorl, other = ((self.probabilities or {}).get(name, 0.0) for name in (WHORL, others[0]))
        chance = whorl / (whorl + other) if whorl + other else (2 if self.label == WHORL else 1) / 3
        low, high = (0.5001, 0.9999) if self.label == WHORL else (0.0001, 0.4999)
        return round(min(max(chance, low), high), 4)

    @property
    def count(self) -> int | None:
        """The count that goes into a total. An arch has no ridge to count, and a loop has one at least."""
        return 0 if self.label in ARCHES else self.ridge_count or None

    @property
    def sides(self) -> tuple[int | None, int | None]:
        """The counts from the left and the right delta, with 0 on a side that has none."""
        if self.label == WHORL:
            return self.left_count, self.right_count
        if self.label in (LEFT_LOOP, RIGHT_LOOP):
            return (0, self.count) if self.label == LEFT_LOOP else (self.count, 0)
        return (0, 0) if self.label in ARCHES else (None, None)

    def mirrored(self) -> "Finger":
        """The finger whose print is the mirror image of this one's."""
        return replace(
            self,
            candidates=tuple(map(mirror, self.candidates)),
            probabilities=self.probabilities and {mirror(name): p for name, p in self.probabilities.items()},
            left_count=self.right_count,
            right_count=self.left_count,
            tracing=_MIRRORED_TRACINGS.get(self.tracing or ""),
            other_tracings=tuple(_MIRRORED_TRACINGS[each] for each in self.other_tracings),
            references=tuple(map(mirror, self.references)),
        )


def measures(marks: "Marks") -> dict[str, Any]:
    """What a `Finger` takes from a print's marks, as plain JSON data."""
    # The manual's own margins allow for a count that is one out.
    count, beyond = marks.ridge_count, max(marks.count_doubt - 1, 0)
    found = {
        name: getattr(marks, name)
        for name in ("ridge_count", "left_count", "right_count", "subtype", "tracing")
    }
    found["count_range"] = [max(count - beyond, 1), count + beyond] if count and beyond else None
    found["other_tracings"] = list(marks.other_tracings) or None
    found["references"] = marks.suggested and [marks.suggested]
    return {name: value for name, value in found.items() if value is not None}


def predicted(candidates: Sequence[str], probabilities: Mapping[str, float], **measured: Any) -> Finger:
    """A model's answer, with its `measures`. Of three or four classes, `arch` stands for both arches."""
    names = {ARCH: ANY_ARCH} if ARCH in probabilities and TENTED_ARCH not in probabilities else {}
    return Finger(
        tuple(names.get(name, name) for name in candidates),
        {names.get(name, name): p for name, p in probabilities.items()},
        **measured,
    )


def corrected(
    finger: Finger | None,
    label: str | None = None,
    second_label: str | None = None,
    ridge_count: int | None = None,
    subtype: str | None = None,
    tracing: str | None = None,
    measured: Mapping[str, Any] | None = None,
) -> Finger | None:
    """A model's answer, if there is one, with whatever an examiner has said in its place.

    `measured` are the print's `measures` under `label`. They are needed only where that is not the model's.
    """
    if label:
        if measured is not None or finger is None or finger.label != label:
            finger = Finger((label,), **(measured or {}))
        finger = replace(finger, candidates=(label,), probabilities=None, references=())
    if finger is None or finger.is_absent:
        return finger and Finger((finger.label,))
    if second_label and second_label not in finger.candidates:
        finger = replace(finger, candidates=(*finger.candidates, second_label))
    if ridge_count is not None and ridge_count != finger.ridge_count:
        finger = replace(finger, ridge_count=ridge_count, left_count=None, right_count=None)
    return replace(
        finger,
        count_range=finger.count_range if ridge_count is None else None,
        subtype=subtype or finger.subtype,
        tracing=tracing or finger.tracing,
        other_tracings=() if tracing else finger.other_tracings,
    )


def pattern_on(finger: int, label: str) -> str:
    """A class with its loop named by the hand: one that opens towards the little finger is ulnar."""
    if label not in (LEFT_LOOP, RIGHT_LOOP):
        return label
    return ULNAR_LOOP if (label == RIGHT_LOOP) == on_right_hand(finger) else RADIAL_LOOP


def loop_on(finger: int, *, ulnar: bool) -> str:
    return RIGHT_LOOP if on_right_hand(finger) == ulnar else LEFT_LOOP
