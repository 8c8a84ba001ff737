import csv
import io
import json

import cv2
import numpy as np
import pytest

from triradius import load_model, synthesize
from triradius.cli import main
from triradius.model.manifest import EMBEDDING
from triradius.model.model import Model
from triradius.patterns import PATTERNS
from triradius.pipeline import analyse
from triradius.training.default.embedding import fit_embedding
from triradius.training.packing import with_attachments

PEOPLE, FINGERS = ("ann", "bob", "cy", "di"), (2, 3, 7)


def pressed_again(pixels, rng):
    """Another impression: turned, moved, stretched a little, cut to an oval and noisy."""
    turning = cv2.getRotationMatrix2D((256, 256), rng.uniform(-25, 25), rng.uniform(0.96, 1.04))
    turning += rng.normal(0, [0.015, 0.015, 8], (2, 3))
    moved = cv2.warpAffine(pixels, turning, (512, 512), borderValue=240)
    oval = cv2.ellipse(np.zeros_like(pixels), ((256, 256), (380, 480), 0), 1, -1)
    return (np.where(oval, moved, 240) + rng.normal(0, 10, moved.shape)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def prints(tmp_path_factory):
    """Two folders, `first` and `second`, with an impression each of twelve fingers of four people."""
    top, rng = tmp_path_factory.mktemp("prints"), np.random.default_rng(1)
    names = [(f"{person}-{finger}.png", person, finger) for person in PEOPLE for finger in FINGERS]
    for folder in top / "first", top / "second":
        folder.mkdir()
        with (folder / "labels.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("file", "person", "finger"), *names])
    for number, (name, _, _) in enumerate(names):
        # Most are loops of one kind, so that the class alone cannot find a mate.
        pixels = synthesize(PATTERNS[max(2, number % 5)], rng, wear=0.1).pixels
        cv2.imwrite(str(top / "first" / name), pixels)
        cv2.imwrite(str(top / "second" / name), pressed_again(pixels, rng))
    cv2.imwrite(str(top / "blank.png"), np.full((400, 400), 255, np.uint8))
    (top / "broken.png").write_bytes(b"\x89PNG\r\n\x1a\nno more")
    return top


@pytest.fixture(scope="session")
def other_model(examples):
    """The bundled network, with an embedding that was fitted on the examples, of which none repeats."""
    bundled = load_model()
    patterns = [own.pattern for path in sorted(examples.glob("*.png")) for own in analyse(path, bundled)]
    patterns = [pattern for pattern in patterns if pattern is not None]
    embedding = fit_embedding(patterns, range(len(patterns)), np.random.default_rng(0))
    return Model(with_attachments(bundled.data, {EMBEDDING: embedding}))


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run the command in an empty folder; gives its exit code, its rows and its messages."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, format="jsonl"):
        code = main([*map(str, arguments), "--jobs", "1", "--format", format])
        out, err = capsys.readouterr()
        if format == "csv":
            return code, list(csv.DictReader(io.StringIO(out))), err
        lines = out.splitlines()
        return code, list(map(json.loads, lines)) if format == "jsonl" else lines, err

    return run
