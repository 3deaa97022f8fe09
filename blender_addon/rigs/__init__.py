"""Describing the user's rig, its bone map, and how motion is keyed on it."""

import bpy

from . import bone_map
from .operators import ClearBones, DetectBones, LoadBones, SaveBones
from .panel import BoneMapPanel, RigPanel
from .settings import KeySettings

_CLASSES = (KeySettings, DetectBones, ClearBones, SaveBones, LoadBones, RigPanel, BoneMapPanel)


def register() -> None:
    bone_map.register()
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Scene.motionwright_keys = bpy.props.PointerProperty(type=KeySettings)


def unregister() -> None:
    del bpy.types.Scene.motionwright_keys
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
    bone_map.unregister()
