import cv2
import numpy as np
import pytest

from triradius.errors import ModelError
from triradius.model.embedding import GRID, LENGTH, MEASURES, Embedder, find_pattern
from triradius.ridges.scale import Scale

SCALE = Scale(500, 9.6)


def finger(angle=0.0, size=1.0, shift=0j):
    """A drawn whorl with a few minutiae, turned, enlarged and moved; and the pose of its centre."""
    y, x = np.mgrid[:300, :300] - 149.5
    z = (x + 1j * y - shift) * np.exp(-1j * angle) / size
    places = (30 + 10j, -25 - 40j, 12 + 55j, -50 + 20j, 45 - 35j)
    phase = np.hypot(z.real, 0.8 * z.imag + 0.2 * z.real) * 1.45
    phase += sum((-1) ** n * np.angle(z - place) for n, place in enumerate(places))
    image = np.where(np.abs(z) < 125, 128 + 90 * np.cos(phase), 235).astype(np.uint8)
    return image, SCALE, 37 + shift.real / 4, 37 + shift.imag / 4, angle


@pytest.fixture(scope="module")
def embedder():
    numbers = np.arange(MEASURES * len(GRID))[:, None]
    return Embedder.of(np.zeros((MEASURES, len(GRID))), np.sin(numbers**2 * 0.37 * np.arange(1, LENGTH + 1)))


def test_version_1_stays_as_stored_indexes_have_it(embedder):
    [vector] = embedder.embed(find_pattern(*finger(0.3, 1.05, 6 - 9j)))
    assert vector.dtype == np.float32
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert vector[:8] == pytest.approx(
        [-0.043, -0.055, 0.013, -0.105, -0.059, 0.115, -0.031, 0.005], abs=0.004
    )


@pytest.mark.parametrize(
    ("angle", "size", "shift"), [(1.0, 1, 0j), (np.pi, 1, 20j), (-2.2, 1.12, 9), (0, 0.9, 0j)]
)
def test_turning_moving_and_enlarging_change_little(embedder, angle, size, shift):
    first, second = (
        embedder.embed(find_pattern(*own))[0] for own in (finger(), finger(angle, size, shift + 0j))
    )
    assert first @ second > 0.95


def test_a_nudge_undoes_a_wrong_pose(embedder):
    image, scale, x, y, angle = finger(np.pi / 2)
    [right] = embedder.embed(find_pattern(image, scale, x, y, angle))
    # The print's own "down" is the image's left.
    wrong, nudged, turned = embedder.embed(
        find_pattern(image, scale, x + 4, y, angle), np.array([[0, 0, 0, 0], [0, 4, 0, 0], [0, 4, 0.5, 0]])
    )
    assert nudged @ right > 0.97 > 0.94 > max(wrong @ right, turned @ right)


def test_a_misjudged_spacing_changes_little(embedder):
    image, _, x, y, angle = finger()
    enlarged = cv2.resize(image, None, fx=1.3, fy=1.3, interpolation=cv2.INTER_CUBIC)
    misjudged = find_pattern(enlarged, Scale(500, 9.6 / 1.3), 37.5 * 1.3 - 0.5, 37.5 * 1.3 - 0.5, angle)
    assert embedder.embed(misjudged)[0] @ embedder.embed(find_pattern(image, SCALE, x, y, angle))[0] > 0.9


def test_a_centre_beyond_the_image_still_gives_numbers(embedder):
    assert np.isfinite(embedder.embed(find_pattern(finger()[0][:40, :40], SCALE, -90, 400, 0))).all()


def test_newer_or_cut_data_is_refused(embedder):
    for data in b"\2" + embedder.data[1:], embedder.data[:-1]:
        with pytest.raises(ModelError, match="upgrade"):
            Embedder(data)
