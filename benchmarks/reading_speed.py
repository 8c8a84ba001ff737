"""CPU time to read a print, against Pillow's bare decode of the same file in the same run.

TRIRADIUS_DATA=... python benchmarks/reading_speed.py
"""

import os
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from triradius.reading import read_print

ROUNDS = 5


def pillow(path):
    with Image.open(path) as image:
        image.load()


def compare(name, paths, baseline=pillow, sources=None):
    best = {}
    for _ in range(ROUNDS):
        for work, items in (baseline, paths), (read_print, sources or paths):
            start = time.process_time()
            for item in items:
                work(item)
            best[work] = min(best.get(work, 1e9), 1000 * (time.process_time() - start) / len(items))
    ours, theirs = best[read_print], best[baseline]
    print(f"{name:34} {ours:7.3f} ms, against {theirs:7.3f} ms: {ours / theirs:.3f}x")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    data = Path(os.environ["TRIRADIUS_DATA"])
    released = sorted((data / "sd4-as-released").rglob("*.png"))[:30]
    compare("PNG, as NIST released it", released)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in "png", "jpg", "tif", "bmp":
            copies = [Path(folder, f"{path.stem}.{suffix}") for path in released]
            for path, copy in zip(released, copies, strict=True):
                Image.open(path).save(copy)
            compare(f"{suffix.upper()}, saved by Pillow", copies)
    compare("An array, against the PNG", released, sources=[np.asarray(Image.open(p)) for p in released])
