"""One person's ten fingers, with the examiner's verdicts in place of the model's answers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from triradius.fingers import FINGERS, single_finger
from triradius.tenprint.card import describe
from triradius.tenprint.fingerprints import MISSING_FINGER, Finger, predicted
from triradius.tenprint.people import Impression, People
from triradius.web.review.owners import Owner
from triradius.web.review.store import UNUSABLE, Entry


def describe_card(prints: Sequence[tuple[Entry, Owner]], amputated: Iterable[int]) -> dict[str, Any]:
    """The person's `tenprint` row, and under `prints` the ids of each finger's prints, best first."""
    people, person = People(), prints[0][1].person or ""
    by_finger = defaultdict(list)
    for entry, owner in prints:
        impression = _impression(entry, owner)
        by_finger[single_finger(owner.finger)].append((impression.rank, entry.id))
        # As in the exported table, an unusable print is no rival to a good one of the same finger.
        if entry.verdict != UNUSABLE:
            people.add(person, impression)
    for position in amputated:
        people.add(person, Impression(position, MISSING_FINGER))
    tenprint = next(people.tenprints(), None) or describe(person, {})
    return tenprint.to_dict() | {"prints": [[key for _, key in sorted(by_finger[f])] for f in FINGERS]}


def _impression(entry: Entry, owner: Owner) -> Impression:
    finger = None
    if entry.verdict:
        finger = None if entry.verdict == UNUSABLE else Finger((entry.verdict,))
    elif entry.row["label"]:
        finger = predicted(entry.row["candidates"], entry.row["probabilities"])
    finger_id = owner.listed.finger_id if owner.listed else None
    return Impression(owner.finger, finger, owner.impression, entry.name, entry.row["index"], finger_id)
