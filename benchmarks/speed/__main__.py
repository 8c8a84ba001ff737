"""Speed and memory through every interface, as ratios to bare decoding in the same run.

    TRIRADIUS_DATA=path/to/data python benchmarks/speed     the headline parts, as Markdown tables
    python benchmarks/speed inputs counts verbs             every input, interface and verb
    python benchmarks/speed grid --verbs classify --inputs wsq-512 --counts 1 1000 100000

Needs the [dev] extra and an idle machine. Only Linux can pin a run to one core; elsewhere "one core" is
one worker.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import grid
import targets
from bench import Bench
from galleries import KINDS

PARTS = {
    "cores": targets.cores,
    "single": targets.single,
    "dask": targets.dask,
    "memory": targets.memory,
    "kills": targets.kills,
    "inputs": grid.inputs,
    "counts": grid.counts,
    "verbs": grid.verbs,
    "grid": grid.chosen,
}
DEFAULT = ["cores", "single", "dask", "memory", "kills"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: the first five)"
    )
    parser.add_argument("--model", type=Path, help="a model file, instead of the bundled one")
    parser.add_argument("--scale", type=float, default=1, help="multiply each part's number of files")
    parser.add_argument("--verbs", nargs="+", choices=grid.VERBS, default=["classify"], help="for grid")
    parser.add_argument("--inputs", nargs="+", choices=KINDS, default=["png-512"], help="for grid")
    parser.add_argument("--counts", nargs="+", type=int, default=[1, 1000, 100_000], help="for grid")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments)
        for name in arguments.parts or DEFAULT:
            started = time.perf_counter()
            print(f"### {name}\n")
            PARTS[name](bench)
            print(f"({name} took {time.perf_counter() - started:.0f} s)", file=sys.stderr)


main()
