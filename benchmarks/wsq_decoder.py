"""Our WSQ decoder against NIST's: its pixels, its CPU time, and the answers that it leads to.

TRIRADIUS_DATA=... python benchmarks/wsq_decoder.py [pixels] [decoding] [command] [answers]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import _wsq
import cv2
import numpy as np

import triradius
from triradius.datasets import load_dataset
from triradius.pipeline import decide
from triradius.reading import read_print
from triradius.reading.prints import Print

DATA = Path(os.environ["TRIRADIUS_DATA"])
ROUNDS = 3


def nist(data):
    pixels, width, height, _ = _wsq.decompress(data)
    return np.frombuffer(pixels, np.uint8).reshape(height, width)


def streams(data):
    """The WSQ images in a file, which may be a transaction."""
    return [
        b"\xff\xa0\xff" + rest
        for rest in data.split(b"\xff\xa0\xff")[1:]
        if rest[0] in b"\xa2\xa4\xa5\xa6\xa8"
    ]


def at_1000_ppi(data):
    pixels = cv2.resize(nist(data), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return _wsq.compress(pixels.tobytes(), *pixels.shape, 0.75)


def kinds():
    """Each kind's name, some files, and how many make a run."""
    rolled = [path.read_bytes() for path in sorted(DATA.glob("sd4-rolled/*.wsq"))[::25]]
    yield "512×512, 500 ppi", rolled, 600
    yield "Many sizes, 500 ppi", [path.read_bytes() for path in sorted(DATA.glob("repeats/minex/*.wsq"))], 397
    fine = [at_1000_ppi(data) for data in rolled[:6]]
    yield "1024×1024, 1000 ppi", [data.replace(b"PPI 500\nL", b"PPI 1000\n") for data in fine], 200
    yield "The same, tagged 500", fine, 100
    yield "A transaction of 14 images", [(DATA / "formats/an2k/type-14-tpcard-nqm.an2").read_bytes()], 12


def milliseconds(work, files):
    images = [streams(data) for data in files]
    start = time.process_time()
    for own in images:
        for data in own:
            work(data)
    return 1000 * (time.process_time() - start) / len(files)


def spread(files):
    return files[:: max(1, len(files) // 30)]


def pixels():
    worst = Counter()
    for path in [*DATA.rglob("*.wsq"), *DATA.glob("formats/an2k/*")]:
        for data in streams(path.read_bytes()):
            worst[int(cv2.absdiff(read_print(data).pixels, nist(data)).max())] += 1
    print("Images by their largest difference in grey levels:", dict(sorted(worst.items())))


def decoding():
    works = {
        "NIST": nist,
        "checked": read_print,
        "quarter size": lambda data: read_print(data).halved(2),
        "half size": lambda data: read_print(data).halved(1),
        "whole": lambda data: read_print(data).pixels,
    }
    for name, files, _ in kinds():
        times = np.median(
            [[milliseconds(work, spread(files)) for work in works.values()] for _ in range(ROUNDS)], 0
        )
        ratios = ", ".join(f"{key} {own / times[0]:.2f}x" for key, own in zip(works, times, strict=True))
        print(f"{name:28} {times[0]:6.1f} ms; {ratios}", flush=True)


def command_milliseconds(folder):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "triradius", "classify", folder, "--jobs=1", "--format=csv"]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def command():
    """The cost of each further file: a run on one file, which is nearly all start-up, is taken off."""
    for name, files, count in kinds():
        with tempfile.TemporaryDirectory() as folder:
            for number in range(count):
                Path(folder, f"{number}.wsq").write_bytes(files[number % len(files)])
            rounds = []
            for _ in range(ROUNDS):
                ours = (command_milliseconds(folder) - command_milliseconds(f"{folder}/0.wsq")) / (count - 1)
                theirs = milliseconds(nist, spread(files))
                rounds.append((ours / theirs, ours, theirs))
        ratio, ours, theirs = sorted(rounds)[ROUNDS // 2]
        print(f"{name:28} {ours:6.1f} ms a file, against {theirs:6.1f} ms: {ratio:.2f}x", flush=True)


def answers():
    model, counts = triradius.load_model(), Counter()
    for sample in load_dataset(DATA / "sd4-rolled"):
        image = read_print(sample.path)
        whole = Print(nist(sample.path.read_bytes()), ppi=image.ppi)
        ours, theirs = (
            decide(own, model.decider(), source=None, index=0, model=model.id)
            for own in model.infer([image, whole])
        )
        counts["prints"] += 1
        for name, row in ("ours", ours), ("NIST's full decode", theirs):
            counts[f"{name}: right"] += row.label is not None and row.label in (
                sample.label,
                sample.second_label,
            )
            counts[f"{name}: right by the first label"] += row.label == sample.label
        counts["another label"] += ours.label != theirs.label
        counts["other candidates"] += set(ours.candidates) != set(theirs.candidates)
    print(dict(counts))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for part in pixels, decoding, command, answers:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
