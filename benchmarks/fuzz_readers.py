"""Damage files of every format, and check for rows: no crash, hang, noise or huge allocation.

TRIRADIUS_DATA=... python benchmarks/fuzz_readers.py [MUTATIONS_A_FILE] [NAME]    (Linux and macOS)
"""

import io
import os
import resource
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

import _wsq
import cv2
import numpy as np
from PIL import Image

from triradius.reading import read_prints
from triradius.reading.prints import Print

ROOT = Path(__file__).parents[1]
MEMORY, SECONDS = 3 << 30, 10
RECORDS = ("an2k/valid1.7.an2", "an2k/type9-13.an2k", "iso19794/twofingers.fir")
SLOW_RECORDS = (
    "wsq/cmp00010_not_7_9.wsq",
    "../faults/records/nbis-lossless.jpg",
    "../faults/records/type-5.an2",
    "../faults/records/incits-381.fir",
    "an2k/valid1.14.an2",
    "an2k/type-4-14-slaps.an2",
    "iso19794/bsi2008-dg3-first.fir",
)


def originals():
    """Each file's name and bytes, and its share of the mutations."""
    image = Image.open(ROOT / "examples/whorl.png").crop((190, 190, 318, 318))
    yield "wsq", _wsq.compress(image.tobytes(), 128, 128, 0.75), 5
    yield "heic", (ROOT / "tests/reading/red-sideways.heic").read_bytes(), 0.5
    pages = {"save_all": True, "append_images": [image], "compression": "tiff_lzw"}
    for name in "png", "jpeg", "tiff", "bmp", "ppm", "jpeg2000", "gif", "webp", "pdf":
        file = io.BytesIO()
        image.save(file, name, **(pages if name == "tiff" else {}))
        yield name, file.getvalue(), 1
    for name in RECORDS + SLOW_RECORDS:
        data = (Path(os.environ["TRIRADIUS_DATA"]) / "formats" / name).read_bytes()
        yield name, data, 1 if name in RECORDS else 0.05


def mutate(data, seed):
    rng = np.random.default_rng(seed)
    data = bytearray(data)
    for _ in range(rng.integers(1, 4)):
        # Half of the damage goes to the start, where the headers are.
        at = int(rng.integers(max(1, min(len(data), rng.choice([64, 800, len(data), len(data)])))))
        kind = rng.integers(10)
        if kind < 5:
            data[at : at + 1] = rng.bytes(1)
        elif kind < 7:
            data[at : at + 4] = [b"\xff" * 4, bytes(4), b"9999"][rng.integers(3)]
        elif kind < 9:
            data[at : at + rng.integers(40)] = rng.bytes(rng.integers(40))
        else:
            del data[at:]
    return bytes(data)


def read_mutations(data, seeds, log):
    """In a child process: write one line for each mutation that was survived."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    for seed in seeds:
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        first, *others = read_prints(mutate(data, seed))
        for image in first, *others:
            if isinstance(image, Print):  # What is decoded late must never fail.
                assert image.halved(2).size and image.halved(1).size and image.pixels.shape == image.shape
                assert image.colour is None or image.colour.shape[:2] == image.shape
        os.write(log.fileno(), f"{'read' if isinstance(first, Print) else first.reason}\n".encode())


def fuzz(data, count):
    outcomes, peak = Counter(), 0
    while (done := outcomes.total()) < count:
        with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as noise:
            if (child := os.fork()) == 0:
                os.dup2(noise.fileno(), 2)
                try:
                    read_mutations(data, range(done, count), log)
                    os._exit(0)
                finally:
                    os._exit(1)
            _, status, usage = os.wait4(child, 0)
            peak = max(peak, usage.ru_maxrss)
            log.seek(0)
            outcomes.update(log.read().decode().split())
            if status or os.fstat(noise.fileno()).st_size:
                outcomes[f"FAILED ({f'status {status} at {outcomes.total()}' if status else 'noise'})"] += 1
    return outcomes, peak


if __name__ == "__main__":
    cv2.setNumThreads(1)
    mutations = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
    failed = False
    for name, data, share in originals():
        if name in sys.argv[2:] or not sys.argv[2:]:
            outcomes, peak = fuzz(data, round(mutations * share))
            failed |= any(outcome.startswith("FAILED") for outcome in outcomes)
            print(f"{name:32} peak {peak // 1024:4} MB  {dict(outcomes.most_common())}", flush=True)
    sys.exit(failed)
