"""One person's row: ten classes, their Henry and NCIC codes, and the indices of dermatoglyphics."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from triradius.fingers import FINGERS, on_right_hand
from triradius.patterns import LEFT_LOOP, LOOP, RIGHT_LOOP, WHORL
from triradius.tables.spellings import ABSENCES, MISSING, SCARRED, UNPRINTED
from triradius.tenprint import henry
from triradius.tenprint.filing import Filing
from triradius.tenprint.finger import ARCHES, RADIAL_LOOP, ULNAR_LOOP, Finger, pattern_on
from triradius.tenprint.ncic import ncic_code

Value = TypeVar("Value")

#: ANSI/NIST field 9.307 and EBTS field 2.034.
_CODES = {LEFT_LOOP: "LS", RIGHT_LOOP: "RS", WHORL: "WU"} | dict.fromkeys(ARCHES, "AU")
_CODES |= {label: code for code, label in ABSENCES.items()}
_UNCLASSIFIABLE = "UC"
_INDEX_FINGERS = (2, 7)
_HANDS = {"the right hand": FINGERS[:5], "the left hand": FINGERS[5:]}


@dataclass(frozen=True, slots=True, kw_only=True)
class Tenprint:
    """One person. Each tuple of ten runs from the right thumb to the left little finger."""

    person: str
    #: The codes of each finger's likeliest class; None if they need a finger that is unknown.
    henry: str | None
    henry_primary: str | None
    henry_secondary: str | None
    henry_second_subsecondary: str | None
    ncic: str | None
    #: The primaries to search, likeliest first; empty if nothing is known.
    primaries: tuple[str, ...]
    #: The other whole lines to search, likeliest first, and whether there are no more.
    references: tuple[str, ...]
    references_complete: bool
    #: The lowest and highest key and final to search.
    key_range: tuple[int, int] | None
    final_range: tuple[int, int] | None
    #: Ten each: the likeliest class or absence, the same with ulnar and radial, and the standard code.
    classes: tuple[str | None, ...]
    patterns: tuple[str | None, ...]
    codes: tuple[str, ...]
    subtypes: tuple[str | None, ...]
    tracings: tuple[str | None, ...]
    #: Ten each: the classes to search, and `Finger.whorl_chance`, which orders the primaries.
    candidates: tuple[tuple[str, ...], ...]
    whorl_chances: tuple[float | None, ...]
    uncertain_fingers: tuple[int, ...]
    unknown_fingers: tuple[int, ...]
    missing_fingers: tuple[int, ...]
    scarred_fingers: tuple[int, ...]
    unprinted_fingers: tuple[int, ...]
    #: Rolled prints that seem, by the slaps, to be in another finger's place.
    swapped_fingers: tuple[int, ...]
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
    #: Ten each: the counts from the delta on the thumb's side, and on the little finger's.
    radial_counts: tuple[int | None, ...]
    ulnar_counts: tuple[int | None, ...]
    #: None unless all ten have every count that goes into them.
    total_ridge_count: int | None
    absolute_ridge_count: int | None
    #: The loops suggest mirrored images or swapped hands.
    looks_mirrored: bool
    message: str | None

    def to_dict(self) -> dict[str, Any]:
        """The row as plain JSON data."""
        row = {name: getattr(self, name) for name in FIELDS}
        row = {name: list(value) if isinstance(value, tuple) else value for name, value in row.items()}
        return row | {"candidates": [list(names) for names in self.candidates]}


FIELDS = tuple(field.name for field in fields(Tenprint))


def describe(
    person: str, fingers: Mapping[int, Finger], notes: Sequence[str] = (), swapped: Sequence[int] = ()
) -> Tenprint:
    """The row for a person's fingers by position, 1 to 10. Leave out those of unknown class."""
    present = {position: finger for position, finger in fingers.items() if not finger.is_absent}

    def each(value: Callable[[Finger], Value]) -> tuple[Value | None, ...]:
        return tuple(value(present[f]) if f in present else None for f in FINGERS)

    def labelled(label: str | None) -> tuple[int, ...]:
        return tuple(f for f in FINGERS if classes[f - 1] == label)

    classes = tuple(fingers[f].label if f in fingers else None for f in FINGERS)
    patterns = {position: pattern_on(position, finger.label) for position, finger in fingers.items()}
    count = Counter(patterns.values())
    arches, whorls = sum(count[name] for name in ARCHES), count[WHORL]
    loops = count[ULNAR_LOOP] + count[RADIAL_LOOP] + count[LOOP]
    ridge_counts = each(lambda finger: finger.count)
    # The thumb's side is the left of a right hand's print.
    sides = [
        (pair or (None, None))[:: 1 if on_right_hand(f) else -1]
        for f, pair in enumerate(each(lambda finger: finger.sides), 1)
    ]
    radial, ulnar = zip(*sides, strict=True)
    absolute = each(lambda finger: _total(finger.sides) if finger.label == WHORL else finger.count)
    if hands := _mirrored_hands(patterns):
        notes = [
            *notes,
            f"Radial loops outnumber ulnar ones on {hands}: check for mirrored images or swapped hands.",
        ]
    return Tenprint(
        person=person,
        **_codes(fingers),
        classes=classes,
        patterns=tuple(patterns.get(f) for f in FINGERS),
        codes=tuple(_CODES.get(name or "", _UNCLASSIFIABLE) for name in classes),
        subtypes=each(lambda finger: finger.subtype if finger.label == WHORL else None),
        tracings=each(lambda finger: finger.tracing if finger.label == WHORL else None),
        candidates=tuple(fingers[f].candidates if f in fingers else () for f in FINGERS),
        whorl_chances=each(lambda finger: finger.whorl_chance),
        uncertain_fingers=tuple(f for f in FINGERS if f in present and len(present[f].candidates) > 1),
        unknown_fingers=labelled(None),
        missing_fingers=labelled(MISSING),
        scarred_fingers=labelled(SCARRED),
        unprinted_fingers=labelled(UNPRINTED),
        swapped_fingers=tuple(sorted(swapped)),
        classified=len(present),
        arches=arches,
        loops=loops,
        ulnar_loops=count[ULNAR_LOOP],
        radial_loops=count[RADIAL_LOOP],
        whorls=whorls,
        pattern_intensity=_ratio(2 * whorls + loops, len(present)),
        furuhata=_ratio(100 * whorls, loops),
        dankmeijer=_ratio(100 * arches, whorls),
        ridge_counts=ridge_counts,
        radial_counts=radial,
        ulnar_counts=ulnar,
        total_ridge_count=_total(ridge_counts),
        absolute_ridge_count=_total(absolute),
        looks_mirrored=bool(hands),
        message=" ".join(notes) or None,
    )


