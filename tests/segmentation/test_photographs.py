import cv2
import numpy as np
import pytest

import triradius
from triradius.reading import read_prints
from triradius.segmentation import segment

TONES = {"pale": (235, 180, 165), "olive": (190, 135, 100), "dark": (95, 58, 42)}
GROUNDS = {"wall": (235, 235, 232), "grass": (80, 120, 55), "night": (18, 16, 22), "wood": (190, 155, 85)}
RADIUS = 160


def photograph(fingers, tone="olive", ground="grass", shape=(900, 700)):
    """Fingers that come in from below, lit from the front. Each is a synthetic print and its tip's place."""
    y, x = np.indices(shape, np.float32)
    picture = np.empty((*shape, 3), np.float32)
    picture[:] = GROUNDS[ground]
    for own, (tip_x, tip_y) in fingers:
        outwards = np.hypot(x - tip_x, np.minimum(y - tip_y - RADIUS, 0)) / RADIUS
        places = own.centre[0] - (x - tip_x), own.centre[1] + y - tip_y - 1.4 * RADIUS
        ink = cv2.remap(
            own.pixels.astype(np.float32), *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
        )
        light = (0.55 + 0.45 * np.sqrt(np.maximum(1 - outwards**2, 0))) * (1.04 - 0.14 * ink / 255)
        picture[outwards < 1] = (light[..., None] * TONES[tone])[outwards < 1]
    noise = np.random.default_rng(0).standard_normal((*shape, 1), np.float32)
    return np.clip(picture + noise, 0, 255).astype(np.uint8)


def finger_photograph(own, **options):
    return photograph([(own, (350, 200))], **options)


@pytest.mark.parametrize(
    ("tone", "ground", "quarters"),
    [
        ("pale", "wall", 0),
        ("dark", "wall", 1),
        ("olive", "wood", 2),
        ("dark", "night", 3),
        ("pale", "grass", 1),
    ],
)
def test_a_finger_is_read_as_the_print_that_it_would_leave(person, tone, ground, quarters):
    row = triradius.classify(np.rot90(finger_photograph(person[3], tone=tone, ground=ground), quarters))
    assert (row.label, row.mirrored, row.part) == ("right_loop", True, None)


@pytest.mark.parametrize(("mirrored", "label"), [(True, "right_loop"), (False, "left_loop")])
def test_the_callers_word_overrules(person, mirrored, label):
    picture = finger_photograph(person[3])
    for pixels in picture, cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY):
        row = triradius.classify(pixels, mirrored=mirrored)
        assert (row.label, row.mirrored) == (label, mirrored)
        assert not segment(next(read_prints(pixels, mirrored=mirrored)))[0].mirror_unsure


def test_in_grey_both_loops_are_candidates(person):
    row = triradius.classify(cv2.cvtColor(finger_photograph(person[3], tone="pale"), cv2.COLOR_RGB2GRAY))
    assert (row.status, row.mirrored) == ("uncertain", False)
    assert {"left_loop", "right_loop"} <= set(row.candidates)


@pytest.mark.parametrize("order", [(2, 3, 4, 5), (7, 8, 9, 10)])
def test_a_hand_gives_four_fingers(person, order):
    # Seen from the palm, a right hand has its index on the right.
    columns = 850 + np.array([480, 160, -160, -480]) * (1 if order[0] == 2 else -1)
    tips = list(zip(columns.tolist(), (330, 180, 290, 600), strict=True))
    picture = photograph(zip([person[finger] for finger in order], tips, strict=True), shape=(1500, 1700))
    rows = sorted(triradius.load_model().classify_many([picture]), key=lambda row: row.finger)
    assert [(row.finger, row.mirrored) for row in rows] == [(finger, True) for finger in order]
    for row, (x, y) in zip(rows, tips, strict=True):
        assert abs((row.box[0] + row.box[2]) / 2 - x) < 60
        assert abs(row.box[1] - y) < 60
        if "loop" in person[row.finger].pattern:
            assert row.label == person[row.finger].pattern


@pytest.mark.parametrize("ink", [(190, 30, 40), (235, 120, 110), (110, 60, 40), (25, 25, 25)])
@pytest.mark.parametrize("paper", [(250, 250, 248), (215, 180, 150)])
@pytest.mark.parametrize("desk", [0, 90])
def test_ink_on_paper_is_never_flipped(plain, ink, paper, desk):
    cover = np.pad(np.maximum(0, 1 - plain[3] / np.percentile(plain[3], 95)), 2 * desk)
    picture = np.multiply(paper, 1 - cover[..., None] * (1 - np.divide(ink, 255))).astype(np.uint8)
    picture = cv2.copyMakeBorder(picture, *[desk] * 4, cv2.BORDER_CONSTANT, value=(170, 110, 80))
    row = triradius.classify(cv2.GaussianBlur(picture, (0, 0), 1))
    assert (row.label, row.mirrored) == ("right_loop", False)
    assert "left_loop" not in row.candidates


def test_real_photographs(data):
    assert triradius.classify(data / "photos/finger/38.jpg").label == "left_loop"
    assert triradius.classify(data / "photos/contact/32.png").label == "left_loop"
    for name, fingers in ("60.jpg", [10, 9, 8, 7]), ("58.jpg", [2, 3, 4, 5]):
        assert [part.finger for part in segment(next(read_prints(data / "photos/hand" / name)))] == fingers
