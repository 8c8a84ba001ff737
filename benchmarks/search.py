"""The shortlist's accuracy, and the time and memory of indexing and searching. Prints Markdown tables.

python benchmarks/search.py accuracy FOLDS    FOLDS is the folder that `train --keep-folds` wrote
python benchmarks/search.py indexing          against classifying, in CPU time on one core
python benchmarks/search.py scale             made-up galleries of 100,000 and a million prints

All need TRIRADIUS_DATA. A model file after `indexing` or `scale` is used instead of the bundled one.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from triradius import Gallery, load_model
from triradius.evaluation.shortlist import shortlist_figures
from triradius.evaluation.trials import load_folds, run_trials, samples_in
from triradius.model.embedding import LENGTH
from triradius.model.model import BUNDLED
from triradius.pipeline import analyse
from triradius.search import store
from triradius.search.describing import Description, Listing, describe
from triradius.search.vectors import FIRST_SHARE, Vectors, to_codes

DATA = Path(os.environ["TRIRADIUS_DATA"])
ROLLED = DATA / "sd4-rolled"
TOP = 100


def table(*names):
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def percent(figure):
    return "{value:.1%} ({low:.1%}–{high:.1%})".format(**figure) if figure else "-"


def accuracy(folds):
    models = load_folds(Path(folds))
    table(
        "Data", "Gallery", "Probes", "Refused", "Missed at 10%", "Missed at 2%", "First", "First, by person"
    )
    for folder in ROLLED, *sorted((DATA / "repeats").iterdir()):
        # No bundled model is trained on the other sensors.
        own = models if folder.name in (ROLLED.name, "minex") else [load_model()]
        found = shortlist_figures(run_trials(own, samples_in(folder), {}, 1)[0], {}, 1)
        missed = {point["penetration"]: point["miss_rate"] for point in found["trade_off"]}
        people = found["by_person"]
        row(
            f"`{folder.name}`",
            *(found[name] for name in ("gallery", "probes", "refused")),
            *map(percent, (missed.get(0.1), missed.get(0.02), found["ranked_first"])),
            f"{percent(people['ranked_first'])} of {people['probes']}" if people else "-",
        )


def command(*arguments):
    """The CPU seconds and peak megabytes of a command with its workers."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "triradius", *map(str, arguments), "-j1"], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def indexing(model=BUNDLED):
    table("Input", "Files", "`classify`, a print", "`index`, a print", "Ratio", "Bytes a print in the file")
    for folder, suffix in (ROLLED, "wsq"), (DATA / "sd4-as-released", "png"), (DATA / "repeats/minex", "wsq"):
        with tempfile.TemporaryDirectory() as scratch:
            files = sorted(folder.rglob(f"*.{suffix}"))
            links = [Path(scratch, f"print{n}.{suffix}") for n in range(400)]
            for number, link in enumerate(links):
                link.symlink_to(files[number % len(files)])
            index, seconds, sizes = Path(scratch, "gallery.index"), {"classify": [], "index": []}, []
            for _ in range(3):
                for verb, more in ("classify", ["--format", "csv"]), ("index", ["-o", index]):
                    pair = []
                    for some in links[:1], links:  # The first run gives the start-up, to take away.
                        index.unlink(missing_ok=True)
                        pair.append(command(verb, *some, "--model", model, *more)[0])
                        sizes += [index.stat().st_size] if verb == "index" else []
                    seconds[verb].append((pair[1] - pair[0]) / (len(links) - 1))
            classify, indexed = map(median, seconds.values())
            times = (f"{1000 * own:.1f} ms" for own in (classify, indexed))
            size = (sizes[1] - sizes[0]) // (len(links) - 1)
            row(f"`{folder.name}`, {suffix}", len(links), *times, f"{indexed / classify:.2f}×", size)


def cpu(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def scale(model=BUNDLED):
    """Real first impressions, among vectors drawn from a normal distribution with their covariance."""
    model = load_model(model)
    pairs = [
        (describe(next(analyse(first, model))), describe(next(analyse(second, model)), probe=True))
        for first in sorted(ROLLED.glob("f*.wsq"))
        if (second := first.with_name(f"s{first.name[1:]}")).exists()
    ]
    pairs = [
        (first, second) for first, second in pairs if first.codes is not None and second.codes is not None
    ]
    real = np.concatenate([first.codes for first, _ in pairs]).astype(np.float32)
    vectors, every = Vectors(real.astype(np.int8)), np.arange(len(real))
    lost = [
        (rough := vectors.rough_scores(probe.codes))[mate] < np.quantile(rough, 1 - FIRST_SHARE)
        for mate, (_, probe) in enumerate(pairs)
        if vectors.scores(probe.codes, every).argmax() == mate
    ]
    print(f"Of {len(lost)} real mates that rank first, the first pass's share would lose {sum(lost)}.")
    values, axes = np.linalg.eigh(real.T @ real)
    mixing = (axes * np.sqrt(values.clip(0))).T
    rng = np.random.default_rng(0)
    table(
        *(
            "Prints",
            "File",
            "Open",
            "One probe",
            "NumPy product",
            "Ratio",
            "`search` from cold",
            "Its memory",
            "Finding the people, once",
            "One person of ten fingers",
        ),
    )
    for count in 100_000, 1_000_000:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "gallery.index")
            store.create(path, model, [])
            with store.writing(path, 0) as writer:
                writer.append([(None, first) for first, _ in pairs], [])
                for start in range(len(pairs), count, 1024):
                    drawn = rng.standard_normal((min(1024, count - start), LENGTH), np.float32) @ mixing
                    codes = to_codes(drawn / np.linalg.norm(drawn, axis=1, keepdims=True))
                    listings = (
                        Listing(
                            f"gallery/{n // 10:07}_{n % 10 + 1:02}.wsq", 0, None, f"{n // 10:07}", n % 10 + 1
                        )
                        for n in range(start, count)
                    )
                    stamps = (rng.bytes(6).hex() for _ in codes)
                    writer.append(list(zip(stamps, map(Description, listings, codes), strict=False)), [])
            cold = subprocess.run(
                [sys.executable, __file__, "cold", path, pairs[0][1].listing.source],
                capture_output=True,
                check=True,
            )
            seconds, megabytes = map(float, cold.stdout.split())
            start = time.process_time()
            gallery = Gallery.open(path)
            opening = time.process_time() - start
            probes = [second for _, second in pairs]
            floats = store.Contents(path).codes.astype(np.float32)
            timings = [
                (cpu(lambda: gallery.rank([probe], TOP)), cpu(lambda: floats @ floats[0]))  # noqa: B023
                for probe in probes[:25]
            ]
            ten = [
                probe._replace(listing=Listing(None, finger=finger))
                for finger, probe in enumerate(probes[:10], 1)
            ]
            first, again = (cpu(lambda: gallery.rank(ten, TOP, by_person=True)) for _ in range(2))  # noqa: B023
            ours, plain = map(median, zip(*timings, strict=True))
            row(
                *(f"{count:,}", f"{path.stat().st_size / 1e6:.0f} MB", f"{opening:.2f} s"),
                *(f"{1000 * ours:.1f} ms", f"{1000 * plain:.1f} ms", f"{ours / plain:.2f}×"),
                *(f"{seconds:.2f} s", f"{megabytes:.0f} MB", f"{first - again:.1f} s", f"{again:.2f} s"),
            )


def cold(index, probe):
    """In a process of its own, since a child starts with its parent's peak memory."""
    print(*command("search", index, probe))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, indexing, scale, cold)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with threadpool_limits(1):
        parts[sys.argv[1]](*sys.argv[2:])
