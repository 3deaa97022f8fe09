"""A film strip of every nth frozen prompt, on the mannequin: `python -m benchmarks.prompt_sheet SHEET.png LIST N`."""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw

from examples.studio import add_floor, add_light_and_camera, addon, quiet

from .prompt_plans import cases_in

_PICTURES = 8
_WIDTH = 130
_HEIGHT = 130
_SAMPLES = 3


def _strip(prompt: str, scratch: Path) -> Image.Image:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    bpy.ops.motionwright.add_character()
    armature = bpy.context.object
    bpy.ops.motionwright.generate(prompt=prompt)
    add_floor()
    add_light_and_camera(scene, armature)
    scene.render.resolution_x = _WIDTH
    scene.render.resolution_y = _HEIGHT
    scene.render.filepath = str(scratch)
    scene.cycles.samples = _SAMPLES

    strip = Image.new("RGB", (_PICTURES * _WIDTH, _HEIGHT))
    first, last = armature.animation_data.action.frame_range
    for column, frame in enumerate(np.linspace(first, last, _PICTURES)):
        scene.frame_set(int(frame))
        bpy.ops.render.render(write_still=True)
        strip.paste(Image.open(scratch), (column * _WIDTH, 0))
    ImageDraw.Draw(strip).text((2, 0), " ".join(prompt.split()), "white")
    return strip


def main(path: str, name: str, every: str) -> None:
    cases = cases_in(name)[:: int(every)]
    sheet = Image.new("RGB", (_PICTURES * _WIDTH, len(cases) * _HEIGHT))
    with tempfile.TemporaryDirectory() as folder, addon(), quiet():
        for row, case in enumerate(cases):
            sheet.paste(_strip(case.prompt, Path(folder, "picture.png")), (0, row * _HEIGHT))
    sheet.save(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
