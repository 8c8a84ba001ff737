import numpy as np

from triradius.marks.clues import CHANNELS
from triradius.runtime import open_session
from triradius.training.points.__main__ import export, fit, make_views
from triradius.training.points.fingers import synthetic_fingers


def test_a_short_training_learns_its_views_and_exports_for_any_size(tmp_path):
    rng = np.random.default_rng(0)
    views = make_views(list(synthetic_fingers(4, rng)), rng)
    export(fit(views, 40, rng), tmp_path / "points.onnx")
    network = open_session((tmp_path / "points.onnx").read_bytes())
    features, targets = np.split(views.astype(np.float32) / 100, [CHANNELS], 1)
    maps = np.concatenate([network.run(None, {"features": view[None]})[0] for view in features])
    assert maps[targets > 0.5].mean() > 5 * maps[targets == 0].mean()
    assert network.run(None, {"features": features[:1, :, :40, :24]})[0].shape == (1, 3, 40, 24)
