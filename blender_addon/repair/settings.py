"""What the Repair panel holds, saved with the scene."""

import bpy

from ..directing.settings import FORMAT, MAX_SEED, check_format, overridden
from ..engine.bundle import Message


def properties(*names: str) -> dict[str, object]:
    """The panel and the operators have these in common: what a script leaves out is taken from the panel."""
    props = bpy.props
    known = {
        "frame_start": props.IntProperty(name="From", description="The first frame to repair", default=1),
        "frame_end": props.IntProperty(name="To", description="The last frame to repair", default=24),
        "prompt": props.StringProperty(
            name="Prompt",
            description="What the repaired bones should do. Leave it empty for the likeliest motion",
        ),
        "seed": props.IntProperty(
            name="Seed",
            description="Each seed gives other poses, or another take of a prompt",
            min=0,
            max=MAX_SEED,
        ),
        "plant": props.BoolProperty(
            name="Plant Feet", description="Hold repaired and denoised feet still on the floor", default=True
        ),
        "strength": props.FloatProperty(
            name="Strength",
            description="How many times the measured jitter to take out",
            default=1,
            min=0.1,
            max=20,
        ),
        "only_selected": props.BoolProperty(
            name="Only the Selected Bones and Range", description="Otherwise the whole action is denoised"
        ),
        "variety": props.FloatProperty(
            name="Variety",
            description="How far the later completions stray from the likeliest",
            default=2,
            min=0,
            max=4,
        ),
        "count": props.IntProperty(
            name="Poses", description="How many poses to choose from", default=5, min=1, max=32
        ),
    }
    return {name: known[name] for name in names or known}


class Fault(bpy.types.PropertyGroup):
    """`name` is the kind. Joints and bones are JSON lists."""

    __annotations__ = {
        "enabled": bpy.props.BoolProperty(
            name="Repair", description="Untick what is meant to be so", default=True
        ),
        "start": bpy.props.IntProperty(),
        "end": bpy.props.IntProperty(),
        "joints": bpy.props.StringProperty(),
        "bones": bpy.props.StringProperty(),
    }


class RepairSettings(bpy.types.PropertyGroup):
    __annotations__ = properties() | {
        "format": bpy.props.IntProperty(default=FORMAT, options={"HIDDEN"}),
        "armature": bpy.props.PointerProperty(type=bpy.types.Object),
        "action_name": bpy.props.StringProperty(description="The action in which the faults were found"),
        "faults": bpy.props.CollectionProperty(type=Fault),
        "fault_index": bpy.props.IntProperty(name="Fault", description="The fault on show", default=-1),
        "posed": bpy.props.PointerProperty(type=bpy.types.Object),
        "posed_frame": bpy.props.IntProperty(),
        "poses": bpy.props.StringProperty(
            description="The channels of the pose before, and of each new one, as JSON"
        ),
        "pose_count": bpy.props.IntProperty(),
        "pose_index": bpy.props.IntProperty(name="Pose", description="The pose on show"),
    }


def chosen(context: bpy.types.Context, operator: bpy.types.Operator) -> Message:
    panel = context.scene.motionwright_repair
    check_format(panel, "This scene's repair settings")
    panel.format = FORMAT
    return overridden(panel, operator)
