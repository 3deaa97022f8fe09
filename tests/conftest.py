"""Settings and fixtures for every test. Blender's tests run where the engine is not installed, so import it late."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=25, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data: corpus, rigs, takes and the prototype that trained the first weights."""
    folder = os.environ.get("MOTIONWRIGHT_SHARED")
    if not folder or not Path(folder).is_dir():
        pytest.skip("MOTIONWRIGHT_SHARED does not name the folder of third-party data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def engine():
    from motionwright import Engine

    return Engine(device="cpu")
