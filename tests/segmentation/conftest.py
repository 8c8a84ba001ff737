import numpy as np
import pytest

from triradius.synthesis import synthesize
from triradius.synthesis.slaps import plain_impression

PATTERNS = dict(enumerate(["whorl", "left_loop", "right_loop", "whorl", "right_loop"], 1))
PATTERNS |= dict(enumerate(["left_loop", "arch", "left_loop", "whorl", "left_loop"], 6))


@pytest.fixture(scope="session")
def person():
    """Ten synthetic fingers by position."""
    rng = np.random.default_rng(3)
    return {finger: synthesize(pattern, rng, 0.1) for finger, pattern in PATTERNS.items()}


@pytest.fixture(scope="session")
def rolled(person):
    return {finger: own.pixels for finger, own in person.items()}


@pytest.fixture(scope="session")
def plain(person):
    return {finger: plain_impression(own, finger) for finger, own in person.items()}


@pytest.fixture(scope="session")
def fingers_at():
    """The finger that truly lies in the middle of each of some parts."""

    def look_up(sheet, parts, zoom=1):
        middles = [complex(part.box[0] + part.box[2], part.box[1] + part.box[3]) / 2 / zoom for part in parts]
        nearest = [min(sheet.placed, key=lambda one, at=at: abs(one.middle - at)) for at in middles]
        assert all(abs(one.middle - at) < 120 for one, at in zip(nearest, middles, strict=True))
        return [one.finger for one in nearest]

    return look_up
