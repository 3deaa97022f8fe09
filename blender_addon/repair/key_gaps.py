"""Gaps in an action. It cannot hold NaN, so an importer leaves out the keys where the tracker lost a bone."""

from collections import defaultdict

import bpy
import numpy as np

from ..actions.audition import bones_moved
from ..actions.slots import fcurves_of
from ..engine.bundle import Message

_DENSE, _FEWEST_KEYS, _SHORTEST, _SAME_VALUE = 0.9, 20, 3, 0.01


def _times(curve: bpy.types.FCurve) -> np.ndarray:
    curve.keyframe_points.foreach_get("co", points := np.empty(2 * len(curve.keyframe_points), np.float32))
    return points[::2]


def key_gaps(armature: bpy.types.Object, first_frame: int) -> list[Message]:
    """Where a bone that is otherwise keyed on every frame has no keys, and has moved by the time they resume."""
    curves = defaultdict(list)
    for curve in fcurves_of(armature):
        if ".rotation_" in curve.data_path:
            curves[curve.data_path].append(curve)
    gaps = []
    for path, group in curves.items():
        times = np.unique(np.concatenate([_times(curve) for curve in group]))
        steps = np.diff(times)
        if len(times) < _FEWEST_KEYS or (steps < 1.5).mean() < _DENSE:
            continue
        for before, after in zip(times[:-1][steps > _SHORTEST], times[1:][steps > _SHORTEST], strict=True):
            if any(abs(curve.evaluate(after) - curve.evaluate(before)) > _SAME_VALUE for curve in group):
                start, end = max(round(before) + 1 - first_frame, 0), max(round(after) - 1 - first_frame, -1)
                gaps.append(
                    {
                        "start": start,
                        "end": end,
                        "bones": [*bones_moved({path}) & {*armature.pose.bones.keys()}],
                    }
                )
    return gaps
