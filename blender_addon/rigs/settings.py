"""How motion is keyed, whether it was generated or retargeted."""

import bpy

from ..engine.bundle import wire
from ..stored_settings import Versioned, chosen

ROOT_MOTIONS = (
    ("hips", "Hips", "The hips travel; the root bone and the object stay where they are"),
    ("root", "Root Bone", "The root bone travels and turns along the floor, as game engines expect"),
    ("object", "Object", "The armature object travels and turns along the floor"),
    ("in_place", "In Place", "The character does not travel, as on a treadmill"),
)
_METRES_A_MILLIMETRE = 0.001


class KeySettings(Versioned, bpy.types.PropertyGroup):
    root_motion: bpy.props.EnumProperty(
        name="Root Motion", description="What carries the character's travel", items=ROOT_MOTIONS
    )
    relax_hands: bpy.props.BoolProperty(
        name="Relaxed Hands", description="Curl the fingers a little wherever the motion has none of its own"
    )
    reduce_keys: bpy.props.BoolProperty(
        name="Fewer Keys",
        description="Key poses that are easy to edit, on few frames and controls, in place of a key on every frame",
    )
    tolerance: bpy.props.FloatProperty(
        name="Within (mm)",
        description="How far any joint may stray, in millimetres on a character of human size",
        default=10.0,
        min=0.1,
        max=100.0,
        precision=1,
    )


def key_tolerance(
    context: bpy.types.Context, is_wanted: bool = False, operator: bpy.types.Operator | None = None
) -> float | None:
    """The metres that fewer keys may stray by. None if Fewer Keys is off, unless they are wanted all the same."""
    settings = chosen(context.scene.motionwright_keys, operator)
    return settings["tolerance"] * _METRES_A_MILLIMETRE if settings["reduce_keys"] or is_wanted else None


def curve_options(context: bpy.types.Context) -> wire.rig.Keying:
    """The Rig panel's settings, as the engine takes them."""
    settings = context.scene.motionwright_keys
    return {
        "root_motion": settings.root_motion,
        "relax_hands": settings.relax_hands,
        "tolerance": key_tolerance(context),
    }


def clip_start(keying: wire.rig.Keying, for_a_set: bool) -> wire.rig.Start:
    """Where clips start. A game's clips all start square over the root, whatever idle is on screen."""
    root_motion = keying.get("root_motion", "hips")
    if root_motion == "in_place":
        return "home"
    if for_a_set or root_motion != "hips":
        return "near home"
    return "hips"