def _codes(fingers: Mapping[int, Finger]) -> dict[str, Any]:
    filing = Filing(fingers)
    ten, (references, complete) = filing.ten, filing.references()
    secondary = ten and f"{henry.secondary(ten[:5])}/{henry.secondary(ten[5:])}"
    return {
        "henry": ten and henry.line(ten),
        "henry_primary": ten and "{}/{}".format(*henry.primary(ten)),
        "henry_secondary": secondary if secondary and henry.UNKNOWN not in secondary else None,
        "henry_second_subsecondary": ten and henry.second_subsecondary(ten),
        "ncic": ncic_code(fingers),
        "primaries": filing.primaries() if fingers else (),
        "references": references,
        "references_complete": complete,
        "key_range": ten and filing.count_range(henry.key_finger(ten)),
        "final_range": ten and filing.count_range(henry.final_finger(ten)),
    }


def _total(counts: Sequence[int | None]) -> int | None:
    return None if None in counts else sum(count or 0 for count in counts)


def _ratio(above: int, below: int) -> float | None:
    return above / below if below else None


def _mirrored_hands(patterns: Mapping[int, str]) -> str | None:
    """Where radial loops outnumber ulnar ones, beyond the index fingers, on which many are radial."""

    def is_radial(group: Sequence[int]) -> bool:
        radial = [finger for finger in group if patterns.get(finger) == RADIAL_LOOP]
        ulnar = sum(patterns.get(finger) == ULNAR_LOOP for finger in group)
        return len(radial) > max(ulnar, 1) and not set(radial) <= set(_INDEX_FINGERS)

    hands = [name for name, group in _HANDS.items() if is_radial(group)]
    return hands[0] if len(hands) == 1 else "both hands" if hands or is_radial(FINGERS) else None
