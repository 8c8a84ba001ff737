import csv

import numpy as np
import pytest
from PIL import Image

from triradius.patterns import PATTERNS, SEXES
from triradius.synthesis import synthesize


@pytest.fixture(scope="session")
def synthetic_dataset(tmp_path_factory):
    """A folder of 30 synthetic prints with a labels.csv: six people, each with a finger of every class."""
    folder = tmp_path_factory.mktemp("datasets") / "synthetic"
    folder.mkdir()
    rng = np.random.default_rng(7)
    with (folder / "labels.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "label", "person", "finger", "sex"])
        for person in range(1, 7):
            for finger, pattern in enumerate(PATTERNS, 1):
                name = f"{person}-{finger}.png"
                Image.fromarray(synthesize(pattern, rng).pixels).save(
                    folder / name, dpi=(500, 500), compress_level=1
                )
                table.writerow([name, pattern, person, finger, SEXES[person % 2]])
    return folder


@pytest.fixture(scope="session")
def quick_settings():
    """Settings under which the sparse-autoencoder recipe trains in a moment."""
    return {"epochs": "2", "layers": "16"}
