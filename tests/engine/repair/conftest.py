import pytest

from builders.captures import planted_walk, walk_cycle


@pytest.fixture(scope="session")
def walk():
    return planted_walk()


@pytest.fixture(scope="session")
def cycle():
    return walk_cycle()
