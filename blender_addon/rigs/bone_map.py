"""The bone map that an armature stores, and presets of it. An empty map means that the engine finds the bones."""

import json
from collections.abc import Mapping
from pathlib import Path

import bpy

from ..errors import UserError

FORMAT = 1

TRUNK = {
    "root": "Root",
    "pelvis": "Hips",
    "spine1": "Lower Spine",
    "spine2": "Middle Spine",
    "spine3": "Chest",
    "neck": "Neck",
    "head": "Head",
}
LIMBS = {
    "collar": "Clavicle",
    "shoulder": "Upper Arm",
    "elbow": "Forearm",
    "wrist": "Hand",
    "hip": "Thigh",
    "knee": "Shin",
    "ankle": "Foot",
    "foot": "Toes",
}
SLOTS = TRUNK | {
    f"{side}_{joint}": f"{side.title()} {label}"
    for side in ("left", "right")
    for joint, label in LIMBS.items()
}


class BoneMap(bpy.types.PropertyGroup):
    __annotations__ = {"format": bpy.props.IntProperty(default=FORMAT, options={"HIDDEN"})} | {
        slot: bpy.props.StringProperty(
            name=label, description=f"The bone that is the {label.lower()}", override={"LIBRARY_OVERRIDABLE"}
        )
        for slot, label in SLOTS.items()
    }


def register() -> None:
    bpy.utils.register_class(BoneMap)
    bpy.types.Object.motionwright_bones = bpy.props.PointerProperty(
        type=BoneMap, override={"LIBRARY_OVERRIDABLE"}
    )


def unregister() -> None:
    del bpy.types.Object.motionwright_bones
    bpy.utils.unregister_class(BoneMap)


def _check_format(version: object, owner: str) -> None:
    if version != FORMAT:
        raise UserError(
            f"The bone map of {owner} is from another release of Motionwright. Detect the bones again."
        )


def stored_map(armature: bpy.types.Object) -> dict[str, str]:
    stored = armature.motionwright_bones
    _check_format(stored.format, armature.name)
    return {slot: getattr(stored, slot) for slot in SLOTS if getattr(stored, slot)}


def store_map(armature: bpy.types.Object, bones: Mapping[str, str]) -> None:
    armature.motionwright_bones.format = FORMAT
    for slot in SLOTS:
        setattr(armature.motionwright_bones, slot, bones.get(slot, ""))


def preset_text(armature: bpy.types.Object) -> str:
    return json.dumps({"format": FORMAT, "bones": stored_map(armature)}, indent=2, ensure_ascii=False)


def read_preset(path: Path) -> dict[str, str]:
    try:
        preset = json.loads(path.read_bytes())
        _check_format(preset["format"], path.name)
        return {slot: str(name) for slot, name in preset["bones"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path.name} is not a bone map: {error}.") from error
