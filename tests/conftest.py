import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real prints."""
    folder = os.environ.get("TRIRADIUS_DATA")
    if not folder:
        pytest.skip("needs real prints: set TRIRADIUS_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def examples():
    """The synthetic prints that ship with the project, with their labels.csv."""
    return Path(__file__).parents[1] / "examples"
