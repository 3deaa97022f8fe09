import pytest

from motionwright.directing.blocks import read_blocks


@pytest.fixture(scope="session")
def read():
    """A prompt's blocks, with the bundled vocabulary and no model."""
    return lambda prompt, seconds=None: read_blocks(prompt, seconds, None)
