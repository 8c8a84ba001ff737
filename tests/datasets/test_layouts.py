import shutil

import pytest

from triradius.datasets import load_dataset, read_sample
from triradius.errors import DataError


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def test_class_named_subfolders(tmp_path):
    touch(tmp_path, "Left Loop/a.png", "W/left/b.WSQ", "train/tented_arch/c.png", "women/d.png", "notes.txt")
    found = [(sample.path.name, sample.label, sample.sex) for sample in load_dataset(tmp_path)]
    assert found == [
        ("a.png", "left_loop", None),
        ("b.WSQ", "whorl", None),
        ("c.png", "tented_arch", None),
        ("d.png", None, "female"),
    ]
    touch(tmp_path, "whorlz/e.png")
    with pytest.raises(DataError, match=r"whorlz/e\.png"):
        load_dataset(tmp_path)


def test_sd4_as_released(tmp_path):
    touch(tmp_path, "png_txt/figs_0/f0001_01.png")
    (tmp_path / "png_txt/figs_0/f0001_01.txt").write_text(
        "Gender: M\nClass: T\nHistory: f0001_01.pct TR a0591.pct"
    )
    [s] = load_dataset(tmp_path)
    assert (s.label, s.second_label, s.sex) == ("tented_arch", "right_loop", "male")
    assert (s.person, s.finger, s.finger_id) == ("59", 1, "1")


def test_released_sd4_agrees_with_its_table(data):
    def facts(s):
        return s.label, s.second_label, s.sex, s.person, s.finger, s.finger_id

    listed = {sample.path.stem: facts(sample) for sample in load_dataset(data / "sd4-rolled")}
    released = {sample.path.stem: facts(sample) for sample in load_dataset(data / "sd4-as-released")}
    assert len(released) == 80
    assert released.items() <= listed.items()


def test_socofing_as_released(tmp_path, examples):
    touch(
        tmp_path, "Altered/Altered-Easy/12__F_Left_ring_finger_Zcut.BMP", "Real/12__F_Right_thumb_finger.BMP"
    )
    samples = load_dataset(tmp_path)
    assert [(s.person, s.finger, s.sex) for s in samples] == [("12", 9, "female"), ("12", 1, "female")]
    shutil.copy(examples / "arch.png", samples[0].path)
    image, empty = map(read_sample, samples)
    assert (image.person, image.finger, image.pixels.shape) == ("12", 9, (512, 512))
    assert (empty.person, empty.reason) == ("12", "empty")


def test_what_is_not_a_dataset(tmp_path, examples):
    for path, message in (
        (tmp_path, "No labelled"),
        (tmp_path / "x", "not exist"),
        (examples / "arch.png", "one print"),
    ):
        with pytest.raises(DataError, match=message):
            load_dataset(path)
