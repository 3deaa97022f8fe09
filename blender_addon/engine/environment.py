"""Which Python runs the engine: the one that MOTIONWRIGHT_PYTHON names, or the one that set-up made."""

import os
from pathlib import Path

from ..errors import EngineError
from ..preferences import preferences
from .process import EngineProcess

NOT_SET_UP = 'Press "Set up engine" at the top of the Motionwright tab first.'


def engine_python() -> Path | None:
    named = os.environ.get("MOTIONWRIGHT_PYTHON")
    return Path(named) if named else None


def launch() -> EngineProcess:
    python = engine_python()
    if not python:
        raise EngineError(NOT_SET_UP)
    return EngineProcess(python, preferences().device)
