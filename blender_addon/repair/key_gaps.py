"""Gaps in an action. It cannot hold NaN, so an importer leaves out the keys where the tracker lost a bone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import bpy
import numpy as np

from ..actions.contents import bone_channel, is_muted, key_times
from ..actions.playing import PlayingAction
from ..actions.slots import fcurves_of
from ..engine.bundle import wire

_FEWEST_KEYS = 20
"""Fewer do not show that a bone was keyed on every frame."""
_NEXT_FRAME = 1.5
"""Keys that are nearer than this are on neighbouring frames, whatever rate they were imported from."""
_DENSE_SHARE = 0.9
"""Of a captured bone's keys, at least this many are followed by one on the next frame."""
_FEWEST_MISSING = 3
"""Blender's own curve bridges fewer well."""
_SAME_VALUE = 0.01
"""Keys that differ by less are the ends of a hold, whose inner keys were cleaned away."""


def _missing_frames(curves: list[bpy.types.FCurve]) -> Iterator[range]:
    """Where one rotation's curves have no keys, though they have them on every other frame."""
    times = np.unique(np.concatenate([key_times(curve) for curve in curves]))
    steps = np.diff(times)
    if len(times) < _FEWEST_KEYS or (steps < _NEXT_FRAME).mean() < _DENSE_SHARE:
        return
    for index in np.flatnonzero(steps > _FEWEST_MISSING):
        before, after = times[index : index + 2].tolist()
        if any(abs(curve.evaluate(after) - curve.evaluate(before)) > _SAME_VALUE for curve in curves):
            yield range(round(before) + 1, round(after))


def key_gaps(playing: PlayingAction, origin: int) -> list[wire.repair.Selection]:
    """The bones' gaps, with frames that count from the action's frame `origin`."""
    curves_of_bone = defaultdict(list)
    for curve in fcurves_of(playing.armature, playing.action):
        bone, channel = bone_channel(curve.data_path) or ("", "")
        if channel.startswith("rotation") and bone in playing.armature.pose.bones and not is_muted(curve):
            curves_of_bone[bone].append(curve)
    return [
        wire.repair.Selection(start=frames[0] - origin, end=frames[-1] - origin, bones=[bone])
        for bone, curves in curves_of_bone.items()
        for frames in _missing_frames(curves)
    ]
