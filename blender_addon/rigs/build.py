"""What an armature stores about its build: whether its limbs are kept out of its mesh, and its arm spacing."""

import math

import bpy

from .bone_map import PROPERTY_OPTIONS

_KEEPS_CLEAR = bpy.props.BoolProperty(
    name="Keep Out of Body",
    description="Keep the arms out of this character's own mesh, and its limbs on top of the floor",
    default=True,
    **PROPERTY_OPTIONS,
)
_ARM_SPACING = bpy.props.FloatProperty(
    name="Arm Spacing",
    description="Swing this character's hanging arms further out than its mesh needs, in new motion",
    subtype="ANGLE",
    min=math.radians(-20),
    max=math.radians(60),
    **PROPERTY_OPTIONS,
)

STORED = [
    (bpy.types.Object, "motionwright_keeps_clear", _KEEPS_CLEAR),
    (bpy.types.Object, "motionwright_arm_spacing", _ARM_SPACING),
]
