import subprocess
import sys

import cv2
import numpy as np
import pytest

from triradius.clustering.alignment import (
    WINDOW,
    _offsets,
    _pattern_area,
    aligned_crop,
    aligned_field,
    binary_pattern,
)
from triradius.model.model import load_model
from triradius.papers.ccae.crops import binarise
from triradius.pipeline import analyse
from triradius.reading import read_print


def analysed(pixels, ppi=500):
    return next(analyse(pixels, load_model(), ppi=ppi))


def correlation(one, other):
    return np.corrcoef(np.ravel(one).astype(float), np.ravel(other))[0, 1]


@pytest.mark.parametrize("pattern", ["arch", "left_loop", "whorl"])
def test_a_moved_turned_and_rescanned_print_gives_the_same_field(examples, pattern):
    pixels = read_print(examples / f"{pattern}.png").pixels
    matrix = cv2.getRotationMatrix2D((256, 256), 70, 0.8) + np.array([[0, 0, 90], [0, 0, 20]])
    moved = cv2.warpAffine(pixels, matrix, (700, 600), flags=cv2.INTER_CUBIC, borderValue=int(pixels.max()))
    fields = [aligned_field(analysed(p, ppi)) for p, ppi in ((pixels, 500), (moved, 400))]
    assert correlation(*(field[:, 16:48, 16:48] for field in fields)) > 0.85


def test_the_crop_follows_the_pattern(examples):
    pixels = read_print(examples / "right_loop.png").pixels
    padded = np.pad(pixels, ((160, 0), (0, 96)), constant_values=pixels.max())
    assert correlation(*(aligned_crop(analysed(p), 200, 16) for p in (pixels, padded))) > 0.5


def test_the_papers_preparation_is_256_square_and_ignores_uneven_ink(examples):
    pixels = read_print(examples / "whorl.png").pixels
    faded = (255 - (255 - pixels) * np.linspace(0.3, 1, pixels.shape[1])).astype(np.uint8)
    clear, uneven = (np.unpackbits(binary_pattern(analysed(p)), -1) for p in (pixels, faded))
    assert clear.shape == (256, 256)
    assert 0.35 < clear.mean() < 0.65
    assert np.mean(clear == uneven) > 0.8


def test_an_image_that_is_cropped_already_is_taken_whole(examples):
    crop = read_print(examples / "whorl.png").pixels[130:380, 130:380].copy()
    assert np.array_equal(binary_pattern(analysed(crop)), binarise(crop))


@pytest.mark.parametrize("delta", [10 + 14j, -6 + 8j])
def test_the_pattern_area_lies_between_the_bends_and_takes_them_in(delta):
    places = _offsets(WINDOW)
    ratio = places / (places - delta)
    middle, side = _pattern_area(ratio / np.abs(ratio))
    assert middle.real * delta.real > 0
    for bend in 0, delta:
        assert max(abs((bend - middle).real), abs((bend - middle).imag)) < side / 2


def test_a_worker_that_prepares_prints_loads_no_training_library():
    modules = "triradius.clustering.alignment, triradius.clustering.gathering"
    check = f"import sys, {modules}; assert not {{'torch', 'sklearn'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
