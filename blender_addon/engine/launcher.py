"""The script that starts the engine's process: `launcher.py ENGINE PACKAGES MODULE ARGUMENTS...`.

ENGINE is the folder that holds the bundled engine, and PACKAGES that of its libraries, or empty for the
interpreter's own. Blender never imports this file.
"""

import runpy
import site
import sys
from pathlib import Path


def main() -> None:
    engine, packages, module, *arguments = sys.argv[1:]
    sys.path.insert(0, engine)  # Ahead of any other release that the interpreter has.
    if packages:
        # The extras come first: transformers may need an older tokenizers than the engine was given.
        site.addsitedir(str(Path(packages, "extras")))
        site.addsitedir(packages)
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__")


if __name__ == "__main__":
    main()
