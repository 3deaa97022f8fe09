"""Bone map presets, as the sidebar saves them, and the map that a VRM file carries."""

import json
from pathlib import Path
from typing import Any, Literal

import pydantic

from ..errors import InputError
from ..rigs.joints import SPINE_JOINTS_BY_COUNT

_VRM_LIMBS = {
    "Shoulder": "collar",
    "UpperArm": "shoulder",
    "LowerArm": "elbow",
    "Hand": "wrist",
    "UpperLeg": "hip",
    "LowerLeg": "knee",
    "Foot": "ankle",
    "Toes": "foot",
}
_VRM_JOINTS = {"hips": "pelvis", "neck": "neck", "head": "head"} | {
    f"{side}{part}": f"{side}_{joint}" for side in ("left", "right") for part, joint in _VRM_LIMBS.items()
}
_VRM_SPINE = ("spine", "chest", "upperChest")
VRM_NAMES = {joint: part for part, joint in _VRM_JOINTS.items()} | dict(
    zip(SPINE_JOINTS_BY_COUNT[len(_VRM_SPINE)], _VRM_SPINE, strict=True)
)
"""What VRM calls each of the body's joints."""


class _Preset(pydantic.BaseModel):
    format: Literal[1]
    bones: dict[str, str]


def read_bone_map(path: Path) -> dict[str, str]:
    """From joints to bones' names. A preset that names no root says that the rig has none."""
    try:
        return {"root": ""} | _Preset.model_validate(json.loads(path.read_bytes())).bones
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"{key}: " for key in first["loc"])
        raise InputError(f"{path.name} is not a bone map of this release ({where}{first['msg']}).") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not a bone map ({error}).") from None


def vrm_bone_map(gltf: dict[str, Any]) -> dict[str, str]:
    """From joints to nodes' names, as the JSON of a VRM or VRMA file declares them. Empty for plain glTF."""
    extensions = gltf.get("extensions", {})
    if "VRM" in extensions:
        listed = extensions["VRM"].get("humanoid", {}).get("humanBones", [])
        human_bones = {entry.get("bone"): entry for entry in listed}
    else:
        extension = extensions.get("VRMC_vrm") or extensions.get("VRMC_vrm_animation") or {}
        human_bones = extension.get("humanoid", {}).get("humanBones", {})

    names = {index: node.get("name") for index, node in enumerate(gltf.get("nodes", []))}
    found = {part: name for part, entry in human_bones.items() if (name := names.get(entry.get("node")))}
    spine = [part for part in _VRM_SPINE if part in found]
    joints = _VRM_JOINTS | dict(zip(spine, SPINE_JOINTS_BY_COUNT[len(spine)], strict=True))
    return {joints[part]: name for part, name in found.items() if part in joints}
