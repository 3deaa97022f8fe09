import pytest

from builders import fixed_clips


@pytest.fixture(scope="session")
def raw_walk():
    return fixed_clips.sliding_walk()


@pytest.fixture(scope="session")
def raw_stand():
    return fixed_clips.standing()
