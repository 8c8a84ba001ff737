"""The headline figures: cores, one print, Dask, memory, and kills."""

import csv
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from bench import Bench, against, on_cores, per_item, run, running, span, table, timed
from PIL import Image

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def cores(bench: Bench) -> None:
    """The command on one core against bare decoding, and on two cores against one."""

    def row(kind: str, count: int) -> list[str]:
        with on_cores(1):
            before = bench.decoding(kind, 1)
            one = bench.stream(kind, count, "--jobs=1")
            bare = (before + bench.decoding(kind, 1)) / 2
        with on_cores(2):
            two = bench.stream(kind, count, "--jobs=2")
        return [
            f"{kind} × {count:,}",
            span(bare),
            against(one.steady, bare),
            f"{one.whole / count / bare:.2f}×",
            f"{1 / two.steady:,.0f}",
            f"{one.steady / two.steady:.2f}×",
            f"{one.whole / two.whole:.2f}×",
        ]

    table(
        [
            "Files",
            "Bare decode",
            "One core",
            "With start-up",
            "Files a second on two cores",
            "Speed-up",
            "With start-up",
        ],
        (
            row(kind, bench.scaled(count))
            for kind, count in [("png-512", 4000), ("png-natural", 4000), ("wsq-512", 600)]
        ),
    )


def single(bench: Bench) -> None:
    """One print: an array through the API, and a file through the command from cold."""
    files = bench.galleries.originals("png-512")
    arrays = [np.asarray(Image.open(path)) for path in files]
    with on_cores(1):
        turns = [
            (per_item(bench.model.classify, arrays, 0.2), bench.decoding("png-512", 0.2)) for _ in range(15)
        ]
    array, bare = np.median(turns, 0)
    importing = [sys.executable, "-c", "import numpy, cv2, PIL.Image, onnxruntime"]
    pairs = [(timed(run, bench.classify(files[0])), timed(run, importing)) for _ in range(7)]
    cold, imports = map(statistics.median, zip(*pairs, strict=True))
    table(
        ["One print", "Time", "Against"],
        [
            ["API, a 512×512 array", against(array, bare), f"decoding its PNG, {span(bare)}"],
            [
                "Command, from cold",
                against(cold, imports),
                f"importing NumPy, OpenCV, Pillow and ONNX Runtime, {span(imports)}",
            ],
        ],
    )


def dask(bench: Bench) -> None:
    """A scheduler, two workers and the client on two cores, against a local run on the same two.

    A shared machine's speed drifts, so the two take turns, and the median of three rounds is given.
    """

    def row(kind: str, count: int) -> list[str]:
        rounds = []
        for _ in range(3):
            here = bench.stream(kind, count, "--jobs=2")
            with _cluster(bench) as address:
                there = bench.stream(kind, count, "--scheduler", address)
            rounds.append([1 / here.steady, here.steady / there.steady, here.whole / there.whole])
        rate, share, whole = np.median(rounds, 0)
        return [f"{kind} × {count:,}", f"{rate:,.0f}", f"{share:.0%}", f"{whole:.0%}"]

    with on_cores(2):
        table(
            ["Files", "Local, files a second", "Dask's share of that rate", "With start-up"],
            (row(kind, bench.scaled(count)) for kind, count in [("png-512", 8000), ("wsq-512", 1200)]),
        )


@contextmanager
def _cluster(bench: Bench) -> Iterator[str]:
    import distributed

    card = bench.scratch / "scheduler.json"
    card.unlink(missing_ok=True)
    worker = ["worker", "--nthreads=1", "--no-nanny", "--local-directory", bench.scratch]
    with ExitStack() as stack:
        for role in ["scheduler", "--port=0"], worker, worker:
            stack.enter_context(
                running(sys.executable, "-m", "dask", *role, *_LOOPBACK, "--scheduler-file", card)
            )
        with distributed.Client(scheduler_file=str(card)) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address


