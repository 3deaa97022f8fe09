"""The bone map that an armature stores, and presets of it. An empty map means that the engine finds the bones."""

import json
from collections.abc import Mapping
from pathlib import Path

import bpy

from ..errors import UserError

FORMAT = 1
"""Of the stored map and of presets."""

PROPERTY_OPTIONS = {"override": {"LIBRARY_OVERRIDABLE"}, "options": set()}
"""Editable on an override of a linked rig, and not animatable."""

TRUNK = {
    "root": "Root",
    "pelvis": "Hips",
    "spine1": "Lower Spine",
    "spine2": "Middle Spine",
    "spine3": "Chest",
    "neck": "Neck",
    "head": "Head",
}
LIMB = {
    "collar": "Clavicle",
    "shoulder": "Upper Arm",
    "elbow": "Forearm",
    "wrist": "Hand",
    "hip": "Thigh",
    "knee": "Shin",
    "ankle": "Foot",
    "foot": "Toes",
}
SIDES = ("left", "right")
SLOTS = TRUNK | {
    f"{side}_{joint}": f"{side.title()} {label}" for side in SIDES for joint, label in LIMB.items()
}
"""The root and each joint, with the label of its bone."""


def property_of(slot: str) -> str:
    """The name of a slot's property. Each is the object's own, because Blender 5 loses a group on an override."""
    return f"motionwright_map_{slot}"


def _bone_property(label: str) -> object:
    return bpy.props.StringProperty(
        name=label, description=f"The bone that is the {label.lower()}", **PROPERTY_OPTIONS
    )


STORED = [
    (bpy.types.Object, property_of("format"), bpy.props.IntProperty(default=FORMAT, **PROPERTY_OPTIONS)),
    *((bpy.types.Object, property_of(slot), _bone_property(label)) for slot, label in SLOTS.items()),
]


def _check_format(version: object, owner: str) -> None:
    if version != FORMAT:
        raise UserError(
            f"The bone map of {owner} is from another release of Motionwright. Detect the bones again."
        )


def stored_map(armature: bpy.types.Object) -> dict[str, str]:
    _check_format(armature.motionwright_map_format, armature.name)
    return {slot: bone for slot in SLOTS if (bone := getattr(armature, property_of(slot)))}


def store_map(armature: bpy.types.Object, bones: Mapping[str, str]) -> None:
    armature.motionwright_map_format = FORMAT
    for slot in SLOTS:
        setattr(armature, property_of(slot), bones.get(slot, ""))


def preset_text(armature: bpy.types.Object) -> str:
    return json.dumps({"format": FORMAT, "bones": stored_map(armature)}, indent=2, ensure_ascii=False)


def read_preset(path: Path) -> dict[str, str]:
    try:
        preset = json.loads(path.read_bytes())
        _check_format(preset["format"], path.name)
        return {slot: str(name) for slot, name in preset["bones"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path.name} is not a bone map: {error}.") from error
