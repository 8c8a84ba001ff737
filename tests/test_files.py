import pytest

from triradius.errors import UsageError
from triradius.files import replacing


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_behind(tmp_path):
    path = tmp_path / "model.onnx"
    path.write_text("good")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("model.onnx", "good")]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(UsageError, match="nowhere does not exist"), replacing(tmp_path / "nowhere" / "a"):
        pass
