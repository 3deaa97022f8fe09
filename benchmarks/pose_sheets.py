"""Actions of a skinned character as rows of poses, all in one render."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector
from PIL import Image, ImageDraw

from blender_addon.actions.slots import assign
from blender_addon.props.holds import holds_of
from blender_addon.props.keys import bone_in_world

_CELL_METRES = (1.5, 2.3)
_LOOKING_DOWN = np.radians(10)
_FLOOR_METRES = 0.15
"""From the bottom of a cell."""


class Row(NamedTuple):
    action: str
    view_degrees: float = 60
    """From the character's front round to its left."""


def _frames_of(action: bpy.types.Action, count: int) -> list[int]:
    first, last = action.frame_range
    gaps = count if action.use_cyclic else count - 1
    return [round(first + (last - first) * number / gaps) for number in range(count)]


def _posed_meshes(
    armature: bpy.types.Object, action: bpy.types.Action
) -> list[tuple[bpy.types.Mesh, Matrix]]:
    """The skins as they are now, and what the action holds, each with its place in the world."""
    graph = bpy.context.evaluated_depsgraph_get()
    skins = [
        thing
        for thing in bpy.context.scene.objects
        if thing.type == "MESH" and thing.find_armature() == armature
    ]
    meshes = [
        (bpy.data.meshes.new_from_object(skin.evaluated_get(graph)), skin.matrix_world) for skin in skins
    ]
    return meshes + [
        (hold.prop.data, bone_in_world(armature, hold.bone) @ hold.T_bone_prop) for hold in holds_of(action)
    ]


def _stage(columns: int, rows: int, pixels_a_metre: int) -> bpy.types.Scene:
    scene = bpy.data.scenes.new("Sheet")
    width, height = columns * _CELL_METRES[0], rows * _CELL_METRES[1]
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.type = "ORTHO"
    camera.data.ortho_scale = max(width, height)
    camera.location = (width / 2, -20, -height / 2)
    camera.rotation_euler = (np.pi / 2, 0, 0)
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy = 3
    sun.data.use_shadow = False
    sun.rotation_euler = (1.0, 0, -0.6)
    for thing in (camera, sun):
        scene.collection.objects.link(thing)
    scene.camera = camera
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.22, 0.25, 0.3)
    scene.view_layers[0].material_override = bpy.data.materials.new("Clay")
    scene.view_layers[0].material_override.diffuse_color = (0.75, 0.62, 0.5, 1)
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 4
    scene.cycles.max_bounces = 0
    scene.cycles.use_denoising = False
    scene.render.resolution_x = round(width * pixels_a_metre)
    scene.render.resolution_y = round(height * pixels_a_metre)
    scene.view_settings.view_transform = "Standard"
    return scene


def render_sheet(
    armature: bpy.types.Object,
    hips: str,
    rows: Sequence[Row],
    path: Path,
    columns: int = 10,
    pixels_a_metre: int = 90,
) -> None:
    """Saves the picture. Each pose is drawn over its own hips, on a line for the floor, with its frame's number."""
    stage = _stage(columns, len(rows), pixels_a_metre)
    labels = []
    for number, row in enumerate(rows):
        action = bpy.data.actions[row.action]
        assign(armature, action)
        view = Matrix.Rotation(_LOOKING_DOWN, 4, "X") @ Matrix.Rotation(-np.radians(row.view_degrees), 4, "Z")
        for column, frame in enumerate(_frames_of(action, columns)):
            bpy.context.scene.frame_set(frame)
            x, y, _ = armature.matrix_world @ armature.pose.bones[hips].head
            cell = Vector(
                ((column + 0.5) * _CELL_METRES[0], 0, _FLOOR_METRES - (number + 1) * _CELL_METRES[1])
            )
            for mesh, T_world_mesh in _posed_meshes(armature, action):
                copy = bpy.data.objects.new("Pose", mesh)
                copy.matrix_world = (
                    Matrix.Translation(cell) @ view @ Matrix.Translation((-x, -y, 0)) @ T_world_mesh
                )
                stage.collection.objects.link(copy)
            labels.append((column, number, f"{row.action} {frame}" if column == 0 else str(frame)))
    stage.render.filepath = str(path.with_suffix(".png"))
    bpy.ops.render.render(write_still=True, scene=stage.name)
    bpy.data.batch_remove([*stage.objects, stage])
    _annotate(path, labels, pixels_a_metre)


def _annotate(path: Path, labels: list[tuple[int, int, str]], pixels_a_metre: int) -> None:
    picture = Image.open(path.with_suffix(".png")).convert("RGB")
    draw = ImageDraw.Draw(picture)
    width, height = (metres * pixels_a_metre for metres in _CELL_METRES)
    for column, row, text in labels:
        draw.text((column * width + 3, row * height + 2), text, "white")
        floor = (row + 1) * height - _FLOOR_METRES * pixels_a_metre
        for side in (0.03, 0.85):
            draw.line([(column + side) * width, floor, (column + side + 0.12) * width, floor], "black")
    picture.save(path)
