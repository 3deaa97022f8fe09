"""What the examples share: the add-on enabled from the checkout, and a floor, a light and a camera."""

import atexit
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

import addon_utils  # isort: skip  (bpy puts it on the path)


def _leave() -> None:
    sys.stdout.flush()
    os._exit(hasattr(sys, "last_value"))


@contextmanager
def addon() -> Iterator[None]:
    """Left registered at exit, an add-on hangs the bpy module."""
    os.environ.setdefault("MOTIONWRIGHT_PYTHON", sys.executable)
    addon_utils.enable("blender_addon", default_set=True)
    try:
        yield
    finally:
        if "rigify" in sys.modules:  # once it has been loaded, the bpy module can hang while it shuts down
            atexit.register(_leave)
        for name in {"blender_addon", "rigify"} & set(bpy.context.preferences.addons.keys()):
            addon_utils.disable(name, default_set=True)


def add_floor() -> None:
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


def add_light_and_camera(scene: bpy.types.Scene, armature: bpy.types.Object) -> None:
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
def quiet() -> Iterator[None]:
    """Blender prints dozens of lines a frame, past Python's own streams."""
    print("Rendering the preview", flush=True)
    console = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(console, 1)
