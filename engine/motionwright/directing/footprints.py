"""Counted steps as pins on the ankles. A foot can move only while it has no pin, so the count is exact."""

import numpy as np

from ..body import quaternions
from ..body.skeleton import ANKLES, FORWARD, HORIZONTAL, LINEAGE, OFFSETS, SIDES
from ..pins.pin import Pin

_STEP_METRES = {0: 0.6, 90: 0.4, 180: 0.45}
"""The length of an unhurried step, by the degrees between the way that the body faces and the way that it goes."""
_FOOTFALL_SECONDS = 0.6
"""Counted steps are a little slower than a walk's."""
_SWING_SHARE = 0.8
"""Of a step's time. For the rest both feet are down."""
_SIDEWAYS = 0.9
"""The sine of a bearing beyond which the feet would cross if they passed each other."""
_STANCE_WIDTH = 1.15
"""The feet stand a little wider apart at ease than in the T-pose."""


def _lengths_covered(count: int, bearing: float) -> list[int]:
    """How many step lengths from the start each footfall lands. The last brings the feet together."""
    if abs(np.sin(bearing)) > _SIDEWAYS:  # Each step opens the feet and closes them again.
        return [1 + footfall // 2 for footfall in range(2 * count)]
    if count == 1:
        return [1, 1]
    return [*range(1, count), count - 1]


def footstep_seconds(count: int, bearing: float) -> float:
    """The time for this many steps at this bearing in radians, with half a footfall's time at each end."""
    return (len(_lengths_covered(count, bearing)) + 1) * _FOOTFALL_SECONDS


def footprints(
    count: int, metres: float | None, bearing: float, frames: range, name: str
) -> tuple[list[Pin], float]:
    """The pins for a body that stands at the origin facing +Z, and how far they take it."""
    lengths = _lengths_covered(count, bearing)
    usual = np.interp(np.degrees(np.arccos(np.cos(bearing))), list(_STEP_METRES), list(_STEP_METRES.values()))
    step_metres = metres / lengths[-1] if metres else float(usual)
    step = step_metres * quaternions.rotate(quaternions.yaw(np.float64(bearing)), FORWARD)
    homes = (LINEAGE @ OFFSETS)[ANKLES] * HORIZONTAL * (_STANCE_WIDTH, 1, 1)

    # Half a step's time is left at each end, to shift the weight and to settle.
    frames_a_step = len(frames) / (len(lengths) + 1)
    leading = 0 if np.sin(bearing) > _SIDEWAYS / 2 else 1
    pins = []
    for foot, side in enumerate(SIDES):
        landed, place = frames[0], homes[foot]
        for footfall in range(foot != leading, len(lengths), len(SIDES)):
            lifts = frames[0] + round((footfall + 0.5) * frames_a_step)
            pins.append(Pin(f"{side}_ankle", landed, place, until=max(lifts, landed), axes="xz", name=name))
            landed = min(lifts + round(_SWING_SHARE * frames_a_step), frames[-1])
            place = homes[foot] + lengths[footfall] * step
        pins.append(Pin(f"{side}_ankle", landed, place, until=frames[-1], axes="xz", name=name))
    return pins, lengths[-1] * step_metres
