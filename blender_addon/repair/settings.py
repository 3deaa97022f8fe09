"""What the Repair panel holds, saved with the scene."""

import bpy

from ..stored_settings import MAX_SEED, Versioned


class Fault(bpy.types.PropertyGroup):
    """`name` is the kind. Frames are the scene's, and joints and bones are JSON lists."""

    enabled: bpy.props.BoolProperty(
        name="Repair", description="Only what is ticked is repaired", default=True
    )
    start: bpy.props.IntProperty()
    end: bpy.props.IntProperty()
    joints: bpy.props.StringProperty()
    bones: bpy.props.StringProperty()


class RepairSettings(Versioned, bpy.types.PropertyGroup):
    frame_start: bpy.props.IntProperty(name="From", description="The first frame to repair", default=1)
    frame_end: bpy.props.IntProperty(name="To", description="The last frame to repair", default=24)
    prompt: bpy.props.StringProperty(
        name="Prompt",
        description="What the repaired bones should do. Leave it empty for the likeliest motion",
    )
    seed: bpy.props.IntProperty(
        name="Seed",
        description="Each seed gives other poses, or another take of a prompt",
        min=0,
        max=MAX_SEED,
    )
    plant: bpy.props.BoolProperty(
        name="Plant Feet", description="Hold repaired and denoised feet still on the floor", default=True
    )
    strength: bpy.props.FloatProperty(
        name="Strength",
        description="How many times the measured jitter to take out. Above 1, even a clean action is smoothed",
        default=1,
        min=0.1,
        max=20,
    )
    only_selected: bpy.props.BoolProperty(
        name="Only the Selected Bones and Range", description="Otherwise the whole action is denoised"
    )
    variety: bpy.props.FloatProperty(
        name="Variety",
        description="How far the later completions stray from the likeliest",
        default=2,
        min=0,
        max=4,
    )
    count: bpy.props.IntProperty(
        name="Poses", description="How many poses to choose from", default=5, min=1, max=32
    )
    armature: bpy.props.PointerProperty(type=bpy.types.Object)
    action_name: bpy.props.StringProperty(description="The action in which the faults were found")
    faults: bpy.props.CollectionProperty(type=Fault)
    fault_index: bpy.props.IntProperty(name="Fault", description="The fault on show", default=-1)
    posed: bpy.props.PointerProperty(type=bpy.types.Object)
    posed_frame: bpy.props.IntProperty()
    poses: bpy.props.StringProperty(
        description="The channels of the pose before, and of each new one, as JSON"
    )
    pose_count: bpy.props.IntProperty()
    pose_index: bpy.props.IntProperty(name="Pose", description="The pose on show")
