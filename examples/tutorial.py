"""The three shots of docs/tutorial.md, made with the add-on's operators, and their pictures.

Run it from the repository's root: `python -m examples.tutorial`.
"""

import math
from collections.abc import Callable
from pathlib import Path

import bpy
from mathutils import Euler, Vector

from .studio import add_floor, add_light_and_camera, addon, quiet

ops = bpy.ops.motionwright
PICTURES = Path("docs/images").resolve()


def block(location: tuple[float, float, float], size: tuple[float, float, float]) -> bpy.types.Object:
    active = bpy.context.active_object
    bpy.ops.mesh.primitive_cube_add(size=1, location=location, scale=size)
    made, bpy.context.view_layer.objects.active = bpy.context.object, active
    material = bpy.data.materials.new("Wood")
    material.diffuse_color, material.use_nodes = (0.45, 0.25, 0.1, 1), False
    made.data.materials.append(material)
    return made


def furniture(x: float, y: float, height: float, width: float) -> None:
    block((x, y, height - 0.02), (width, width, 0.04))
    for across in (-0.45, 0.45):
        for along in (-0.45, 0.45):
            block((x + across * width, y + along * width, height / 2 - 0.01), (0.04, 0.04, height - 0.02))


def curve() -> list[int]:
    ops.add_path()
    bpy.data.objects["Path"].hide_render = False
    ops.generate(prompt="walk")
    last = round(bpy.context.object.animation_data.action.frame_range[1])
    return [1 + round(n * (last - 1) / 4) for n in range(5)]


def table() -> list[int]:
    furniture(-0.1, -2.75, 0.75, 0.7)
    block((-0.2, -2.58, 0.8), (0.08, 0.08, 0.1))
    ops.add_block(prompt="walk", seconds=2)
    ops.add_block(prompt="pick something up from a table with the right hand", seconds=3)
    ops.add_waypoint(frame=60, until=120, location=(0, -2.0, 0), heading=0)
    ops.add_pin(bone="hand.R", frame=80, until=86, location=(-0.22, -2.47, 0.87))
    ops.generate_blocks()
    return [1, 25, 83]


def chair() -> list[int]:
    furniture(1.0, -2.5, 0.45, 0.45)
    block((1.21, -2.5, 0.7), (0.04, 0.45, 0.5))
    ops.add_block(prompt="walk", seconds=3)
    ops.add_block(prompt="sit down on a chair", seconds=3)
    facing = Euler((math.pi / 2, 0, -math.pi / 2)).to_quaternion()
    ops.add_pin(bone="hips", frame=115, until=144, location=(1.03, -2.5, 0.6), rotation=facing)
    bpy.data.objects["Pin hips"].motionwright_pin.rotation_axes = (False, False, True)
    ops.generate_blocks()
    return [1, 30, 130]


def picture(shot: Callable[[], list[int]], eye: Vector, aim: Vector) -> None:
    """The character at several frames of the shot, in one render."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    ops.add_character()
    armature = bpy.context.object
    for frame in shot():
        scene.frame_set(frame)
        for skin in armature.children:
            mesh = bpy.data.meshes.new_from_object(skin.evaluated_get(bpy.context.evaluated_depsgraph_get()))
            scene.collection.objects.link(bpy.data.objects.new("Pose", mesh))
            skin.hide_render = True
    add_floor()
    add_light_and_camera(scene, armature)
    scene.camera.constraints.clear()
    scene.camera.location, scene.camera.rotation_euler = eye, (aim - eye).to_track_quat("-Z", "Y").to_euler()
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.samples = 800, 420, 32
    scene.render.image_settings.file_format = "JPEG"
    scene.render.filepath = str(PICTURES / f"tutorial-{shot.__name__}.jpg")
    with quiet():
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    with addon():
        picture(curve, Vector((11, -4.5, 3.8)), Vector((0.6, -2.1, 0.7)))
        picture(table, Vector((-7.5, -3.5, 2.4)), Vector((0, -1.4, 0.85)))
        picture(chair, Vector((-6.5, -6, 2.8)), Vector((0.4, -1.5, 0.8)))
