"""Animate the mannequin with the add-on's operators, and save a .blend, a BVH and a rendered preview.

`python build.py demo PROMPT` runs this with Blender as a Python module.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from .studio import add_floor, add_light_and_camera, addon, quiet

FRAMES_A_PICTURE = 2


def _new_folder(prompt: str) -> Path:
    name = "-".join(re.findall(r"\w+", prompt.lower()))[:60] or "motion"
    folders = (Path("demo", name if number == 1 else f"{name}-{number}") for number in itertools.count(1))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir(parents=True)
    return folder.resolve()


def _render(scene: bpy.types.Scene) -> list[Image.Image]:
    scene.frame_step = FRAMES_A_PICTURE
    with tempfile.TemporaryDirectory() as folder, quiet():
        scene.render.filepath = folder + os.sep
        bpy.ops.render.render(animation=True)
        return [Image.open(path).convert("RGB") for path in sorted(Path(folder).iterdir())]


def _save_previews(pictures: list[Image.Image], milliseconds: float, folder: Path) -> None:
    chosen = np.linspace(0, len(pictures) - 1, 6).round().astype(int).reshape(2, 3)
    sheet = Image.fromarray(np.vstack([np.hstack([pictures[index] for index in row]) for row in chosen]))
    sheet.save(folder / "preview.png")
    palette = sheet.quantize(64, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (picture.quantize(palette=palette, dither=Image.Dither.NONE) for picture in pictures)
    first.save(folder / "preview.gif", save_all=True, append_images=rest, duration=milliseconds, loop=0)


def demo(prompt: str) -> Path:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    bpy.ops.motionwright.add_character()
    armature = bpy.context.object
    bpy.ops.motionwright.generate(prompt=prompt)
    action = armature.animation_data.action
    scene.frame_start, scene.frame_end = map(int, action.frame_range)

    folder = _new_folder(prompt)
    # The same prompt and seed give the same clip from the command line.
    options = ["--fps", str(scene.render.fps), "-o", str(folder / "motion.bvh")]
    subprocess.run([sys.executable, "-m", "motionwright", "generate", *options, "--", prompt], check=True)
    add_floor()
    add_light_and_camera(scene, armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "motion.blend"), compress=True)
    _save_previews(_render(scene), 1000 * FRAMES_A_PICTURE / scene.render.fps, folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    prompt = parser.parse_args().prompt
    try:
        with addon():
            print(*sorted(demo(prompt).iterdir()), sep="\n")
    except RuntimeError as error:
        sys.exit(str(error).strip())


if __name__ == "__main__":
    main()
