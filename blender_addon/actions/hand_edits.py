"""Telling the keys that a user has changed or locked from those that Motionwright wrote.

An action remembers its keys as they were written, in a custom property, so edits are known after saving too.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import TypedDict

import bpy
import numpy as np

from .contents import bone_channel, is_muted, keyed_frames, points_of
from .keys import fcurve_in
from .retiming import NewFrames, copy_keys, moved_frames, retime_curve
from .slots import curves_in, fcurves_of

Edits = dict[str, set[int]]
"""The action's frames that are the user's work, by the data path of the property."""

_STORED = "motionwright_keys"
"""The action's custom property, which holds a `_Record`."""

_MOST_CHANGED_SHARE = 0.5
"""An action with more of its keys changed was scaled or thinned out as a whole. No key of it is a note to keep."""

_DECIMALS = 3
"""Keys that are moved together keep their distances in time to about this, in single precision."""


class _Record(TypedDict):
    """Saved in .blend files, so a field can be added only as an optional one."""

    curves: str
    """As JSON, each curve's data path, index and number of keys."""
    points: bytes
    """The frame and the value of all those keys, in single precision."""
    kept: str
    """As JSON, the `Edits` that were kept when these keys were written, or locked since."""


def record_keys(armature: bpy.types.Object, action: bpy.types.Action, kept: Edits | None = None) -> None:
    """From now on the action's keys count as written, but for those that are `kept` as the user's."""
    curves = fcurves_of(armature, action)
    points = [points_of(curve) for curve in curves]
    listed = [
        (curve.data_path, curve.array_index, len(own) // 2) for curve, own in zip(curves, points, strict=True)
    ]
    action[_STORED] = _Record(
        curves=json.dumps(listed),
        points=b"".join(own.tobytes() for own in points),
        kept=json.dumps({path: sorted(frames) for path, frames in (kept or {}).items() if frames}),
    )


def is_as_written(armature: bpy.types.Object, action: bpy.types.Action) -> bool:
    """Whether Motionwright wrote the action, and none of its keys has changed since."""
    keys = b"".join(points_of(curve).tobytes() for curve in fcurves_of(armature, action))
    return _STORED in action and keys == action[_STORED]["points"]


def changed_keys(armature: bpy.types.Object, action: bpy.types.Action) -> Edits:
    """The keys that were changed, added, deleted or locked one by one. An action made by hand has none."""
    if _STORED not in action:
        return {}
    kept = {path: set(frames) for path, frames in json.loads(action[_STORED]["kept"]).items()}
    if is_as_written(armature, action):
        return kept

    written = _written_points(action[_STORED])
    curves = [curve for curve in fcurves_of(armature, action) if not (curve.is_empty or is_muted(curve))]
    now = {(curve.data_path, curve.array_index): points_of(curve).reshape(-1, 2) for curve in curves}
    delay = _delay(written, now)
    renamed = {points.tobytes() for name, points in written.items() if name not in now}

    edits: Edits = defaultdict(set)
    changed_count = 0
    for (path, index), points in now.items():
        if (path, index) in written or points.tobytes() not in renamed:
            frames = _differing_frames(points, written.get((path, index), np.empty((0, 2))), delay)
            edits[path].update(frames)
            changed_count += len(frames)
    if changed_count > _MOST_CHANGED_SHARE * sum(map(len, written.values())):
        return {}
    for path, frames_kept in kept.items():
        edits[path].update(round(frame + delay) for frame in frames_kept)
    return {path: frames for path, frames in edits.items() if frames}


def edits_of(armature: bpy.types.Object, action: bpy.types.Action) -> Edits:
    """The changed keys, and all the frames of each channel that is locked in the Dope Sheet."""
    edits = changed_keys(armature, action)
    for curve in fcurves_of(armature, action):
        if _is_locked(curve) and not is_muted(curve):
            edits[curve.data_path] = set(keyed_frames(armature, action))
    return edits


def carry_edits(
    armature: bpy.types.Object,
    old: bpy.types.Action,
    new: bpy.types.Action,
    copied_paths: Collection[str],
    new_frames: NewFrames,
) -> None:
    """An action that was made in place of the old one gets its marks and locks, and its curves on these paths."""
    edits = {
        path: set(moved_frames(frames, new_frames)) for path, frames in changed_keys(armature, old).items()
    }
    holder = curves_in(new, armature, create=True)
    for curve in fcurves_of(armature, old):
        path = curve.data_path
        if path in copied_paths:
            copy = fcurve_in(holder, path, curve.array_index, bone_of(path))
            copy_keys(curve, copy)
            retime_curve(copy, new_frames)
        if _is_locked(curve) and (twin := holder.fcurves.find(path, index=curve.array_index)):
            twin.lock = True
    if edits or copied_paths:
        record_keys(armature, new, edits)


def _is_locked(curve: bpy.types.FCurve) -> bool:
    return curve.lock or bool(curve.group and curve.group.lock)


def bone_of(path: str) -> str:
    """The name of the bone whose transform the data path leads to. Empty for any other property."""
    bone, _ = bone_channel(path) or ("", "")
    return bone


def _written_points(record: _Record) -> dict[tuple[str, int], np.ndarray]:
    points = np.frombuffer(record["points"], np.float32).reshape(-1, 2)
    written = {}
    start = 0
    for path, index, count in json.loads(record["curves"]):
        written[path, index] = points[start : start + count]
        start += count
    return written


def _delay(written: dict[tuple[str, int], np.ndarray], now: dict[tuple[str, int], np.ndarray]) -> float:
    """By how many frames the action was moved as a whole."""
    in_both = [name for name in now if len(written.get(name, ()))]
    delays = Counter(round(float(now[name][0, 0] - written[name][0, 0]), _DECIMALS) for name in in_both)
    return delays.most_common(1)[0][0] if delays else 0.0


def _differing_frames(points: np.ndarray, written: np.ndarray, delay: float) -> set[int]:
    """The frames of the keys that are in only one of the two lists."""
    if not delay and np.array_equal(points, written):
        return set()

    def as_numbers(keys: np.ndarray, later: float) -> np.ndarray:
        return (keys[:, 0].astype(float) + later).round(_DECIMALS) + 1j * keys[:, 1]

    differing = np.setxor1d(as_numbers(points, 0), as_numbers(written, delay))
    return set(differing.real.round().astype(int).tolist())
