"""A copy of an action with new keys for the body. Its other curves and its markers follow the new timing."""

import bpy
import numpy as np

from ..actions.contents import bone_channel
from ..actions.cycles import stop_cycling
from ..actions.hand_edits import Edits, changed_keys, record_keys
from ..actions.keys import channel_path
from ..actions.retiming import NewFrames, mirror_curve, mirrored_path, moved_frames, retime_curve, through
from ..actions.slots import curves_in, fcurves_of
from ..actions.stepwise import at_once
from ..actions.write import unfinished, write_curves
from ..directing.remaking import BLOCK_EDGES
from ..engine.bundle import wire
from ..props.holds import move_holds


def adjusted_copy(
    armature: bpy.types.Object,
    original: bpy.types.Action,
    reply: wire.adjust.AdjustReply,
    first_frame: int,
    mirrors_all: bool,
) -> bpy.types.Action:
    """The copy, which is not played yet. It starts on the original's `first_frame`."""
    curves = reply["take"]["curves"]
    old_frames = first_frame + reply["source_frames"]
    new_frames = through(old_frames, first_frame + np.arange(len(old_frames)))
    with unfinished(original.copy()) as copy:
        _follow_the_body(armature, copy, reply, new_frames, mirrors_all)
        _move_markers(copy, old_frames, new_frames, mirrors_all)
        move_holds(copy, lambda frame: float(new_frames(np.array(frame))))
        if BLOCK_EDGES in copy:
            copy[BLOCK_EDGES] = new_frames(np.array(copy[BLOCK_EDGES])).tolist()
        if not curves["cyclic"]:
            stop_cycling(armature, copy)
        at_once(write_curves(armature, copy, curves, first_frame))

        frames = (first_frame, first_frame + curves["frames"] - 1)
        if copy.use_frame_range or tuple(copy.curve_frame_range) != frames:
            copy.use_frame_range = True  # Keys of other curves may lie beyond a trim.
            copy.frame_range = frames
        record_keys(armature, copy, _moved_edits(armature, original, new_frames, mirrors_all))
    return copy


def _follow_the_body(
    armature: bpy.types.Object,
    copy: bpy.types.Action,
    reply: wire.adjust.AdjustReply,
    new_frames: NewFrames,
    mirrors: bool,
) -> None:
    """Removes the curves that the reply replaces, and moves the keys of all others."""
    replaced_paths = set(map(channel_path, reply["take"]["curves"]["channels"]))
    body_channels = set(map(tuple, reply["body_channels"]))
    holder = curves_in(copy, armature, create=True)
    for curve in fcurves_of(armature, copy):
        path = mirrored_path(armature, curve.data_path) if mirrors else curve.data_path
        if path in replaced_paths or bone_channel(path) in body_channels:
            holder.fcurves.remove(curve)
            continue
        retime_curve(curve, new_frames)
        if mirrors:
            mirror_curve(armature, curve)


def _move_markers(
    copy: bpy.types.Action, old_frames: np.ndarray, new_frames: NewFrames, mirrors: bool
) -> None:
    """Those on frames that were trimmed away go."""
    markers = copy.pose_markers
    for index in reversed(range(len(markers))):
        marker = markers[index]
        if not old_frames[0] <= marker.frame <= old_frames[-1]:
            markers.remove(marker)
            continue
        marker.frame = round(float(new_frames(np.array(marker.frame))))
        if mirrors:
            marker.name = bpy.utils.flip_name(marker.name)


def _moved_edits(
    armature: bpy.types.Object, original: bpy.types.Action, new_frames: NewFrames, mirrors: bool
) -> Edits:
    """The user's keys in the original, which are still theirs in the copy."""
    return {
        mirrored_path(armature, path) if mirrors else path: set(moved_frames(frames, new_frames))
        for path, frames in changed_keys(armature, original).items()
    }
