"""Describing the user's rig, its bone map, and how motion is keyed on it."""

import bpy

from ..registration import Part
from . import bone_map, build
from .operators import ClearBones, DetectBones, LoadBones, SaveBones
from .panel import BoneMapPanel, RigPanel
from .settings import KeySettings

PART = Part(
    classes=[KeySettings, DetectBones, ClearBones, SaveBones, LoadBones, RigPanel, BoneMapPanel],
    stored=[
        *bone_map.STORED,
        *build.STORED,
        (bpy.types.Scene, "motionwright_keys", bpy.props.PointerProperty(type=KeySettings)),
    ],
)
