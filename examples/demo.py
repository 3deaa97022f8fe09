"""Animate the mannequin with the add-on's operators, and save a .blend, a BVH and a rendered preview.

`python build.py demo PROMPT` runs this with Blender as a Python module.
"""

import argparse
import itertools
import math
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

import addon_utils  # isort: skip  (bpy puts it on the path)

FRAMES_A_PICTURE = 2


def _new_folder(prompt: str) -> Path:
    name = "-".join(re.findall(r"\w+", prompt.lower()))[:60] or "motion"
    folders = (Path("demo", name if number == 1 else f"{name}-{number}") for number in itertools.count(1))
    folder = next(folder for folder in folders if not folder.exists())
    folder.mkdir(parents=True)
    return folder.resolve()


def _floor() -> None:
    """Tiles a metre wide, against which travel and any sliding show."""
    bpy.ops.mesh.primitive_plane_add(size=400)
    material = bpy.data.materials.new("Floor")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    tiles = nodes.new("ShaderNodeTexChecker")
    tiles.inputs["Color1"].default_value = (0.085, 0.11, 0.15, 1)
    tiles.inputs["Color2"].default_value = (0.11, 0.14, 0.185, 1)
    tiles.inputs["Scale"].default_value = 400
    links.new(tiles.outputs["Color"], nodes["Principled BSDF"].inputs["Base Color"])
    nodes["Principled BSDF"].inputs["Roughness"].default_value = 1
    bpy.context.object.name = "Floor"
    bpy.context.object.data.materials.append(material)


def _light_and_camera(scene: bpy.types.Scene, armature: bpy.types.Object) -> None:
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.color = (0.3, 0.34, 0.42)
    bpy.ops.object.light_add(type="SUN", location=(0, 0, 6), rotation=(0.8, 0, -0.3))
    bpy.context.object.data.energy, bpy.context.object.data.angle = 3.5, 0.05

    bpy.ops.object.camera_add(
        location=(3.3, -4.4, 2.55), rotation=(math.radians(73), 0, math.atan2(3.3, 4.4))
    )
    scene.camera = bpy.context.object
    scene.camera.data.lens = 66
    follow = scene.camera.constraints.new("COPY_LOCATION")
    follow.target, follow.subtarget, follow.use_z, follow.use_offset = armature, "hips", False, True

    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 6, 1
    scene.cycles.use_denoising = False
    scene.render.resolution_x, scene.render.resolution_y = 400, 300
    scene.render.use_persistent_data, scene.render.dither_intensity = True, 0


@contextmanager
def _quiet() -> Iterator[None]:
    """Blender prints dozens of lines a frame, past Python's own streams."""
    print("Rendering the preview", flush=True)
    console = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(console, 1)


def _render(scene: bpy.types.Scene) -> list[Image.Image]:
    scene.frame_step = FRAMES_A_PICTURE
    with tempfile.TemporaryDirectory() as folder, _quiet():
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
    _floor()
    _light_and_camera(scene, armature)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "motion.blend"), compress=True)
    _save_previews(_render(scene), 1000 * FRAMES_A_PICTURE / scene.render.fps, folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    prompt = parser.parse_args().prompt
    os.environ.setdefault("MOTIONWRIGHT_PYTHON", sys.executable)
    addon_utils.enable("blender_addon", default_set=True)
    try:
        print(*sorted(demo(prompt).iterdir()), sep="\n")
    except RuntimeError:
        sys.exit(1)  # Blender has printed the operator's message.
    finally:
        addon_utils.disable("blender_addon", default_set=True)


if __name__ == "__main__":
    main()
