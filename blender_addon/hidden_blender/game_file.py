"""Building a character on its game skeleton in an empty scene, with its clips, and saving it for a game engine."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.slots import bind
from ..actions.stepwise import at_once
from ..actions.write import building
from ..batch.export import resting_before, run_exporter
from ..engine.bundle import wire
from .opening import open_empty_scene

_Z_UP_FROM_Y_UP = Matrix.Rotation(np.pi / 2, 4, "X")
_FIRST_FRAME = 0

_FBX_OPTIONS = {
    "add_leaf_bones": False,
    "mesh_smooth_type": "FACE",
    "use_custom_props": True,
    "apply_scale_options": "FBX_SCALE_ALL",  # Otherwise every object gets a scale of 100.
    "bake_anim_use_nla_strips": True,
    "bake_anim_use_all_actions": False,
    "bake_anim_simplify_factor": 0,
    "path_mode": "COPY",
    "embed_textures": True,
}
_GLTF_OPTIONS = {"export_animation_mode": "ACTIONS", "export_anim_single_armature": False}


@dataclass(frozen=True)
class _Layout:
    """How the character stands in Blender so that it comes out with no rotation or scale on any node."""

    T_armature_export: Matrix
    """A turn and an even scale."""
    T_world_armature: Matrix
    R_armature_root: Matrix
    units_a_metre: float = 1.0


def _layout(engine: wire.game_export.GameEngine, is_fbx: bool) -> _Layout:
    if not is_fbx:
        # The glTF exporter turns the data itself to Y up, where a bone that points up has no rotation.
        return _Layout(_Z_UP_FROM_Y_UP, Matrix(), _Z_UP_FROM_Y_UP)
    scale = Matrix.Scale(engine.fbx_units_a_metre, 4)
    if engine.fbx_is_z_up:
        return _Layout(scale @ _Z_UP_FROM_Y_UP, Matrix(), Matrix(), engine.fbx_units_a_metre)
    # The FBX exporter turns only the topmost objects, and that turn undoes this one.
    return _Layout(scale, _Z_UP_FROM_Y_UP, Matrix(), engine.fbx_units_a_metre)


def _add_armature(name: str, skeleton: wire.game_export.GameSkeleton, layout: _Layout) -> bpy.types.Object:
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.matrix_world = layout.T_world_armature
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    bones = armature.data.edit_bones
    for number, bone_name in enumerate(skeleton["names"]):
        bone = bones.new(bone_name)
        bone.tail = (0, skeleton["lengths"][number] * layout.units_a_metre, 0)
        if number == 0:
            bone.matrix = layout.R_armature_root
        else:
            bone.matrix = (layout.T_armature_export @ Matrix(skeleton["rest"][number].tolist())).normalized()
            bone.parent = bones[skeleton["names"][skeleton["parents"][number]]]
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _add_skins(skins: wire.game_export.Skins, armature: bpy.types.Object, layout: _Layout) -> None:
    with bpy.data.libraries.load(skins["path"]) as (_, appended):
        appended.objects = list(skins["names"])
    for skin, name in zip(appended.objects, skins["names"].values(), strict=True):
        skin.name = skin.data.name = name
        skin.data.transform(layout.T_armature_export, shape_keys=True)
        skin.parent = armature
        skin.modifiers.new("Armature", "ARMATURE").object = armature
        bpy.context.scene.collection.objects.link(skin)


def _channels_in(layout: _Layout, curves: wire.rig.Curves, root: str) -> Iterator[wire.rig.CurveChannel]:
    """The channels in the layout's units, and the root's on the axes that it has there."""
    R_root_export = np.array(
        (layout.R_armature_root.inverted() @ layout.T_armature_export).to_3x3().normalized()
    )
    for channel in curves["channels"]:
        values = channel["values"].copy()
        if channel["bone"] == root and channel["path"] != "scale":
            values[:, -3:] = values[:, -3:] @ R_root_export.T  # A quaternion's axis turns as a place does.
        if channel["path"] == "location":
            values *= layout.units_a_metre
        yield {**channel, "values": values}


def _add_clip(armature: bpy.types.Object, name: str, curves: wire.rig.Curves) -> None:
    """Both exporters make a clip of each strip."""
    action = at_once(building(armature, name, curves, _FIRST_FRAME))
    track = armature.animation_data.nla_tracks.new()
    strip = track.strips.new(name, _FIRST_FRAME, action)
    bind(strip, armature)
    strip.name = track.name = name


def write_game_file(file: wire.game_export.GameFile) -> wire.hidden_blender.Nothing:
    path = Path(file["output"])
    engine = wire.game_export.BY_IDENTIFIER[file["target"]]
    export_format = wire.export_formats.BY_SUFFIX[path.suffix.lower()]
    is_fbx = export_format.identifier == "FBX"
    layout = _layout(engine, is_fbx)

    scene = open_empty_scene(file["fps"])
    scene.unit_settings.scale_length = 1 / layout.units_a_metre
    armature = _add_armature(engine.armature_name or file["name"], file["skeleton"], layout)
    if file["skins"]:
        _add_skins(file["skins"], armature, layout)

    root = file["skeleton"]["names"][0]
    armature.animation_data_create()
    events = {}
    for clip in file["clips"]:
        curves = clip["curves"]
        name = clip["name"] + (engine.loop_suffix if curves["cyclic"] else "")
        _add_clip(armature, name, {**curves, "channels": list(_channels_in(layout, curves, root))})
        events[name] = wire.glb.timed(clip["events"], file["fps"])

    if is_fbx:
        armature.pose.bones[root]["events"] = json.dumps(events)
        axes = {"axis_forward": "Y", "axis_up": "Z"} if engine.fbx_is_z_up else {}
        with resting_before(armature, _FIRST_FRAME):
            run_exporter(export_format, path, _FBX_OPTIONS | axes)
    else:
        run_exporter(export_format, path, _GLTF_OPTIONS)
        wire.glb.add_events(path, events)
    return {}
