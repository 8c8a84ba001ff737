import numpy as np
import pytest

from triradius.decision.refusals import Refusal
from triradius.papers.sparse_autoencoder.features import extract
from triradius.reading.prints import Print
from triradius.synthesis import synthesize


@pytest.fixture(scope="module")
def loop():
    return synthesize("left_loop", np.random.default_rng(0))


def likeness(first, second):
    return (first * second).sum() / np.sqrt((first**2).sum() * (second**2).sum())


def test_the_published_grid_holds_the_doubled_angle_of_each_block():
    y, x = np.mgrid[:512, :512] - 255.5
    rings = (127 + 120 * np.sin(np.hypot(x, y) * 2 * np.pi / 9)).astype(np.uint8)
    cos, sin = extract(Print(rings, ppi=500), block=20, centred=False).array
    offsets = np.arange(25) - 12
    tangent = 1j * (offsets + 1j * offsets[:, None])
    error = np.angle((cos + 1j * sin) * tangent.conj() ** 2) / 2
    assert np.degrees(np.abs(error[np.abs(tangent) > 2])).mean() < 2


@pytest.mark.parametrize(
    "move", [lambda p: np.pad(p, ((160, 0), (0, 240)), constant_values=255), np.rot90], ids=["shift", "turn"]
)
def test_the_centred_grid_follows_the_pattern(loop, move):
    before, after = Print(loop.pixels), Print(np.ascontiguousarray(move(loop.pixels)))
    assert likeness(*(extract(image, 13, True).array for image in (before, after))) > 0.95
    assert likeness(*(extract(image, 13, False).array for image in (before, after))) < 0.7


@pytest.mark.parametrize("centred", [True, False])
def test_images_without_a_print_are_refused(centred):
    images = {
        "blank": [np.full((512, 512), 230)],
        "not_a_fingerprint": [
            np.random.default_rng(0).integers(0, 256, (512, 512)),
            np.tile(127 + 127 * np.sin(np.arange(512) * 0.7), (512, 1)),
        ],
    }
    for reason, own in images.items():
        for pixels in own:
            with pytest.raises(Refusal, match=reason):
                extract(Print(pixels.astype(np.uint8)), 13, centred)


def test_sharp_blocks_follow_the_same_ridges(loop):
    plain, sharp = (extract(Print(loop.pixels), 11, True, sharp).array for sharp in (False, True))
    assert 0.9 < likeness(plain, sharp) < 0.999


def test_a_fingertip_is_not_taken_for_an_arch(loop):
    with pytest.raises(Refusal, match="pattern_out_of_view"):
        extract(Print(loop.pixels[: int(loop.cores[0][1]) - 30], ppi=500), 13, True)
