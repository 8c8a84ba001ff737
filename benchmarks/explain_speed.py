"""CPU time a print of `explain` to a PNG against `classify`, and of `synthesize`, on one thread.

python benchmarks/explain_speed.py [FOLDER]    (examples/ by default)
"""

import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

import triradius
from triradius.patterns import PATTERNS
from triradius.reading.files import find_files
from triradius.render.overlay_picture import explain
from triradius.synthesis import synthesize

PRINTS = 100


def each(work, items):
    work(items[0])
    start = time.process_time()
    for item in items:
        work(item)
    return 1000 * (time.process_time() - start) / len(items)


def command(arguments, files):
    """What a further print costs the command, its workers included."""

    def cost(some):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        call = [sys.executable, "-m", "triradius", *arguments, "--jobs", "1", *some]
        subprocess.run(call, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return 1000 * (cost(files * 3) - cost(files[:1])) / (3 * len(files) - 1)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    files = list(islice(cycle(find_files(sys.argv[1:] or [Path(__file__).parents[1] / "examples"])), PRINTS))
    with tempfile.TemporaryDirectory() as folder:
        api = (
            each(lambda file: explain(file).save(f"{folder}/one.png"), files),
            each(triradius.classify, files),
        )
        verb = command(["explain", "-o", folder, "--overwrite"], files), command(["classify"], files)
    for name, (slow, quick) in ("API", api), ("command", verb):
        print(f"{name:8} explain {slow:.1f} ms, classify {quick:.1f} ms: {slow / quick:.1f}×")
    print(f"explain without the picture: {each(explain, files):.1f} ms")
    rng = np.random.default_rng(0)
    print(f"synthesize: {each(lambda pattern: synthesize(pattern, rng), PATTERNS * 6):.0f} ms")
