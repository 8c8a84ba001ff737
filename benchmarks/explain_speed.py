"""CPU time a print of `explain`, with and without its PNG, against `classify`, and of `synthesize`.

python benchmarks/explain_speed.py FOLDER [OTHER_SRC]

OTHER_SRC is the `src` folder of another checkout, such as the last release, to time in turn with this one.
"""

import os
import resource
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from triradius.reading.files import find_files

ROUNDS = 3
API = "import sys, triradius\nfor file in sys.argv[2:]: triradius.explain(file).save(sys.argv[1])"


def cost(source, *arguments):
    """The CPU seconds of a run of Python, its workers included."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"PYTHONPATH": str(source), "OPENCV_FOR_THREADS_NUM": "1"}
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def further_print(source, call, files):
    """The milliseconds that a further print costs, start-up aside."""
    return 1000 * (cost(source, *call, *files) - cost(source, *call, files[0])) / (len(files) - 1)


if __name__ == "__main__":
    files, here = list(find_files(sys.argv[1:2])), Path(__file__).parents[1] / "src"
    with tempfile.TemporaryDirectory() as folder:
        verb = ("-m", "triradius")
        pictures = {
            "command, to a PNG": (*verb, "explain", "--jobs", "1", "--overwrite", "-o", folder),
            "API, to a PNG": ("-c", API, f"{folder}/one.png"),
        }
        runs = {name: (here, call) for name, call in pictures.items()}
        runs |= {f"other {name}": (other, call) for name, call in pictures.items() for other in sys.argv[2:]}
        runs["command, rows alone"] = here, (*verb, "explain", "--jobs", "1")
        runs["classify"] = here, (*verb, "classify", "--jobs", "1")
        times = defaultdict(list)
        for _ in range(ROUNDS):
            for name, (source, call) in runs.items():
                times[name].append(further_print(source, call, files))
        one, many = (
            cost(here, *verb, "synth", "--jobs", "1", "--count", n, "-o", f"{folder}/{n}")
            for n in ("1", "41")
        )
    for name, own in times.items():
        print(f"{name:24} {median(own):5.1f} ms")
    print(f"{'synth':24} {1000 * (many - one) / 40:5.1f} ms")
