import pytest

from motionwright.finishing.finish import GENERATED, finish
from motionwright.finishing.fitting import as_body
from motionwright.game.forward_cycle import forward_cycle
from motionwright.game.locomotion import loops_from
from motionwright.game.studio import Studio


def studio_of(*takes):
    """A studio whose every prompt gives these stored clips."""
    return Studio(lambda *_, **__: list(takes), 30, as_body(None))


@pytest.fixture(scope="session")
def idle(raw_stand):
    return finish(raw_stand, GENERATED).at_origin()


@pytest.fixture(scope="session")
def walk_cycle(raw_walk):
    return forward_cycle(studio_of(finish(raw_walk, GENERATED)), "walk", None, 0)


@pytest.fixture(scope="session")
def walks(walk_cycle):
    return loops_from(walk_cycle, 1.2, 30, as_body(None))


@pytest.fixture
def studio_with():
    return studio_of
