"""Every rig walking, sitting and doing a cartwheel: `python -m benchmarks.contact_sheet SHEET.png [RIG...]`."""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image, ImageDraw

from blender_addon.rigs.describe import describe_rig
from examples.studio import addon
from motionwright.rigs.character import Character

from .rig_scenes import expected_bones, open_rig, shared

WIDTH, HEIGHT = 130, 170


def _add_sticks(armature: bpy.types.Object, thickness: float) -> None:
    """A skin for a rig that comes without one."""
    bones = [bone for bone in armature.data.bones if bone.use_deform]
    corners = [(x, y, z) for y in (0, 1) for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    sides = [(0, 1, 2, 3), (7, 6, 5, 4), *((i, i + 4, (i + 1) % 4 + 4, (i + 1) % 4) for i in range(4))]
    vertices = [
        bone.matrix_local @ Vector((x * width, y * bone.length, z * width))
        for bone in bones
        for width in [min(thickness, bone.length / 5)]
        for x, y, z in corners
    ]
    mesh = bpy.data.meshes.new("Sticks")
    mesh.from_pydata(vertices, [], [[8 * n + i for i in side] for n in range(len(bones)) for side in sides])
    skin = bpy.data.objects.new("Sticks", mesh)
    bpy.context.scene.collection.objects.link(skin)
    for number, bone in enumerate(bones):
        skin.vertex_groups.new(name=bone.name).add(range(8 * number, 8 * number + 8), 1, "REPLACE")
    skin.parent, skin.modifiers.new("Armature", "ARMATURE").object = armature, armature


def set_stage(armature: bpy.types.Object, character: Character) -> None:
    scene = bpy.context.scene
    skins = [thing for thing in scene.objects if character.bones["left_knee"] in thing.vertex_groups]
    for thing in scene.objects:
        thing.hide_render |= not (skins and thing.find_armature() == armature)
    if not skins:
        _add_sticks(armature, 0.03 * character.calibration.size)
    bpy.ops.mesh.primitive_plane_add(size=200 * character.scale, location=character.to_world((0, 0, 0)))
    bpy.context.object.color = (0.45, 0.55, 0.7, 1)
    bpy.ops.object.light_add(type="SUN", rotation=(0.5, 0.3, 0))
    bpy.context.object.data.energy = 2.5
    bpy.ops.object.camera_add()
    scene.camera, bpy.context.view_layer.objects.active = bpy.context.object, armature
    scene.camera.data.type, scene.camera.data.clip_end = "ORTHO", 100 * character.scale
    tops = [
        character.to_engine(skin.matrix_world @ Vector(corner))[1]
        for skin in skins
        for corner in skin.bound_box
    ]
    scene.camera.data.ortho_scale = 1.35 * max([1.8, *tops]) * character.scale
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.3, 0.33, 0.38)
    clay = bpy.context.view_layer.material_override = bpy.data.materials.new("Clay")
    clay.diffuse_color = (0.6, 0.55, 0.5, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 12, False
    scene.render.resolution_x, scene.render.resolution_y = WIDTH, HEIGHT
    scene.render.resolution_percentage = 100
    scene.render.image_settings.file_format, scene.view_settings.view_transform = "PNG", "Standard"


def shoot(
    armature: bpy.types.Object, character: Character, frame: int, side: float, path: Path
) -> Image.Image:
    """From `side` radians round from the character's front."""
    scene = bpy.context.scene
    height = scene.camera.data.ortho_scale / 1.15 / character.scale
    scene.frame_set(frame)
    hips = armature.matrix_world @ armature.pose.bones[character.bones["pelvis"]].head
    centre = character.to_engine(hips) * (1, 0, 1) + (0, 0.47 * height, 0)
    eye, aim = map(
        Vector, character.to_world([centre + 12 * np.array([np.sin(side), 0.12, np.cos(side)]), centre])
    )
    scene.camera.location, scene.camera.rotation_euler = eye, (aim - eye).to_track_quat("-Z", "Y").to_euler()
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return Image.open(path).convert("RGB")


def main() -> None:
    names = [
        name for name in expected_bones() if not sys.argv[2:] or any(word in name for word in sys.argv[2:])
    ]
    with tempfile.TemporaryDirectory() as scratch, addon():
        takes = shared() / "takes"
        shots = [
            (takes / "Female1_B03_Walk1.bvh", 100, 1.2),
            (takes / "Male2_C3_Run.bvh", 24, 1.2),
            (None, 88, 0.9),
            (takes / "Male1_A5_PickUpBox.bvh", 60, 0.9),
            (takes / "Female1_D6_CartWheel.bvh", 72, 1.3),
        ]
        sheet = Image.new("RGB", (WIDTH * len(names), HEIGHT * len(shots) + 16), "white")
        for column, name in enumerate(names):
            armature = open_rig(name)
            character = Character.from_message(describe_rig(armature))
            set_stage(armature, character)
            bpy.context.scene.motionwright_keys.relax_hands = True
            ImageDraw.Draw(sheet).text((column * WIDTH + 4, 2), Path(name).stem, "black")
            for row, (take, frame, side) in enumerate(shots):
                bpy.context.scene.frame_set(1)
                if take:
                    bpy.ops.motionwright.retarget(directory=str(take.parent), files=[{"name": take.name}])
                else:
                    bpy.ops.motionwright.generate(prompt="a person sits down on a chair", seconds=3)
                picture = shoot(armature, character, frame, side, Path(scratch, "shot.png"))
                sheet.paste(picture, (column * WIDTH, 16 + row * HEIGHT))
    sheet.save(sys.argv[1])


if __name__ == "__main__":
    main()
