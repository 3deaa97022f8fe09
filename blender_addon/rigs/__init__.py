"""Describing the user's rig, its bone map, and how motion is keyed on it."""

import bpy

from .bone_map import BoneMap
from .settings import KeySettings

_CLASSES = (BoneMap, KeySettings)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.motionwright_bones = bpy.props.PointerProperty(
        type=BoneMap, override={"LIBRARY_OVERRIDABLE"}
    )
    bpy.types.Scene.motionwright_keys = bpy.props.PointerProperty(type=KeySettings)


def unregister() -> None:
    del bpy.types.Object.motionwright_bones, bpy.types.Scene.motionwright_keys
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
