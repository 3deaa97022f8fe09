"""Rewriting some channels over some frames, in a copy of an action. Everywhere else it plays as before."""

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ..engine.bundle import wire
from .contents import is_muted, key_span, keyed_frames
from .cycles import Cycle, cycles_modifier, make_cycle, stop_cycling
from .hand_edits import changed_keys, record_keys
from .keys import bake, channel_fcurves, hold_at, is_modified, replace_keys, values_played
from .markers import write_markers
from .playing import PlayingAction
from .slots import curves_in, fcurves_of
from .stepwise import Stepwise
from .travel import splice_travel
from .write import check_animatable, unfinished

_SAME_VALUE = 1e-5
"""A curve whose values would change by less than this is only being rounded, and keeps its keys."""


@dataclass(frozen=True)
class Splice:
    first_frame: int
    """One of the action's own frames."""
    curves: wire.rig.Curves

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + self.curves["frames"])


def edited_copy(
    playing: PlayingAction, name: str, splices: Sequence[Splice], frames_read: range
) -> Stepwise[bpy.types.Action]:
    """A copy of the action, not played yet, with the splices in it.

    If the frames that were read for the edit are several cycles of a loop, they become the copy's one cycle.
    """
    check_animatable(playing.armature)
    playing.check_still_plays()
    with unfinished(playing.action.copy()) as copy:
        copy.name = name
        cycle = None
        if playing.cycle and playing.is_loop_over(frames_read):
            cycle = Cycle(frames_read, playing.cycle.repeats)
            _write_out_cycles(playing.armature, copy, playing.cycle, frames_read)
        elif playing.cycle:
            _write_out_cycles(playing.armature, copy, playing.cycle, playing.frames)
            stop_cycling(playing.armature, copy)

        for done, splice in enumerate(splices):
            for share in _write_splice(playing, copy, splice, cycle):
                yield (done + share) / len(splices)
            _include_in_range(copy, splice.frames)
            write_markers(copy, splice.curves, splice.first_frame)
            splice_travel(copy, splice.curves, splice.first_frame)
        record_keys(playing.armature, copy, changed_keys(playing.armature, playing.action))
    return copy


def _write_out_cycles(
    armature: bpy.types.Object, action: bpy.types.Action, cycle: Cycle, frames: range
) -> None:
    """Keys what the cycle plays on these frames, so that each repetition can be changed apart from the others."""
    if frames == cycle.frames:
        return
    for curve in fcurves_of(armature, action):
        first, last = curve.range()
        if cycles_modifier(curve) and last - first == cycle.period and not is_muted(curve):
            bake(curve, frames, unkeyed=0.0)
    _include_in_range(action, frames)


def _include_in_range(action: bpy.types.Action, frames: range) -> None:
    if action.use_frame_range:
        action.frame_range = (min(action.frame_start, frames[0]), max(action.frame_end, frames[-1]))


def _write_splice(
    playing: PlayingAction, copy: bpy.types.Action, splice: Splice, cycle: Cycle | None
) -> Stepwise[None]:
    armature = playing.armature
    holder = curves_in(copy, armature, create=True)
    times = np.array(splice.frames)
    first_key, last_key = key_span(armature, copy)
    in_use = keyed_frames(armature, copy)
    keyed = range(min(round(first_key), in_use[0]), max(round(last_key), in_use[-1]) + 1)
    lengthens = times[-1] > last_key

    channels = splice.curves["channels"]
    for done, channel in enumerate(channels, 1):
        bone_index = armature.pose.bones.find(channel["bone"])
        unkeyed = playing.unkeyed_pose[channel["path"]][bone_index].tolist()
        curves = list(channel_fcurves(holder, channel))
        old = np.column_stack(
            [values_played(curve, times, value) for curve, value in zip(curves, unkeyed, strict=True)]
        )
        new = np.broadcast_to(channel["values"], old.shape)
        new = _nearest_form(new, old, channel["path"], armature.pose.bones[bone_index].rotation_mode)
        differs = abs(new - old).max(axis=0) > _SAME_VALUE

        for column, curve in enumerate(curves):
            if differs[column] or (lengthens and len(curve.keyframe_points) > 1 and not is_muted(curve)):
                _prepare(curve, splice.frames, keyed, cycle, unkeyed[column])
                replace_keys(curve, times, new[:, column])
            elif curve.is_empty:
                holder.fcurves.remove(curve)
        yield done / len(channels)


def _prepare(
    curve: bpy.types.FCurve, spliced: range, keyed: range, cycle: Cycle | None, unkeyed: float
) -> None:
    """Makes sure that new keys on the `spliced` frames will play as they are, and change no other frame."""
    plays_its_keys = not (is_muted(curve) or is_modified(curve) or curve.sampled_points)
    repeats = cycles_modifier(curve)
    if cycle and cycle.repeats:
        spans_the_cycle = tuple(curve.range()) == (cycle.frames[0], cycle.frames[-1])
        if not (plays_its_keys and repeats and spans_the_cycle):
            bake(curve, cycle.frames, unkeyed)
        if not repeats:
            make_cycle(curve)
    elif repeats or not plays_its_keys:
        bake(curve, range(min(keyed.start, spliced.start), max(keyed.stop, spliced.stop)), unkeyed)
        if repeats:
            curve.modifiers.remove(repeats)

    edges = []
    if spliced[0] > keyed[0]:
        edges.append(spliced[0] - 1)
    if spliced[-1] < keyed[-1]:
        edges.append(spliced[-1] + 1)
    hold_at(curve, edges, unkeyed)


def _nearest_form(new: np.ndarray, old: np.ndarray, path: str, rotation_mode: str) -> np.ndarray:
    """The same rotations in the numbers nearest the old keys, so that nothing spins where the two meet."""
    if path == "rotation_quaternion":
        agreement_at_ends = new[0] @ old[0] + new[-1] @ old[-1]
        return -new if agreement_at_ends < 0 else new
    if path != "rotation_euler":
        return new

    # Every rotation has a second set of Euler angles, and either set may be whole turns out.
    signs = np.ones(3)
    signs["XYZ".index(rotation_mode[1])] = -1
    forms = []
    for angles in (new, new * signs + np.pi):
        whole_turns = np.round((old[0] - angles[0]) / (2 * np.pi))
        forms.append(angles + 2 * np.pi * whole_turns)
    return min(forms, key=lambda angles: abs(angles[0] - old[0]).sum())
