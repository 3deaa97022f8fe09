import pytest


@pytest.fixture(scope="session")
def walk(engine):
    return engine.generate("a person walks forward", 4, fps=30)
