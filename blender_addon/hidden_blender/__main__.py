"""Starts the hidden Blender. Its last two arguments are the message file and the word that says "answered"."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_PACKAGE = "motionwright_blender"


def _import_addon() -> None:
    """By its file: the folder above it may hold another Python's libraries, which must stay off `sys.path`."""
    spec = spec_from_file_location(_PACKAGE, Path(__file__).parents[1] / "__init__.py")
    assert spec and spec.loader
    sys.modules[_PACKAGE] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[_PACKAGE])


if __name__ == "__main__":
    _import_addon()
    message_file, answered = sys.argv[-2:]
    import_module(f"{_PACKAGE}.hidden_blender.serving").serve(Path(message_file), answered)
