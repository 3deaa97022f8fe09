"""A motion and the layers over it, baked into one action."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import bpy
import numpy as np

from .keys import replace_keys
from .layers import shows_more_than, stack_curves
from .overrides import posable
from .playing import PlayingAction, playing_action
from .scrubbing import scrub
from .slots import curves_in
from .stepwise import at_once


@contextmanager
def as_seen(armature: bpy.types.Object, action: bpy.types.Action) -> Iterator[bpy.types.Action]:
    """The action itself or, if it is the motion on screen and has layers, one that holds them too until the end."""
    playing = playing_action(armature)
    if playing is None or not shows_more_than(armature, action, playing.scene_frame):
        yield action
        return
    flattened = bpy.data.actions.new(f"{action.name} with its layers")
    try:
        _bake_stack(playing, flattened)
        yield flattened
    finally:
        bpy.data.actions.remove(flattened)


def _bake_stack(playing: PlayingAction, flattened: bpy.types.Action) -> None:
    armature = playing.armature
    timing = playing.timing
    ends = sorted(timing.scene_frame(frame) for frame in (playing.frames[0], playing.frames[-1]))
    frames = playing.frames_played(*ends)
    paths = {curve.data_path for curve in stack_curves(armature)}
    rows: dict[str, list[np.ndarray]] = {path: [] for path in paths if _exists(armature, path)}

    def record(row: int) -> None:
        for path, values in rows.items():
            values.append(np.array(armature.path_resolve(path), float, ndmin=1))

    scene_times = [timing.scene_time(frame) for frame in frames]
    at_once(scrub(armature, scene_times, record, partial(posable, armature)))

    holder = curves_in(flattened, armature, create=True)
    for path, values in sorted(rows.items()):
        for index, column in enumerate(np.transpose(values)):
            replace_keys(holder.fcurves.new(path, index=index), np.array(frames), column)


def _exists(armature: bpy.types.Object, path: str) -> bool:
    """Whether the path leads to numbers. An action keeps the curves of a bone that has been deleted."""
    try:
        np.array(armature.path_resolve(path), float)
    except (ValueError, TypeError):
        return False
    return True
