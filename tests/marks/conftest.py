from functools import cache

import numpy as np
import pytest

from triradius.patterns import SUBTYPES, WHORL
from triradius.synthesis import synthesize


@pytest.fixture(scope="session")
def made():
    """Gives a synthetic print of a class, or of a subtype of whorl."""

    @cache
    def made(kind, seed=11):
        pattern, subtype = (WHORL, kind) if kind in SUBTYPES else (kind, None)
        return synthesize(pattern, np.random.default_rng(seed), 0.3, subtype)

    return made
