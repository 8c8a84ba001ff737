"""`triradius tenprint` on NIST's cards, SOCOFing and large tables, and the mirror flag on NIST's labels.

TRIRADIUS_DATA=... python benchmarks/tenprint_cards.py
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from triradius.datasets import load_dataset
from triradius.patterns import mirror
from triradius.tenprint.card import describe
from triradius.tenprint.finger import Finger

DATA = Path(os.environ["TRIRADIUS_DATA"])


def tenprint(*paths):
    """The command's rows, and its CPU seconds and peak megabytes."""
    call = [sys.executable, "-m", "triradius", "tenprint", "--format", "jsonl", "--jobs", "1", *paths]
    with tempfile.TemporaryFile() as out:
        _, _, usage = os.wait4(subprocess.Popen(call, stdout=out).pid, 0)
        out.seek(0)
        rows = [row | {"primaries": len(row["primaries"])} for row in map(json.loads, out)]
    return rows, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def tables():
    rng = random.Random(0)
    for people, fingers in (10_000, 1), (10_000, 10):
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as table:
            print("person,finger,label,ridge_count,tracing", file=table)
            for row in range(people * fingers):
                [label] = rng.choices(["ulnar", "whorl", "radial", "arch", "tented"], [58, 31, 4, 4, 3])
                print(
                    row // fingers,
                    row % fingers + 1,
                    label,
                    rng.randint(2, 24),
                    rng.choice("IMO"),
                    sep=",",
                    file=table,
                )
            table.flush()
            _, seconds, peak = tenprint(table.name)
        print(f"A table of {people:,} people of {fingers} fingers: {seconds:.1f} s, {peak:.0f} MB")


def cards():
    folder = DATA / "formats/an2k"
    rows, seconds, _ = tenprint(*sorted(folder.glob("*tpcard*")), folder / "type-4-14-slaps.an2")
    first, second, slaps = (row | {"person": None} for row in rows)
    print(f"The two cards agree in every field: {first == second} ({seconds:.1f} s with the slaps)")
    for name in "henry", "references", "ncic", "ridge_counts", "swapped_fingers", "candidates":
        print(f"  {name}: {first[name]}\n    from the slaps alone: {slaps[name]}")


def socofing():
    rows, seconds, _ = tenprint(DATA / "socofing")
    whole = [row for row in rows if row["henry_primary"]]
    print(f"socofing: {len(rows)} people in {seconds:.0f} s")
    print(f"  with a primary: {len(whole)}; with no finger known: {sum(not r['classified'] for r in rows)}")
    print(f"  median primaries to search: {median(row['primaries'] or 1024 for row in rows)}")
    print(f"  flagged as mirrored: {sum(row['looks_mirrored'] for row in rows)}")
    print(f"  with a total ridge count: {sum(row['total_ridge_count'] is not None for row in rows)}")
    print(f"  fingers: {dict(Counter(pattern for row in rows for pattern in row['patterns']).most_common())}")


def mirror_flag():
    people = defaultdict(dict)
    for sample in load_dataset(DATA / "sd4-skeletons") + load_dataset(DATA / "sd4-small"):
        people[sample.person][sample.finger] = sample.label
    looped = [hands for hands in people.values() if sum("loop" in label for label in hands.values()) >= 3]
    for name, change in ("as labelled", str), ("mirrored", mirror):
        flagged = sum(
            describe("", {n: Finger((change(label),)) for n, label in hands.items()}).looks_mirrored
            for hands in looped
        )
        print(f"SD4's people with three loops or more, {name}: {flagged} of {len(looped)} flagged")


if __name__ == "__main__":
    tables()
    mirror_flag()
    cards()
    socofing()
