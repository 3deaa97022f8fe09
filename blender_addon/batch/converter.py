"""The script of the hidden Blender that the engine starts for FBX, glTF and .blend files.

Its argument is the engine's protocol module. Each line of its input names a file that holds a request, which it
replaces with the answer. The add-on is never enabled here: only the modules that read and key rigs are loaded.
"""

import os
import runpy
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

_PACKAGE = "motionwright_converter"


def main() -> None:
    for folder in ("", "batch", "rigs"):
        package = sys.modules[f"{_PACKAGE}.{folder}".rstrip(".")] = ModuleType(_PACKAGE)
        package.__path__ = [str(Path(__file__).parents[1] / folder)]
    answer, protocol = import_module(f"{_PACKAGE}.batch.conversion").answer, runpy.run_path(sys.argv[-1])
    bone_map = import_module(f"{_PACKAGE}.registration").Part(
        stored=import_module(f"{_PACKAGE}.rigs.bone_map").STORED
    )
    bone_map.register()
    for line in sys.stdin.buffer:
        letter = Path(os.fsdecode(line.rstrip(b"\r\n")))
        letter.write_bytes(protocol["encode"](answer(protocol["decode"](letter.read_bytes()))))
        print("\nMotionwright has answered", flush=True)
    bone_map.unregister()


if __name__ == "__main__":
    main()
