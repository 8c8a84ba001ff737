"""From one person's prints, labels and decisions to their card. The command and the app both call this."""

import filecmp
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from triradius.datasets.owners import REPEAT, Owner
from triradius.fingers import (
    EXTRA_DIGITS,
    FINGERS,
    LATENT_IMPRESSIONS,
    NAMES,
    PLAIN_THUMBS,
    ROLLED_IMPRESSIONS,
    opposite,
    shows_several,
    single_finger,
)
from triradius.patterns import mirror
from triradius.tables.spellings import ABSENCES
from triradius.tenprint.card import Tenprint, describe
from triradius.tenprint.finger import Finger
from triradius.tenprint.sequence import Seen, find_swaps

#: The kinds of impression, the best first.
_ROLLED, _UNSTATED, _PLAIN, _LATENT = range(4)


@dataclass(frozen=True, slots=True)
class Impression:
    """One print, one row of a table, or a record's code for a finger that has no whole print."""

    owner: Owner
    #: None if the print was refused or unreadable.
    finger: Finger | None
    #: The file, or else the table and line, for messages; and which print in the file, if there is one.
    source: str = ""
    index: int | None = 0
    part: int | None = None
    #: Whether a person gave its class, which then beats every answer of a model for that finger.
    decided: bool = False
    #: Of the file's bytes, to know a copy without reading it.
    digest: str | None = None
    embedding: bytes | None = None

    @property
    def name(self) -> str:
        which = [f"print {self.index}"] * bool(self.index) + [f"part {self.part}"] * (self.part is not None)
        return f"{self.source} ({', '.join(which)})" if which else self.source

    @property
    def kind(self) -> int:
        code = self.owner.impression
        if code is None:
            return _PLAIN if self.owner.finger in PLAIN_THUMBS else _UNSTATED
        return _ROLLED if code in ROLLED_IMPRESSIONS else _LATENT if code in LATENT_IMPRESSIONS else _PLAIN

    @property
    def has_class(self) -> bool:
        return self.finger is not None and not self.finger.is_absent


class Choice(NamedTuple):
    """What became of one finger."""

    #: All of them, the best first, and those that gave its class.
    impressions: Sequence[Impression] = ()
    used: Sequence[Impression] = ()
    #: Why it has no class: `none`, `refused`, `conflict`, `missing`, `scarred` or `unprinted`.
    why: str | None = "none"
    finger: Finger | None = None


class Card(NamedTuple):
    tenprint: Tenprint
    fingers: dict[int, Choice]
    #: A sentence for each pair of prints that claim one finger.
    problems: list[str]


def absence(owner: Owner, code: str) -> Impression:
    """A record's `XX`, `UP` or `SR`, which a usable print overrules; or a table's word, which none does."""
    return Impression(owner, Finger((ABSENCES.get(code, code),)), decided=code not in ABSENCES)


def make_card(person: str, impressions: Iterable[Impression], note: str | None = None) -> Card:
    """Choose each finger's class from all that is known of it, and give the person their codes."""
    shown: dict[int, list[Impression]] = {}
    positions = set()
    for impression in sorted(impressions, key=lambda each: (not each.has_class, not each.decided, each.kind)):
        positions.add(impression.owner.finger)
        if position := single_finger(impression.owner.finger):
            shown.setdefault(position, []).append(impression)
    choices, problems = dict.fromkeys(FINGERS, Choice()), []
    for position in sorted(shown):
        choices[position], rivals = _choose(shown[position])
        if rivals:
            in_one_file = rivals[0].source == rivals[1].source and rivals[0].index != rivals[1].index
            advice = "Say whose each is in a table, by index" if in_one_file else "Remove or rename one"
            problems.append(
                f"{rivals[0].name} and {rivals[1].name} are different prints for the "
                f"{NAMES[position]} of {person}. {advice}."
            )
    fingers = {position: choice.finger for position, choice in choices.items() if choice.finger}
    plain = {f: _seen(own) for f in shown if (own := _of_slaps(shown[f]))}
    rolled = {f: _seen(own.used) for f, own in choices.items() if own.used and own.used[0].kind < _PLAIN}
    swaps = find_swaps(rolled, plain)
    swapped = [finger for swap in swaps for pair in swap.pairs for finger in pair]
    for position, finger in list(fingers.items()):
        also: list[str] = []
        if position in swapped and position in plain:
            also += plain[position].finger.candidates
        # What is left of a finger is filed as it appears, and searched as its opposite too.
        other = fingers.get(opposite(position))
        if other and not other.is_absent and any(e.finger and e.finger.is_absent for e in shown[position]):
            also.append(mirror(other.label))
        if also and not finger.is_absent:
            fingers[position] = replace(finger, references=(*finger.references, *also))
    notes = [*problems, *(swap.message for swap in swaps), *([note] if note else [])]
    if positions & EXTRA_DIGITS:
        notes.append("An extra digit has no place on a card, and is left out.")
    elif not shown and any(map(shows_several, positions)):
        notes.append("No single finger could be cut from the slaps.")
    return Card(describe(person, fingers, notes, swapped), choices, problems)