def memory(bench: Bench) -> None:
    """Peak memory for one folder with a labels.csv, afresh and resumed for its last twentieth."""
    few, many = bench.scaled(10_000), bench.scaled(100_000)
    peaks = {}
    for count in few, many:
        folder, output = bench.galleries.folder("png-96", count), bench.scratch / f"memory-{count}.csv"
        labels = folder / "labels.csv"
        labels.write_text(
            "file,person,finger\n" + "".join(f"{n:08}.png,{n // 10},{n % 10 + 1}\n" for n in range(count))
        )
        command = bench.classify(folder, "--jobs=2", "--output", output, "--resume")
        peaks["A new run", count] = _peaks(command)
        with output.open("r+b") as file:
            file.truncate(output.stat().st_size * 19 // 20)
        peaks["A resumed run", count] = _peaks(command)
        labels.unlink()
    table(
        ["Peak memory, png-96", f"{few:,} files", f"{many:,} files", "Growth"],
        (
            [f"{name}, {process}", f"{small:.0f} MB", f"{large:.0f} MB", f"{large / small:.2f}×"]
            for name in ("A new run", "A resumed run")
            for process, small, large in zip(
                ("the command", "a worker"), peaks[name, few], peaks[name, many], strict=True
            )
        ),
    )
    kinds = {"png-512": 300, "wsq-512": 70, "png-1000ppi": 70, "an2k": 2}
    table(
        ["Peak memory", *kinds],
        [
            [
                "A worker",
                *(
                    f"{_peaks(bench.classify(bench.galleries.folder(*pair), '--jobs=1'))[1]:.0f} MB"
                    for pair in kinds.items()
                ),
            ]
        ],
    )


def _peaks(command: list[str]) -> tuple[float, float]:
    """The peak resident megabytes of the command and of its largest worker, shared pages included."""
    peaks: dict[int, int] = {}
    with running(*command) as process:
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                parent = psutil.Process(process.pid)
                for member in parent, *parent.children():
                    peaks[member.pid] = max(peaks.get(member.pid, 0), _resident(member))
            time.sleep(0.05)
    assert process.returncode == 0
    return peaks.pop(process.pid) / 1e6, max(peaks.values()) / 1e6


def _resident(process: psutil.Process) -> int:
    if sys.platform != "linux":
        return process.memory_info().rss
    status = Path(f"/proc/{process.pid}/status").read_text().split()
    return int(status[status.index("VmHWM:") + 1]) * 1024 if "VmHWM:" in status else 0


def kills(bench: Bench) -> None:
    """Kill one run twenty times at random moments, among one-print files and ten-print cards."""
    small, card = bench.galleries.originals("png-96"), bench.galleries.originals("an2k")[0]
    start_up = timed(run, bench.classify(small[0]))
    folder = bench.galleries.folder("png-96", bench.scaled(12_000))
    cards = [folder / f"{number:08}.an2" for number in range(250, bench.scaled(12_000), 2000)]
    for link in cards:
        link.write_bytes(card.read_bytes())
    whole, output = bench.scratch / "whole.csv", bench.scratch / "killed.csv"
    working = timed(run, bench.classify(folder, "--output", whole)) - start_up
    command, chance, landed, grew = (
        bench.classify(folder, "--output", output, "--resume"),
        random.Random(0),
        0,
        0,
    )
    for _ in range(20):
        size = output.stat().st_size if output.exists() else 0
        with running(*command) as process, suppress(subprocess.TimeoutExpired):
            process.wait(chance.uniform(0.8 * start_up, 1.2 * start_up + working / 12))
        landed += process.returncode != 0
        grew += output.exists() and output.stat().st_size > size
    run(command)
    expected, found = _prints_in(whole), _prints_in(output)
    for link in cards:
        link.unlink()
    table(
        ["Kills", "Runs that wrote rows first", "Rows", "Lost", "Doubled", "Same bytes as an unbroken run"],
        [
            [
                landed,
                grew,
                f"{found.total():,}",
                (expected - found).total(),
                (found - expected).total(),
                "yes" if whole.read_bytes() == output.read_bytes() else "NO",
            ]
        ],
    )


def _prints_in(result: Path) -> Counter[tuple[str, str, str]]:
    with result.open(newline="", encoding="utf-8") as file:
        return Counter((row["source"], row["index"], row["part"]) for row in csv.DictReader(file))
