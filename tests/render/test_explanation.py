import json
from math import dist

import numpy as np
import pytest
from PIL import Image

from triradius import explain
from triradius.model.model import load_model
from triradius.patterns import PATTERNS
from triradius.reading import read_print
from triradius.tables.reader import read_table


def explained(source, classes=None, **reading):
    return explain(source, classes=classes, **reading)


@pytest.mark.parametrize(("pattern", "lines"), list(zip(PATTERNS, (0, 0, 1, 1, 2), strict=True)))
def test_an_example_gives_its_class_its_points_and_its_counts(examples, pattern, lines):
    [truth] = [
        row.cells for row in read_table(examples / "labels.csv") if row.cells["file"] == f"{pattern}.png"
    ]
    path = examples / truth["file"]
    found = explained(path)
    assert found.prediction == load_model().classify(path)
    assert found.prediction.label == pattern
    for kind, points in ("core", found.cores), ("delta", found.deltas):
        places = [
            (float(truth[f"{kind}{n}_x"]), float(truth[f"{kind}{n}_y"]))
            for n in (1, 2)
            if f"{kind}{n}_x" in truth
        ]
        assert all(dist((point.x, point.y), place) < 16 for point, place in zip(points, places, strict=True))
    assert (len(found.counts), found.marks_agree, found.suggested_label) == (lines, True, None)
    assert (found.subtype is None, found.tracing is None) == (pattern != "whorl",) * 2
    assert found.ridge_count == max((line.count for line in found.counts), default=0)
    assert 0.4 < found.ridge_spacing_mm < 0.6
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["ridge_count"] == found.ridge_count


def test_points_of_a_mirrored_image_are_in_that_image(examples):
    pixels = read_print(examples / "right_loop.png").pixels[:, :500]
    plain, mirrored = explained(pixels), explained(pixels[:, ::-1], mirrored=True)
    assert (mirrored.prediction.label, mirrored.ridge_count) == ("right_loop", plain.ridge_count)
    for one, other in zip(plain.cores + plain.deltas, mirrored.cores + mirrored.deltas, strict=True):
        assert (other.x, other.y) == pytest.approx((499 - one.x, one.y))
        assert np.exp(1j * other.angle) == pytest.approx(np.exp(1j * (np.pi - one.angle)))
    assert mirrored.counts[0].crossings[0][0] == pytest.approx(499 - plain.counts[0].crossings[0][0])


def test_points_of_a_stretched_image_are_in_its_file_s_pixels(examples, tmp_path):
    Image.open(examples / "right_loop.png").resize((512, 256)).save(tmp_path / "squat.png", dpi=(500, 250))
    [square], [squat] = (
        explained(path).cores for path in (examples / "right_loop.png", tmp_path / "squat.png")
    )
    assert (squat.x, squat.y) == pytest.approx((square.x, square.y / 2), abs=3)


def test_merged_classes_keep_their_count(examples):
    path = examples / "right_loop.png"
    assert explained(path, classes=3).ridge_count == explained(path).ridge_count > 0


def test_a_tented_arch_s_points_agree_with_the_arch_of_four_classes(examples):
    found = explained(examples / "tented_arch.png", classes=4)
    assert (found.prediction.label, len(found.cores), found.marks_agree) == ("arch", 1, True)


def test_spacing_has_no_millimetres_without_a_known_scale(examples):
    found = explained(read_print(examples / "arch.png").pixels)
    assert (found.ridge_spacing > 7, found.ridge_spacing_mm) == (True, None)


@pytest.mark.parametrize(
    ("source", "status"), [(np.full((300, 300), 200, np.uint8), "refused"), (b"no", "error")]
)
def test_without_a_class_there_are_no_numbers(source, status):
    row = explained(source).to_dict()
    assert (row["status"], row["cores"], row["counts"], row["ridge_count"]) == (status, [], [], None)
