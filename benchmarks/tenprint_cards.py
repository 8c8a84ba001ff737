"""`triradius tenprint` on NIST's two ten-print cards and on SOCOFing, and the mirror flag on NIST's labels.

TRIRADIUS_DATA=... python benchmarks/tenprint_cards.py
"""

import json
import os
import resource
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from triradius.datasets import load_dataset
from triradius.patterns import mirror
from triradius.tenprint.card import describe
from triradius.tenprint.finger import Finger

DATA = Path(os.environ["TRIRADIUS_DATA"])


def tenprint(*paths):
    """The command's rows, and its CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    call = [sys.executable, "-m", "triradius", "tenprint", "--format", "jsonl", "--jobs", "1", *paths]
    rows = subprocess.run(call, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return list(map(json.loads, rows)), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def cards():
    rows, seconds = tenprint(*(DATA / "formats/an2k").glob("*tpcard*"))
    first, second = (row | {"person": None} for row in rows)
    print(f"The two cards agree in every field: {first == second} ({seconds:.1f} s)")
    for name in "henry_primary", "henry_secondary", "primaries", "codes", "ridge_counts", "total_ridge_count":
        print(f"  {name}: {first[name]}")


def socofing():
    rows, seconds = tenprint(DATA / "socofing")
    whole = [row for row in rows if row["henry_primary"]]
    print(f"socofing: {len(rows)} people in {seconds:.0f} s")
    print(f"  with a primary: {len(whole)}; with no finger known: {sum(not r['classified'] for r in rows)}")
    print(f"  median primaries to search: {median(len(row['primaries']) or 1024 for row in rows)}")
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
    mirror_flag()
    cards()
    socofing()
