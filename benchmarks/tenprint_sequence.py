"""How often the sequence check flags a swap that was made, and one that was not.

TRIRADIUS_DATA=... python benchmarks/tenprint_sequence.py

A card is one person's fingers, with one impression of each as the rolled print and another as the slap's.
"""

import os
import random
from collections import Counter, defaultdict
from pathlib import Path

from triradius import load_model
from triradius.datasets import load_dataset
from triradius.fingers import opposite
from triradius.pipeline import analyse
from triradius.tenprint.examining import examine
from triradius.tenprint.finger import predicted
from triradius.tenprint.sequence import Seen, find_swaps, packed

DATA = Path(os.environ["TRIRADIUS_DATA"])
CARDS = 1000
#: The set numbers fingers across both hands, so that 5 and 6 are the thumbs.
POSITIONS = dict(zip("345678", (8, 7, 6, 1, 2, 3), strict=True))


def crossmatch_people(model):
    """Each person's fingers, each as its impressions; None for one that is refused."""
    people = defaultdict(lambda: defaultdict(list))
    for sample in load_dataset(DATA / "repeats/crossmatch"):
        analysis = next(analyse(sample.path, model))
        row, position = analysis.prediction, POSITIONS[sample.finger_id[-1]]
        seen = row.label and Seen(predicted(row.candidates, row.probabilities), [packed(analysis.embedding)])
        people[sample.person][position].append(seen)
    return list(people.values())


def nist_card(model):
    """The one real card with rolled prints and slaps."""
    fingers = defaultdict(lambda: [None, None])
    for each in map(examine, analyse(DATA / "formats/an2k/type-4-tpcard.an2", model)):
        if each.finger and each.position:
            is_plain = each.part is not None or each.position > 10
            position = {11: 1, 12: 6}.get(each.position, each.position)
            fingers[position][is_plain] = Seen(each.finger, [each.embedding])
    return [fingers]


def measure(name, people, embeddings):
    rng, hits, tried = random.Random(0), Counter(), Counter()
    for _ in range(CARDS):
        fingers = rng.choice(people)
        pairs = {f: own if len(own) == 2 else rng.sample(own, 2) for f, own in fingers.items()}
        rolled, plain = (
            {
                f: seen if embeddings else Seen(seen.finger)
                for f, pair in pairs.items()
                if (seen := pair[side])
            }
            for side in (0, 1)
        )
        a = rng.choice([f for f in fingers if f + 1 in fingers and f != 5])
        errors = {"in order": {}, "neighbours swapped": {a: a + 1, a + 1: a}}
        errors["hands swapped"] = {f: opposite(f) for f in range(1, 11)}
        for error, moves in errors.items():
            swaps = find_swaps({moves.get(f, f): seen for f, seen in rolled.items()}, plain)
            tried[error] += 1
            hits[error] += {f for swap in swaps for pair in swap.pairs for f in pair} == set(moves)
    right = ", ".join(f"{error} {hits[error] / tried[error]:.1%}" for error in tried)
    print(f"{name}, by class{' and embedding' * embeddings}, exactly right: {right}")


if __name__ == "__main__":
    model = load_model()
    for name, people in ("crossmatch", crossmatch_people(model)), ("NIST's card", nist_card(model)):
        print(f"{name}: {len(people)} people, {sum(map(len, people))} fingers")
        for embeddings in False, True:
            measure(name, people, embeddings)
