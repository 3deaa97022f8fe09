import importlib
import sys
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def raw_walk(engine):
    """Four seconds at 30 fps whose feet have not been planted."""
    return engine.generate("walk forward", 4, fps=30, plant=False)


@pytest.fixture(scope="session")
def raw_stand(engine):
    return engine.generate("stand still", 3, fps=30, plant=False)


@pytest.fixture(scope="session")
def prototype(shared):
    """The code that trained the first weights, which defines what they compute."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(shared / "reference")
        patch.setattr(sys, "dont_write_bytecode", True)
        names = ("motion", "network", "direct_flow", "manifold_flow")
        return SimpleNamespace(**{name: importlib.import_module(name) for name in names})
