"""One person's row: ten classes, their Henry codes and the indices of dermatoglyphics."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from triradius.fingers import FINGERS
from triradius.patterns import LEFT_LOOP, LOOP, RIGHT_LOOP, WHORL
from triradius.tables.spellings import MISSING
from triradius.tenprint import henry
from triradius.tenprint.fingerprints import (
    ARCHES,
    MISSING_FINGER,
    RADIAL_LOOP,
    ULNAR_LOOP,
    Finger,
    pattern_on,
)

#: ANSI/NIST field 9.307 and EBTS field 2.034.
_CODES = {LEFT_LOOP: "LS", RIGHT_LOOP: "RS", WHORL: "WU", MISSING: "XX"} | dict.fromkeys(ARCHES, "AU")
_UNCLASSIFIABLE = "UC"
_INDEX_FINGERS = (2, 7)


@dataclass(frozen=True, slots=True, kw_only=True)
class Tenprint:
    """One person. Each tuple of ten runs from the right thumb to the left little finger."""

    person: str
    #: The codes of each finger's likeliest class; None if they need a finger that is unknown.
    henry_primary: str | None
    henry_secondary: str | None
    #: The primaries to search, likeliest first; empty if nothing is known.
    primaries: tuple[str, ...]
    #: Ten each: the likeliest class or `missing`, the same with ulnar and radial, and the standard code.
    classes: tuple[str | None, ...]
    patterns: tuple[str | None, ...]
    codes: tuple[str, ...]
    #: Ten each: the classes to search, and `Finger.whorl_chance`, which orders the primaries.
    candidates: tuple[tuple[str, ...], ...]
    whorl_chances: tuple[float | None, ...]
    uncertain_fingers: tuple[int, ...]
    unknown_fingers: tuple[int, ...]
    missing_fingers: tuple[int, ...]
    #: How many fingers have a class. The counts and indices are over these.
    classified: int
    arches: int
    loops: int
    ulnar_loops: int
    radial_loops: int
    whorls: int
    pattern_intensity: float | None
    furuhata: float | None
    dankmeijer: float | None
    ridge_counts: tuple[int | None, ...]
    #: None unless all ten have a count.
    total_ridge_count: int | None
    #: The loops suggest mirrored images or swapped hands.
    looks_mirrored: bool
    message: str | None

    def to_dict(self) -> dict[str, Any]:
        """The row as plain JSON data."""
        row = {name: getattr(self, name) for name in FIELDS}
        row = {name: list(value) if isinstance(value, tuple) else value for name, value in row.items()}
        return row | {"candidates": [list(names) for names in self.candidates]}


FIELDS = tuple(field.name for field in fields(Tenprint))


def describe(person: str, fingers: Mapping[int, Finger], notes: Sequence[str] = ()) -> Tenprint:
    """The row for a person's fingers by position, 1 to 10. Leave out those of unknown class."""
    present = {position: finger for position, finger in fingers.items() if finger != MISSING_FINGER}
    patterns = {position: pattern_on(position, finger.label) for position, finger in fingers.items()}
    count = Counter(patterns.values())
    arches, whorls = sum(count[name] for name in ARCHES), count[WHORL]
    loops = count[ULNAR_LOOP] + count[RADIAL_LOOP] + count[LOOP]
    classes = tuple(fingers[f].label if f in fingers else None for f in FINGERS)
    primaries = henry.primaries(fingers) if fingers else []
    ridge_counts = {f: 0 if finger.label in ARCHES else finger.ridge_count for f, finger in present.items()}
    counted = [ridges for ridges in ridge_counts.values() if ridges is not None]
    mirrored = _looks_mirrored(patterns)
    if mirrored:
        notes = [*notes, "Radial loops outnumber ulnar ones: check for mirrored images or swapped hands."]
    return Tenprint(
        person=person,
        henry_primary=primaries[0] if None not in classes else None,
        henry_secondary=henry.secondary(fingers),
        primaries=tuple(primaries),
        classes=classes,
        patterns=tuple(patterns.get(f) for f in FINGERS),
        codes=tuple(_CODES.get(name or "", _UNCLASSIFIABLE) for name in classes),
        candidates=tuple(fingers[f].candidates if f in fingers else () for f in FINGERS),
        whorl_chances=tuple(present[f].whorl_chance if f in present else None for f in FINGERS),
        uncertain_fingers=tuple(f for f in FINGERS if f in present and len(present[f].candidates) > 1),
        unknown_fingers=tuple(f for f in FINGERS if f not in fingers),
        missing_fingers=tuple(f for f in FINGERS if f in fingers and f not in present),
        classified=len(present),
        arches=arches,
        loops=loops,
        ulnar_loops=count[ULNAR_LOOP],
        radial_loops=count[RADIAL_LOOP],
        whorls=whorls,
        pattern_intensity=_ratio(2 * whorls + loops, len(present)),
        furuhata=_ratio(100 * whorls, loops),
        dankmeijer=_ratio(100 * arches, whorls),
        ridge_counts=tuple(ridge_counts.get(f) for f in FINGERS),
        total_ridge_count=sum(counted) if len(counted) == len(FINGERS) else None,
        looks_mirrored=mirrored,
        message=" ".join(notes) or None,
    )


def _ratio(above: int, below: int) -> float | None:
    return above / below if below else None


def _looks_mirrored(patterns: Mapping[int, str]) -> bool:
    """Radial loops outnumber ulnar ones on one hand or both, beyond the index fingers, where many are."""
    for group in (FINGERS[:5], FINGERS[5:], FINGERS):
        radial = [finger for finger in group if patterns.get(finger) == RADIAL_LOOP]
        ulnar = sum(patterns.get(finger) == ULNAR_LOOP for finger in group)
        if len(radial) > max(ulnar, 1) and not set(radial) <= set(_INDEX_FINGERS):
            return True
    return False
