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


def property_of(slot: str) -> str:
    """Each is the object's own, because Blender 5 loses a property group on a library override."""
    return f"motionwright_map_{slot}"


def _field(slot: str) -> tuple[type, str, object]:
    description = f"The bone that is the {SLOTS[slot].lower()}"
    return (
        bpy.types.Object,
        property_of(slot),
        bpy.props.StringProperty(name=SLOTS[slot], description=description, **_OWN),
    )


_OWN = {"override": {"LIBRARY_OVERRIDABLE"}, "options": set()}
STORED = [
    (bpy.types.Object, property_of("format"), bpy.props.IntProperty(default=FORMAT, **_OWN)),
    *map(_field, SLOTS),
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
