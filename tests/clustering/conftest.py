import numpy as np
import pytest
from PIL import Image

from triradius.patterns import SCHEMES
from triradius.synthesis import synthesize


@pytest.fixture(scope="session")
def four_classes(tmp_path_factory):
    """A folder of ten synthetic prints of each of four classes, at 250 ppi, with a labels.csv."""
    folder = tmp_path_factory.mktemp("prints")
    rng = np.random.default_rng(4)
    lines = ["file,label,person,fold"]
    for person in range(10):
        for pattern in SCHEMES[4]:
            name = f"{person}-{pattern}.png"
            image = Image.fromarray(synthesize(pattern, rng, wear=0.2).pixels).reduce(2)
            image.save(folder / name, dpi=(250, 250), compress_level=1)
            lines.append(f"{name},{pattern},{person},{person % 2 + 1}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder
