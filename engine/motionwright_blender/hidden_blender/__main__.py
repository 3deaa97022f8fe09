"""Stands where the wheel and the zip have a copy of `blender_addon`, and runs the checkout's own hidden Blender."""

import runpy
from pathlib import Path

runpy.run_path(str(Path(__file__).parents[3] / "blender_addon/hidden_blender/__main__.py"), run_name=__name__)
