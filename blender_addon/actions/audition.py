"""Playing an action for a moment, and leaving no trace of it."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..messages import Message
from .contents import frames_of
from .posing import REST, pose_channels, set_pose_channels
from .sample import sample_pose
from .slots import action_of, assign, slot_name


@contextmanager
def changed(owner: bpy.types.bpy_struct, **values: object) -> Iterator[None]:
    """These properties have these values until the block ends."""
    before = {name: getattr(owner, name) for name in values}
    try:
        for name, value in values.items():
            setattr(owner, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(owner, name, value)


@contextmanager
def auditioning(armature: bpy.types.Object, action: bpy.types.Action) -> Iterator[None]:
    """The armature plays this action alone, from rest. Afterwards its pose and animation are as they were."""
    scene, bones, had_data = bpy.context.scene, armature.pose.bones, armature.animation_data is not None
    data = armature.animation_data or armature.animation_data_create()
    before, slot, frame = action_of(armature), slot_name(armature), scene.frame_current
    saved = [(data, "use_tweak_mode", data.use_tweak_mode)]
    saved += [(armature, name, tuple(getattr(armature, name))) for name in REST]
    pose = pose_channels(armature)
    try:
        assign(armature, action)
        set_pose_channels(armature, {name: rest * len(bones) for name, rest in REST.items()})
        with changed(data, use_nla=False, action_influence=1.0, action_blend_type="REPLACE"):
            yield
    finally:
        assign(armature, before, slot)
        scene.frame_set(frame)
        for owner, name, value in saved:
            setattr(owner, name, value)
        set_pose_channels(armature, pose)
        if not had_data:
            armature.animation_data_clear()
        bpy.context.view_layer.update()


def sample_action(armature: bpy.types.Object, action: bpy.types.Action) -> Message:
    """The rig's evaluated bones on each of the action's frames."""
    with auditioning(armature, action):
        return sample_pose(armature, frames_of(action))
