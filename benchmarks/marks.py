"""The marks that `explain` gives with the bundled model: points, counts, subtypes and tracings.

TRIRADIUS_DATA=... python benchmarks/marks.py [synthetic] [sd4] [fbi] [marked] [sensors]    (all by default)
"""

import csv
import os
import sys
from collections import Counter, defaultdict
from itertools import combinations
from math import dist
from pathlib import Path

import numpy as np

import triradius
from triradius.decision.wilson import wilson
from triradius.marks import find_marks
from triradius.model.model import load_model
from triradius.patterns import ARCH, LEFT_LOOP, PATTERNS, RIGHT_LOOP, SCHEMES, SUBTYPES, TENTED_ARCH, WHORL
from triradius.pipeline import analyse

#: The numbers of cores and deltas that each class has.
NUMBERS = {ARCH: [(0, 0)], TENTED_ARCH: [(0, 0), (1, 1)], WHORL: [(2, 2), (3, 3)]}


def share(name, hits):
    low, high = wilson(np.mean(hits), len(hits))
    print(f"  {name}: {sum(hits)} of {len(hits)}, {np.mean(hits):.1%} ({low:.0%} to {high:.0%})")


def table(folder, name="labels.csv"):
    with (Path(os.environ["TRIRADIUS_DATA"]) / folder / name).open() as file:
        return list(csv.DictReader(file))


def explained(folder, rows):
    """Each row of a folder's table, with the row that `explain` gives for its print under `found`."""
    for row in rows:
        found = triradius.explain(Path(os.environ["TRIRADIUS_DATA"]) / folder / row["file"], index=0)
        yield row | {"found": found.to_dict()}


def repeated(rows, field, alike=lambda first, second: first == second):
    """How often two impressions of a finger both have an answer, and how often those are alike."""
    fingers = defaultdict(list)
    for row in rows:
        fingers[row["finger_id"]].append(row["found"][field])
    pairs = [pair for answers in fingers.values() for pair in combinations(answers, 2)]
    share(f"{field}, pairs with both answered", [None not in pair for pair in pairs])
    share(f"{field}, alike", [alike(*pair) for pair in pairs if None not in pair])
    if field != "ridge_count":
        print(f"  {field}, answers: {dict(Counter(row['found'][field] for row in rows).most_common())}")


def within(ridges):
    return lambda first, second: first is not None and abs(first - second) <= ridges


def synthetic():
    rng, near, false, same = np.random.default_rng(2027), [], [], defaultdict(list)
    for pattern, subtype in 25 * ([(p, None) for p in PATTERNS[:4]] + [(WHORL, s) for s in SUBTYPES]):
        made = triradius.synthesize(pattern, rng, subtype=subtype)
        found = triradius.explain(made.pixels)
        for truths, points in (made.cores, found.cores), (made.deltas, found.deltas):
            near += [any(dist(truth, (p.x, p.y)) <= 16 for p in points) for truth in truths]
            false += [all(dist(truth, (p.x, p.y)) > 16 for truth in truths) for p in points]
        if made.marks.ridge_count:
            same["count within one"].append(within(1)(found.ridge_count, made.marks.ridge_count))
        if subtype:
            same["subtype"].append(found.subtype == subtype)
            same["tracing"].append(found.tracing == made.marks.tracing)
    for name, hits in {"points found within 16 px": near, "false points": false, **same}.items():
        share(name, hits)


def sd4():
    rows = list(explained("sd4-rolled", table("sd4-rolled")))
    for pattern in PATTERNS:
        found = [row["found"] for row in rows if row["label"] == pattern]
        numbers = NUMBERS.get(pattern, [(1, 1)])
        fit = [(len(f["cores"]), len(f["deltas"])) in numbers and bool(f["marks_agree"]) for f in found]
        share(f"{pattern}, points fit", fit)
    answered = [row for row in rows if row["found"]["label"]]
    share("marks_agree is false", [not row["found"]["marks_agree"] for row in answered])
    for name, labels in ("loops", (LEFT_LOOP, RIGHT_LOOP)), ("whorls", (WHORL,)):
        print(f" {name}; counts are alike within two ridges")
        repeated([row for row in rows if row["label"] in labels], "ridge_count", within(2))
    for field in "subtype", "tracing":
        repeated([row for row in rows if row["label"] == WHORL], field)


def fbi():
    rows = list(explained("fbi-figures", [row for row in table("fbi-figures") if row["borderline"] == "0"]))
    counted = [row for row in rows if row["ridge_count"]]
    share("count within one", [within(1)(r["found"]["ridge_count"], int(r["ridge_count"])) for r in counted])
    for field in "subtype", "tracing":
        answers = [(row[field], row["found"][field]) for row in rows if row[field]]
        share(field, [truth == found for truth, found in answers])
        print(f"  the book's and ours: {dict(Counter(answers))}")
    whorls = [row for row in rows if row["subtype"]]
    share("classed as whorls", [row["found"]["label"] == WHORL for row in whorls])
    print(" given the book's class")
    share("subtype", [by_the_book(row).subtype == row["subtype"] for row in whorls])
    share("count within one", [within(1)(by_the_book(r).ridge_count, int(r["ridge_count"])) for r in counted])


def by_the_book(row):
    """A figure's marks under its own class, whatever the model's."""
    [analysis] = analyse(Path(os.environ["TRIRADIUS_DATA"]) / "fbi-figures" / row["file"], load_model())
    return find_marks(analysis.image, analysis.scale.ridge_ppi, row["label"], 0, SCHEMES[3])


def marked():
    marks, near, false = defaultdict(list), [], []
    for row in table("marked-points", "points.csv"):
        marks[row["file"], row["kind"]].append((float(row["x"]), float(row["y"])))
    for row in explained("marked-points", table("marked-points")):
        strays = 0
        for kind in "core", "delta":
            truths, places = marks[row["file"], kind], [(p["x"], p["y"]) for p in row["found"][f"{kind}s"]]
            near += [any(dist(truth, place) <= 20 for place in places) for truth in truths]
            strays += sum(all(dist(truth, place) > 20 for truth in truths) for place in places)
        # Two fingers were left without any marks, though they have cores.
        if marks[row["file"], "core"] or marks[row["file"], "delta"]:
            false.append(strays > 0)
    share("found within 20 px", near)
    share("prints with a point that nobody marked", false)


def sensors():
    rows = list(explained("repeats/crossmatch", table("repeats/crossmatch")))
    share("marks_agree is false", [not r["found"]["marks_agree"] for r in rows if r["found"]["label"]])
    repeated([r for r in rows if r["found"]["label"] in (LEFT_LOOP, RIGHT_LOOP)], "ridge_count", within(2))
    whorls = [row["found"] for row in rows if row["found"]["label"] == WHORL]
    share("whorls with a tracing", [found["tracing"] is not None for found in whorls])


if __name__ == "__main__":
    for part in synthetic, sd4, fbi, marked, sensors:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(part.__name__)
            part()
