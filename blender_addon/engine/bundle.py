"""The engine that comes with the add-on, and the one package of it that the add-on loads: `wire`."""

import sys
import tomllib
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ..errors import UserError

_ADDON = Path(__file__).resolve().parent.parent

ROOT = _ADDON / "bundle" if (_ADDON / "bundle").is_dir() else _ADDON.parent
"""Holds `pyproject.toml` and `engine`: the folder `bundle` in the zip, and the top of a checkout."""

ENGINE = ROOT if (ROOT / "motionwright/wire").is_dir() else ROOT / "engine"
"""Holds the package `motionwright`. The engine's wheel puts it right beside the add-on's files."""


@cache
def requirements(extra: str | None = None) -> list[str]:
    """The libraries that the engine needs, or that one of its extras adds, as pip takes them."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return project["optional-dependencies"][extra] if extra else project["dependencies"]


def pip_wheel() -> Path:
    """The pip that set-up runs."""
    for wheel in ROOT.glob("vendor/pip-*.whl"):
        return wheel
    raise UserError(
        "The add-on's own pip is missing. Install the zip again; in a checkout, run python build.py."
    )


def _load_wire() -> ModuleType:
    """The engine's own `wire` package, loaded by its file because an extension may not add to `sys.path`."""
    spec = spec_from_file_location(f"{__package__}.wire", ENGINE / "motionwright/wire/__init__.py")
    assert spec and spec.loader
    module = module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from motionwright import wire as wire
    from motionwright.wire import protocol as protocol
else:
    wire = _load_wire()
    protocol = wire.protocol
