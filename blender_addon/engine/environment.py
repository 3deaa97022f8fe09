"""Which Python runs the engine: the one MOTIONWRIGHT_PYTHON names, or Blender's with the libraries of set-up."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from . import bundle
from .storage import ready_packages

NOT_SET_UP = 'Press "Set up engine" at the top of the Motionwright tab first.'

_LAUNCHER = Path(__file__).with_name("launcher.py")


@dataclass(frozen=True)
class Python:
    executable: str
    packages: Path | None = None
    """Takes the place of the interpreter's own site-packages."""

    def command(self, module: str, *arguments: str) -> list[str | Path]:
        """The command that runs a module of the bundled engine."""
        flags = ["-P"]  # Imports nothing from the launcher's folder or the working one.
        if self.packages:
            flags.append("-S")
        return [self.executable, *flags, _LAUNCHER, bundle.ENGINE, self.packages or "", module, *arguments]


def engine_python() -> Python | None:
    """None until the engine is set up."""
    if named := os.environ.get("MOTIONWRIGHT_PYTHON"):
        is_bare_name = Path(named).name == named
        return Python(named if is_bare_name else str(Path(named).absolute()))
    packages = ready_packages()
    return Python(sys.executable, packages) if packages else None
