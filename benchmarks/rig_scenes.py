"""The rigs that retargeting is measured on, each opened as a scene. Needs only `bpy`, so tests use it too."""

import csv
import math
import os
from pathlib import Path

import bpy
from mathutils import Matrix

import addon_utils  # isort: skip  (it exists only once bpy is loaded)

RIGIFY, MIXAMO = "Rigify", "Mixamo style"
LIMBS = tuple(
    f"{part}_{side}" for side in "lr" for part in ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")
)
"""Columns of `rigs.tsv`, three to a limb."""

_MIXAMO_NAMES = {
    "hips": "Hips",
    "spine": "Spine",
    "chest": "Spine1",
    "upper_chest": "Spine2",
    "neck": "Neck",
    "head": "Head",
    "shoulder": "Shoulder",
    "upper_arm": "Arm",
    "forearm": "ForeArm",
    "hand": "Hand",
    "thigh": "UpLeg",
    "shin": "Leg",
    "foot": "Foot",
    "toe": "ToeBase",
}


def shared() -> Path:
    return Path(os.environ["MOTIONWRIGHT_SHARED"])


def _mixamo_name(name: str) -> str:
    part, *number_and_side = name.split(".")
    side = {".L": "Left", ".R": "Right"}.get(name[-2:], "")
    if part in _MIXAMO_NAMES:
        return f"mixamorig1:{side}{_MIXAMO_NAMES[part]}"
    return f"mixamorig1:{side}Hand{part.title()}{int(number_and_side[0])}"


def expected_bones() -> dict[str, dict[str, str]]:
    """For each rig, the right bones for the hips, the head and `LIMBS`."""
    with (shared() / "rigs/rigs.tsv").open(encoding="utf-8") as file:
        rows = {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}
    plain = {column: f"{column[:-2]}.{column[-1].upper()}" for column in LIMBS} | {
        "hips": "hips",
        "head": "head",
    }
    rows[RIGIFY] = {c: f"DEF-{name}" for c, name in plain.items()} | {
        "hips": "DEF-spine",
        "head": "DEF-spine.006",
    }
    rows[MIXAMO] = {column: _mixamo_name(name) for column, name in plain.items()}
    return {rig: {column: row[column] for column in plain} for rig, row in rows.items()}


def add_rigify(metarig: str = "human") -> None:
    if not addon_utils.check("rigify")[1]:
        addon_utils.enable("rigify", default_set=True)
    getattr(bpy.ops.object, f"armature_{metarig}_metarig_add")()
    source = bpy.context.object
    bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(source)
    # Generating runs the rig's UI script, whose classes would hang the bpy module at exit.
    for base in (bpy.types.Panel, bpy.types.Operator):
        for cls in base.__subclasses__():
            if cls.__module__ == "builtins" and cls.is_registered:
                bpy.utils.unregister_class(cls)


def add_mixamo_style() -> None:
    """The mannequin as Mixamo's FBX files arrive: no root, Y up, in centimetres, with the object making up for it."""
    bpy.ops.motionwright.add_character()
    armature = bpy.context.object
    world = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones.remove(armature.data.edit_bones["root"])
    bpy.ops.object.mode_set(mode="OBJECT")
    for thing in (armature, *armature.children):
        thing.data.transform(world.inverted())
    armature.matrix_world = world
    for name in armature.data.bones.keys():  # noqa: SIM118  (a copy, since renaming reorders)
        armature.data.bones[name].name = _mixamo_name(name)


def open_rig(name: str) -> bpy.types.Object:
    """A fresh scene with this rig active, just as its importer leaves it."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if name in (RIGIFY, MIXAMO):
        (add_rigify if name == RIGIFY else add_mixamo_style)()
    else:
        importers = {
            ".blend": bpy.ops.wm.open_mainfile,
            ".fbx": bpy.ops.import_scene.fbx,
            ".bvh": bpy.ops.import_anim.bvh,
        }
        importers.get(Path(name).suffix, bpy.ops.import_scene.gltf)(filepath=str(shared() / "rigs" / name))
    armature = max((o for o in bpy.data.objects if o.type == "ARMATURE"), key=lambda o: len(o.data.bones))
    bpy.context.view_layer.objects.active = armature
    bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 30, 1
    bpy.context.scene.frame_set(1)
    return armature
