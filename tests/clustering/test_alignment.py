import subprocess
import sys

import cv2
import numpy as np
import pytest

from triradius.clustering.alignment import aligned_crop, aligned_field
from triradius.clustering.crops import prepare_crop
from triradius.decision.refusals import Refusal
from triradius.reading import read_print
from triradius.reading.prints import Print


def correlation(one, other):
    return np.corrcoef(np.ravel(one).astype(float), np.ravel(other))[0, 1]


@pytest.mark.parametrize("pattern", ["arch", "left_loop", "whorl"])
def test_a_moved_turned_and_rescanned_print_gives_the_same_field(examples, pattern):
    pixels = read_print(examples / f"{pattern}.png").pixels
    matrix = cv2.getRotationMatrix2D((256, 256), 70, 0.8) + np.array([[0, 0, 90], [0, 0, 20]])
    moved = cv2.warpAffine(pixels, matrix, (700, 600), flags=cv2.INTER_CUBIC, borderValue=int(pixels.max()))
    fields = [aligned_field(Print(p, ppi=ppi, ppi_given=True)) for p, ppi in ((pixels, 500), (moved, 400))]
    assert correlation(*(field[:, 16:48, 16:48] for field in fields)) > 0.85


def test_the_crop_follows_the_pattern(examples):
    pixels = read_print(examples / "right_loop.png").pixels
    padded = np.pad(pixels, ((160, 0), (0, 96)), constant_values=pixels.max())
    assert correlation(*(aligned_crop(Print(p, ppi=500), 200) for p in (pixels, padded))) > 0.5


def test_the_papers_preparation_is_256_square_and_ignores_uneven_ink(examples):
    pixels = read_print(examples / "whorl.png").pixels
    faded = (255 - (255 - pixels) * np.linspace(0.3, 1, pixels.shape[1])).astype(np.uint8)
    clear, uneven = (np.unpackbits(prepare_crop(Print(p, ppi=500)), -1) for p in (pixels, faded))
    assert clear.shape == (256, 256)
    assert 0.35 < clear.mean() < 0.65
    assert np.mean(clear == uneven) > 0.8


@pytest.mark.parametrize(
    "pixels",
    [
        np.random.default_rng(0).integers(256, size=(400, 400)),
        128 + 100 * np.sin(0.65 * np.indices((400, 400))[0]),
    ],
    ids=["noise", "stripes"],
)
def test_an_image_without_a_pattern_is_refused(pixels):
    with pytest.raises(Refusal, match="not_a_fingerprint"):
        aligned_field(Print(pixels.astype(np.uint8), ppi=500))


def test_a_worker_that_prepares_prints_loads_no_training_library():
    modules = "triradius.clustering.crops, triradius.clustering.gathering"
    check = f"import sys, {modules}; assert not {{'torch', 'sklearn'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
