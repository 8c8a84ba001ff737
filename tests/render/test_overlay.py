import io
import shutil

import numpy as np
import pytest
from PIL import Image

from triradius.errors import UsageError
from triradius.render.overlay import GREEN, VERMILION
from triradius.render.overlay_panel import WIDTH
from triradius.render.overlay_picture import explain


def marked(image):
    """The (x, y) of the pixels in the colour of cores and deltas."""
    return np.argwhere((np.abs(np.asarray(image)[..., :3] - np.array(VERMILION[:3])) < 12).all(-1))[:, ::-1]


@pytest.mark.parametrize("scale", [1, 1.75])
def test_the_overlay_is_clear_but_for_marks_around_the_points(examples, scale):
    found = explain(examples / "right_loop.png")
    layer = found.overlay(scale)
    assert (layer.mode, layer.size) == ("RGBA", (512 * scale, 512 * scale))
    assert 0.8 < np.mean(np.asarray(layer)[..., 3] == 0) < 0.99
    points = scale * np.array([(point.x, point.y) for point in found.cores + found.deltas])
    distances = np.linalg.norm(marked(layer)[:, None] - points, axis=-1)
    assert distances.min(1).max() < 26
    assert (distances < 17).sum(0).min() > 50


def test_a_whorl_s_picture_shows_the_traced_ridge_and_the_line_between_its_deltas(examples):
    found = explain(examples / "whorl.png")
    picture = np.asarray(found.picture()).astype(int)
    x, y = np.rint(found.trace.path[6:-6]).astype(int).T
    assert np.mean((np.abs(picture[y, x] - GREEN[:3]) < 40).all(-1)) > 0.8
    x, y = np.rint(np.linspace(*((delta.x, delta.y) for delta in found.deltas), 100)).astype(int).T
    assert 0.3 < np.mean(picture[y, x, 0] > picture[y, x, 2] + 40) < 0.8


def test_a_notebook_and_a_file_get_the_same_picture(examples, tmp_path):
    found = explain(examples / "whorl.png")
    found.save(tmp_path / "why.png")
    found.save(tmp_path / "why.JPG")
    assert (tmp_path / "why.png").read_bytes() == found._repr_png_()
    assert np.array_equal(Image.open(io.BytesIO(found._repr_png_())).convert("RGB"), found.picture())
    with Image.open(tmp_path / "why.JPG") as saved:
        assert (saved.format, saved.size) == ("JPEG", (512 + WIDTH, 512))


def test_a_print_on_a_large_page_is_shown_close_up(examples):
    page = Image.new("L", (1400, 1200), 255)
    page.paste(Image.open(examples / "whorl.png"), (800, 600))
    picture = np.asarray(explain(page, ppi=500).picture())[:, :-WIDTH]
    assert max(picture.shape) < 600
    assert len(marked(picture)) > 200


@pytest.mark.parametrize("source", [np.zeros((300, 300), np.uint8), np.zeros((1, 4000), np.uint8), b"no"])
def test_a_print_without_a_class_gets_its_reason_and_no_marks(source):
    picture = explain(source).picture()
    reason = np.asarray(picture)[56:120, -WIDTH:]
    assert (reason < 100).mean() > 0.01
    assert len(marked(picture)) == 0


def test_a_picture_never_replaces_its_print(examples, tmp_path):
    path = shutil.copy(examples / "arch.png", tmp_path)
    with pytest.raises(UsageError, match="the print itself"):
        explain(path).save(tmp_path / "." / "arch.png")
    assert (tmp_path / "arch.png").read_bytes() == (examples / "arch.png").read_bytes()


def test_a_file_of_several_prints_needs_an_index(examples, tmp_path):
    first, second = (Image.open(examples / name) for name in ("arch.png", "whorl.png"))
    first.save(tmp_path / "two.tif", save_all=True, append_images=[second])
    with pytest.raises(UsageError, match="index"):
        explain(tmp_path / "two.tif")
    assert len(explain(tmp_path / "two.tif", index=1).deltas) == 2
