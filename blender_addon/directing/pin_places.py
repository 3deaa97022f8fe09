"""Where pins are on their frames, whether they are animated, parented or hidden."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import bpy
import numpy as np

from ..actions.overrides import evaluated
from ..actions.parent_motion import held_still, is_moved_from_outside, may_move, parent_matrix
from ..actions.scrubbing import scrub
from ..actions.stepwise import Stepwise

PinTimes = Mapping[bpy.types.Object, Sequence[float]]
"""For each pin, the times of the scene at which it is wanted."""

_STILL = 1e-5
"""Matrices that differ by less than this, and by less than this share, differ only by single precision."""


def pin_places(
    armature: bpy.types.Object, times: PinTimes, T_still_parent: np.ndarray | None
) -> Stepwise[dict[bpy.types.Object, np.ndarray]]:
    """Each pin's matrices: one if it keeps still, and otherwise one for each of its times.

    With `T_still_parent` they are in the world in which the armature's parent stays there.
    """
    is_carried = T_still_parent is not None and is_moved_from_outside(armature)

    def place_now(pin_object: bpy.types.Object) -> np.ndarray:
        if T_still_parent is None or not is_carried:
            return np.array(pin_object.matrix_world)
        return held_still(parent_matrix(armature), T_still_parent) @ np.array(pin_object.matrix_world)

    now = [bpy.context.scene.frame_current]
    moving = {pin: at for pin, at in times.items() if (is_carried or may_move(pin)) and list(at) != now}
    with evaluated([armature, *times]):
        bpy.context.view_layer.update()
        places = {pin: place_now(pin)[None] for pin in times if pin not in moving}

    wanted_at = defaultdict(list)
    for pin, at in moving.items():
        places[pin] = np.empty((len(at), 4, 4))
        for row, time in enumerate(at):
            wanted_at[time].append((pin, row))
    scene_times = sorted(wanted_at)

    def record(index: int) -> None:
        for pin, row in wanted_at[scene_times[index]]:
            places[pin][row] = place_now(pin)

    yield from scrub(armature, scene_times, record, partial(evaluated, [armature, *moving]))
    return {pin: _without_repeats(matrices) for pin, matrices in places.items()}


def _without_repeats(matrices: np.ndarray) -> np.ndarray:
    keeps_still = len(matrices) == 1 or np.allclose(matrices, matrices[0], rtol=_STILL, atol=_STILL)
    return matrices[:1] if keeps_still else matrices
