import numpy as np
import pytest
import torch

from triradius.errors import DataError
from triradius.training.checkpoints import checkpoints_in, key_of, stage


def draw():
    return {"numbers": torch.rand(3)}


def test_a_kept_stage_is_not_run_again_and_changes_no_later_one(tmp_path):
    with checkpoints_in(tmp_path):
        first = stage("first", 0, "key", draw)["numbers"]
        assert stage("first", 0, "key", pytest.fail)["numbers"].equal(first)
        second = stage("second", 0, "key", draw)["numbers"]
    assert stage("second", 0, "key", draw)["numbers"].equal(second)
    assert not first.equal(second)


def test_another_seed_or_other_data_is_another_stage(tmp_path):
    pixels = np.zeros(5000, np.uint8)
    other = pixels.copy()
    other[2500] = 1
    with checkpoints_in(tmp_path):
        for seed, data in (0, pixels), (1, pixels), (0, other), (0, pixels.copy()):
            stage("one", seed, key_of(data), draw)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_damaged_checkpoint_is_named(tmp_path):
    with checkpoints_in(tmp_path):
        stage("one", 0, "key", draw)
        [path] = tmp_path.iterdir()
        path.write_bytes(path.read_bytes()[:100])
        with pytest.raises(DataError, match=f"{path.name} is damaged"):
            stage("one", 0, "key", draw)
