"""Reading an action: playing it alone for a moment, on its own frames, and leaving no trace of that."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import bpy

from ..engine.bundle import wire
from .contents import keyed_frames
from .nla import out_of_tweak_mode, playing_tracks
from .overrides import changed, posable, unstretched
from .playing import PlayingAction
from .posing import (
    kept_on_screen,
    object_channels,
    pose_channels,
    set_object_channels,
    set_pose_channels,
    with_bones_at_rest,
)
from .sample import PoseRecorder
from .scrubbing import scrub
from .slots import action_of, assign, is_active, slot_of
from .stepwise import Stepwise, at_once


@contextmanager
def auditioning(
    armature: bpy.types.Object, action: bpy.types.Action, hand_posed: Collection[str] = ()
) -> Iterator[None]:
    """The armature plays this action alone. Afterwards its pose and animation are as they were.

    Its `hand_posed` bones stay as they are on screen, and the others start from rest.
    """
    other_bones = set(armature.pose.bones.keys()).difference(hand_posed)
    rest = with_bones_at_rest(armature, pose_channels(armature), other_bones)
    try:
        with kept_on_screen(armature), _alone(armature, action):
            set_pose_channels(armature, rest)
            yield
    finally:
        bpy.context.view_layer.update()


def sample_action(
    armature: bpy.types.Object, action: bpy.types.Action, hand_posed: Collection[str] = ()
) -> wire.rig.SampledPose:
    """The rig's evaluated bones on each of the action's frames."""
    frames = keyed_frames(armature, action)
    recorder = PoseRecorder(armature, len(frames))
    with auditioning(armature, action, hand_posed):
        for row, frame in enumerate(frames):
            bpy.context.scene.frame_set(frame)
            recorder.record(row)
    return recorder.pose


def scrub_action(
    playing: PlayingAction, frames: Sequence[float], read: Callable[[int], None]
) -> Stepwise[None]:
    """Calls `read` with the index of each of these frames of the action, while the armature shows it alone."""
    armature = playing.armature
    unkeyed_pose = playing.unkeyed_pose  # Taken now, before another frame is shown.
    placement = object_channels(armature)

    @contextmanager
    def state() -> Iterator[None]:
        # Between two spells the other actions play again, and leave their values behind.
        has_other_actions = bool(playing_tracks(armature))
        with _alone(armature, playing.action):
            if has_other_actions:
                set_pose_channels(armature, unkeyed_pose)
                set_object_channels(armature, placement)
            yield

    return scrub(armature, frames, read, state)


def sample_frames(playing: PlayingAction, frames: Sequence[float]) -> wire.rig.SampledPose:
    """The rig's evaluated bones on these frames of its motion, without its layers."""
    recorder = PoseRecorder(playing.armature, len(frames))
    at_once(scrub_action(playing, frames, recorder.record))
    return recorder.pose


@contextmanager
def _alone(armature: bpy.types.Object, action: bpy.types.Action) -> Iterator[None]:
    """Nothing but the action poses the armature. The channels that it does not key stay as they are."""
    with ExitStack() as restore:
        if armature.animation_data is None:
            armature.animation_data_create()
            restore.callback(armature.animation_data_clear)
        data = armature.animation_data
        if not is_active(armature, action):
            restore.enter_context(_active(armature, action))
        if data.nla_tracks:
            restore.enter_context(
                changed(data, use_nla=False, action_influence=1.0, action_blend_type="REPLACE")
            )
        restore.enter_context(unstretched(bpy.context.scene))
        restore.enter_context(posable(armature))
        yield


@contextmanager
def _active(armature: bpy.types.Object, action: bpy.types.Action) -> Iterator[None]:
    with out_of_tweak_mode(armature):
        earlier_action = action_of(armature)
        earlier_slot = slot_of(armature.animation_data)
        assign(armature, action)
        try:
            yield
        finally:
            assign(armature, earlier_action, earlier_slot)