def _choose(impressions: list[Impression]) -> tuple[Choice, Sequence[Impression]]:
    """From a finger's impressions, best first: the choice, and two that are in conflict, if any are."""
    best = impressions[0]
    absent = next((each for each in impressions if each.finger and each.finger.is_absent), None)
    if absent and absent.finger:
        if best.has_class and best.index is None and absent.index is None:
            # A stump may leave a print, but a table cannot give a finger a class and call it missing too.
            return Choice(impressions, why="conflict"), (absent, best)
        if not best.has_class or absent.decided > best.decided:
            return Choice(impressions, (), absent.finger.label, absent.finger), ()
    if not best.has_class:
        return Choice(impressions, why="refused" if best.index is not None else "none"), ()
    peers = [e for e in impressions if e.has_class and (e.decided, e.kind) == (best.decided, best.kind)]
    fingers = [each.finger for each in peers if each.finger]
    rival = next((each for each in peers[1:] if not _are_one_finger(best, each)), None)
    if rival and len({finger.label for finger in fingers}) > 1:
        return Choice(impressions, why="conflict"), (best, rival)
    rivals = (best, rival) if rival and not best.decided else ()
    return Choice(impressions, peers, None, _pool(fingers)), rivals


def _of_slaps(impressions: Sequence[Impression]) -> list[Impression]:
    """A finger as it was cut from slaps, and a card's plain thumb."""
    plain = (each for each in impressions if each.has_class and each.kind == _PLAIN)
    cut = [each for each in plain if each.part is not None or each.owner.finger in PLAIN_THUMBS]
    return [each for each in cut if each.decided == cut[0].decided]


def _seen(impressions: Sequence[Impression]) -> Seen:
    fingers = [each.finger for each in impressions if each.finger]
    return Seen(_pool(fingers), [each.embedding for each in impressions if each.embedding])


def _are_one_finger(first: Impression, second: Impression) -> bool:
    """Whether two impressions are one print given twice, or are declared to be of one finger."""
    ids = first.owner.finger_id, second.owner.finger_id
    if REPEAT in ids or (ids[0] and ids[0] == ids[1]):
        return True
    if first.decided and first.finger != second.finger:
        return False
    if (first.index, first.part) != (second.index, second.part):
        # A card may hold a thumb alone, and again in a slap.
        return first.source == second.source and first.kind == _PLAIN
    if first.digest and second.digest:
        return first.digest == second.digest
    with suppress(OSError, ValueError):
        return first.source == second.source or filecmp.cmp(first.source, second.source, shallow=False)
    return False


def _pool(fingers: Sequence[Finger]) -> Finger:
    """Every class that any of them allows, by mean probability. The result is the same in any order."""
    if all(finger == fingers[0] for finger in fingers):
        return fingers[0]
    names = sorted({name for finger in fingers for name in finger.candidates})
    mean = {
        name: fmean((f.probabilities or {f.label: 1.0}).get(name, 0.0) for f in fingers) for name in names
    }
    names.sort(key=lambda name: -mean[name])
    alike = [finger for finger in fingers if finger.label == names[0]] or [Finger((names[0],))]
    # A poor impression loses ridges, so the highest count is the likeliest.
    fullest = max(alike, key=lambda f: (f.ridge_count or 0, f.left_count or 0, f.right_count or 0))
    counts = [count for f in alike for count in f.count_range or [f.ridge_count or 0] if count]
    subtypes, tracings = ({getattr(f, name) for f in alike} - {None} for name in ("subtype", "tracing"))
    tracing = min(tracings) if len(tracings) == 1 else None
    return replace(
        fullest,
        candidates=tuple(names),
        probabilities=mean,
        count_range=(min(counts), max(counts)) if counts else None,
        subtype=min(subtypes) if len(subtypes) == 1 else None,
        tracing=tracing,
        other_tracings=sorted(tracings.union(*(f.other_tracings for f in alike)) - {tracing}),
        references=sorted({name for finger in fingers for name in finger.references}),
    )
