"""The user's own keys, for the engine to keep when it makes a motion again, and the buttons that lock them."""

from dataclasses import dataclass

import bpy
import numpy as np

from ..actions.contents import bone_channel, paths_of
from ..actions.hand_edits import Edits, bone_of, changed_keys, edits_of, record_keys
from ..actions.parent_motion import StillWorld
from ..actions.playing import PlayingAction, playing_action
from ..actions.retiming import NewFrames, moved_frames
from ..actions.selection import selected_bones
from ..actions.slots import fcurves_of
from ..buttons import Button, character_of
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from ..rigs.animation import read_frames
from .pin_frames import ClipFrames


@dataclass(frozen=True)
class KeptEdits:
    body: wire.hand_edits.HandEdits | None
    """The edits of the bones that pose the body, if there are any."""
    other_paths: set[str]
    """The edited properties that the engine knows nothing of, such as those of fingers and the face."""

    def sparing_others(self, curves: wire.rig.Curves) -> wire.rig.Curves:
        """The curves without those of the bones that are edited and are no part of the body."""
        spared_bones = set(map(bone_of, self.other_paths))
        spared = curves.copy()
        spared["channels"] = [
            channel for channel in curves["channels"] if channel["bone"] not in spared_bones
        ]
        return spared


def kept_edits(
    playing: PlayingAction,
    clip: ClipFrames,
    rig: wire.rig.RigDescription,
    still: StillWorld | None,
    new_frames: NewFrames = np.copy,
) -> Work[KeptEdits]:
    """The edits on the clip's frames, once they have moved to their `new_frames`. Having none costs only a look."""
    edits = {}
    old_frames: dict[int, int] = {}
    for path, frames in edits_of(playing.armature, playing.action).items():
        moved = moved_frames(frames, new_frames)
        old_frames |= moved
        if within := [frame for frame in moved if clip.within(range(frame, frame + 1))]:
            edits[path] = within
    if not edits:
        return KeptEdits(None, set())

    reply = yield from ask(wire.adjust.BODY_BONES, wire.adjust.BodyBonesRequest(rig=rig), (0, 0))
    body_bones = set(reply["bones"])
    body_edits = {path: frames for path, frames in edits.items() if bone_of(path) in body_bones}
    other_paths = edits.keys() - body_edits.keys()
    if not body_edits:
        return KeptEdits(None, other_paths)

    edited_frames = sorted(set().union(*body_edits.values()))
    pose = yield from read_frames(playing, [old_frames[frame] for frame in edited_frames], rig, still)
    bones = [
        wire.hand_edits.BoneEdit(
            bone=bone_of(path),
            is_location=path.endswith("location"),
            frames=[frame - clip.origin for frame in frames],
        )
        for path, frames in body_edits.items()
    ]
    counted = [frame - clip.origin for frame in edited_frames]
    return KeptEdits(wire.hand_edits.HandEdits(bones=bones, frames=counted, pose=pose), other_paths)


def describe_edits(edits: Edits) -> str:
    """Such as "2 bones on 5 frames"."""
    bones = len({bone_of(path) or path for path in edits})
    frames = len(set().union(*edits.values()))
    return f"{bones} bone{'s' * (bones != 1)} on {frames} frame{'s' * (frames != 1)}"


class _OnKeys(Button):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        playing = playing_action(character_of(context))
        if playing is None:
            return "The character has no action yet."
        return "The action is linked from another file." if playing.action.library else None


class LockKeys(_OnKeys):
    """Keep the pose of the selected bones, or of all, on the current frame whenever the motion is made again"""

    bl_idname = "motionwright.lock_keys"
    bl_label = "Lock Pose"
    frame: bpy.props.IntProperty(
        name="Frame", description="The current one if left out", options={"SKIP_SAVE"}
    )
    until: bpy.props.IntProperty(name="Until", description="The last frame to lock", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        first = self.frame if self.was_given("frame") else context.scene.frame_current
        last = self.until if self.was_given("until") else first
        playing = playing_action(armature, first)
        assert playing is not None
        asked = playing.frames_played(first, last)
        frames = range(max(asked.start, playing.frames.start), min(asked.stop, playing.frames.stop))
        if last < first or not frames:
            raise UserError(f'"{playing.action.name}" has no frames from {first} to {last}.')

        keyed = {path for path in paths_of(armature, playing.action) if bone_channel(path)}
        selected = selected_bones(armature) if armature.mode == "POSE" else []
        paths = {path for path in keyed if bone_of(path) in selected or not selected}
        if not paths:
            raise UserError("The selected bones have no keys in this action.")
        edits = changed_keys(armature, playing.action)
        for path in paths:
            edits.setdefault(path, set()).update(frames)
        record_keys(armature, playing.action, edits)


class ReleaseKeys(_OnKeys):
    """Let all the keys that you changed or locked be made again like any other. They stay as they are until then"""

    bl_idname = "motionwright.release_keys"
    bl_label = "Release Edits"

    def act(self, context: bpy.types.Context) -> None:
        armature = character_of(context)
        playing = playing_action(armature)
        assert playing is not None
        for curve in fcurves_of(armature, playing.action):
            curve.lock = False
            if curve.group:
                curve.group.lock = False
        record_keys(armature, playing.action)


CLASSES = (LockKeys, ReleaseKeys)
