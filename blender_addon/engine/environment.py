"""Which Python runs the engine: the one MOTIONWRIGHT_PYTHON names, or Blender's with private packages.

The private environment is a plain folder of packages rather than a virtual environment, which would break
whenever Blender moves, as Snap and portable installations do at each update.
"""

import json
import os
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import bpy

from . import bundle

FORMAT = 1
NOT_SET_UP = 'Press "Set up engine" at the top of the Motionwright tab first.'

# The bundled engine goes first on the path, ahead of any other release that the interpreter has.
_RUN = (
    "import runpy, site, sys; _, engine, packages, module, *sys.argv[1:] = sys.argv; "
    "sys.path[:] = [engine, *filter(None, sys.path)]; packages and site.addsitedir(packages); "
    "runpy.run_module(module, run_name='__main__')"
)


@dataclass(frozen=True)
class Python:
    executable: str
    packages: Path | None = None
    """Takes the place of the interpreter's own site-packages."""

    def command(self, module: str, *arguments: str) -> list[str | Path]:
        private = ["-S"] if self.packages else []
        return [self.executable, *private, "-c", _RUN, bundle.ENGINE, self.packages or "", module, *arguments]


def home() -> Path:
    """Where set-up keeps its files for this Python. It outlives upgrades of the add-on."""
    addon = __package__.rpartition(".")[0]
    if addon.startswith("bl_ext."):
        folder = bpy.utils.extension_path_user(addon)
    else:
        folder = bpy.utils.user_resource("DATAFILES", path="motionwright")
    return Path(folder, f"py{sysconfig.get_config_var('py_version_nodot')}")


def _record(packages: Path) -> dict[str, object]:
    return {"format": FORMAT, "requirements": bundle.requirements(), "folder": packages.name}


def mark_ready(packages: Path) -> None:
    """The last step of set-up, and a single rename."""
    draft = home() / "ready.draft"
    draft.write_text(json.dumps(_record(packages)))
    draft.replace(home() / "ready.json")


def ready_packages() -> Path | None:
    """None unless a set-up ran to its end for just the libraries that this release needs."""
    try:
        record = json.loads((home() / "ready.json").read_text())
        packages = home() / record["folder"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return packages if record == _record(packages) and packages.is_dir() else None


def engine_python() -> Python | None:
    if named := os.environ.get("MOTIONWRIGHT_PYTHON"):
        return Python(named)
    packages = ready_packages()
    return Python(sys.executable, packages) if packages else None
