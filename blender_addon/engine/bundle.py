"""The engine that comes with the add-on: under `bundle` in the zip, and beside the add-on in a checkout."""

import sys
import tomllib
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

_ADDON = Path(__file__).resolve().parent.parent
ROOT = _ADDON / "bundle" if (_ADDON / "bundle").is_dir() else _ADDON.parent
ENGINE = ROOT / "engine"


@cache
def requirements() -> list[str]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]


def _load_wire() -> ModuleType:
    """The engine's own `wire` package, loaded by its file because an extension may not add to `sys.path`."""
    spec = spec_from_file_location(f"{__package__}.wire", ENGINE / "motionwright/wire/__init__.py")
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


if TYPE_CHECKING:
    from motionwright import wire as wire
    from motionwright.wire import protocol as protocol
else:
    wire = _load_wire()
    protocol = wire.protocol
