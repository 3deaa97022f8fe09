"""Where pins are on their frames, whether they are animated, parented or hidden."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import bpy
import numpy as np

from ..actions.overrides import evaluated
from ..actions.parent_motion import StillWorld, may_move
from ..actions.scrubbing import scrub
from ..actions.stepwise import Stepwise

PinTimes = Mapping[bpy.types.Object, Sequence[float]]
"""For each pin, the times of the scene at which it is wanted."""

_STILL = 1e-5
"""Matrices that differ by less than this, and by less than this share, differ only by single precision."""


def pin_places(
    armature: bpy.types.Object, times: PinTimes, still: StillWorld | None
) -> Stepwise[dict[bpy.types.Object, np.ndarray]]:
    """Each pin's matrices: one if it keeps still, and otherwise one for each of its times.

    They are in the `still` world, if one is given.
    """
    is_carried = still is not None and still.may_move(armature)

    def place_now(pin_object: bpy.types.Object) -> np.ndarray:
        T_world_pin = np.array(pin_object.matrix_world)
        return still.from_world(armature) @ T_world_pin if still and is_carried else T_world_pin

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
