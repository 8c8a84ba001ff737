"""What is known of one finger."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from triradius.fingers import on_right_hand
from triradius.patterns import ARCH, LEFT_LOOP, RIGHT_LOOP, TENTED_ARCH, WHORL
from triradius.tables.spellings import MISSING

ULNAR_LOOP, RADIAL_LOOP = "ulnar_loop", "radial_loop"
#: The class of a model that does not tell plain arches from tented ones.
ANY_ARCH = "any_arch"
ARCHES = (ARCH, TENTED_ARCH, ANY_ARCH)


@dataclass(frozen=True, slots=True)
class Finger:
    """The classes that a finger may have, likeliest first. A finger of unknown class has no `Finger`."""

    candidates: tuple[str, ...]
    probabilities: Mapping[str, float] | None = None
    ridge_count: int | None = None

    @property
    def label(self) -> str:
        return self.candidates[0]

    @property
    def whorl_chance(self) -> float:
        """A whorl against the likeliest other candidate; without probabilities, two to one for the first."""
        others = [name for name in self.candidates if name != WHORL]
        if not others or WHORL not in self.candidates:
            return 0.0 if others else 1.0
        whorl, other = ((self.probabilities or {}).get(name, 0.0) for name in (WHORL, others[0]))
        chance = whorl / (whorl + other) if whorl + other else (2 if self.label == WHORL else 1) / 3
        low, high = (0.5001, 0.9999) if self.label == WHORL else (0.0001, 0.4999)
        return round(min(max(chance, low), high), 4)


#: Known to be absent, from an amputation code or a table.
MISSING_FINGER = Finger((MISSING,))


def predicted(
    candidates: Sequence[str], probabilities: Mapping[str, float], ridge_count: int | None = None
) -> Finger:
    """A model's answer. With three or four classes, its `arch` stands for both arches."""
    names = {ARCH: ANY_ARCH} if ARCH in probabilities and TENTED_ARCH not in probabilities else {}
    return Finger(
        tuple(names.get(name, name) for name in candidates),
        {names.get(name, name): p for name, p in probabilities.items()},
        ridge_count,
    )


def pattern_on(finger: int, label: str) -> str:
    """A class with its loop named by the hand: one that opens towards the little finger is ulnar."""
    if label not in (LEFT_LOOP, RIGHT_LOOP):
        return label
    return ULNAR_LOOP if (label == RIGHT_LOOP) == on_right_hand(finger) else RADIAL_LOOP
