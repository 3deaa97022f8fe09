"""Gaps in an action. It cannot hold NaN, so an importer leaves out the keys where the tracker lost a bone."""

from collections import defaultdict

import bpy
import numpy as np

from ..actions.contents import bones_moved, points_of
from ..actions.slots import fcurves_of
from ..messages import Message

_DENSE, _FEWEST_KEYS, _SHORTEST, _SAME_VALUE = 0.9, 20, 3, 0.01


def key_gaps(armature: bpy.types.Object, first_frame: int) -> list[Message]:
    """Where a bone that is otherwise keyed on every frame has no keys, and has moved by the time they resume."""
    curves = defaultdict(list)
    for curve in fcurves_of(armature):
        if ".rotation_" in curve.data_path:
            curves[curve.data_path].append(curve)
    gaps = []
    for path, group in curves.items():
        times = np.unique(np.concatenate([points_of(curve)[::2] for curve in group]))
        steps = np.diff(times)
        if len(times) < _FEWEST_KEYS or (steps < 1.5).mean() < _DENSE:
            continue
        for before, after in zip(times[:-1][steps > _SHORTEST], times[1:][steps > _SHORTEST], strict=True):
            if any(abs(curve.evaluate(after) - curve.evaluate(before)) > _SAME_VALUE for curve in group):
                start, end = max(round(before) + 1 - first_frame, 0), max(round(after) - 1 - first_frame, -1)
                bones = [bone for bone in bones_moved({path}) if bone in armature.pose.bones]
                gaps.append({"start": start, "end": end, "bones": bones})
    return gaps
