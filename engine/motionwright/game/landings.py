"""Knees that give when a body lands. A model's jumps often stop dead on straight legs."""

import numpy as np

from ..body import quaternions
from ..body.easing import runs, smoothstep
from ..body.events import feet_down
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HORIZONTAL, LEFT, PELVIS, UP
from ..body.twisting import bent
from ..finishing.fitting import Body
from .legs import on_the_feet_of

_SHORTEST_FLIGHT_SECONDS = 0.25
"""A runner is in the air for less."""
_LOWEST_LANDING_METRES = 0.7
"""Of the pelvis. A lower body is diving or falling."""
_DIP_SECONDS = 0.085
"""The hips go down as far as they would fall on in this time."""
_DEEPEST_DIP_METRES = 0.28
"""A half squat."""
_SINKING_SECONDS = 0.17
"""Knees take a landing quickly, and straighten at leisure."""
_RISING_SECONDS = 0.45
_RUNNING_ON_METRES = 0.8
"""A body that travels further while it would sink and rise has not stopped to take the landing."""
_HIPS_BACK_SHARE = 0.3
"""Of the dip, which keeps the weight over the feet as the chest comes forward."""
_BENDS = (("pelvis", 90), ("spine1", 45), ("spine2", 30), ("neck", -60), ("head", -40))
"""Degrees forward for each metre of the dip. The head stays nearly level."""
_ARM_BENDS = (("shoulder", -230), ("elbow", -160))
"""The arms come forward for balance."""


def with_landings(take: Motion, body: Body) -> Motion:
    """The take, sinking after each flight by as much as its fall calls for, where it does not already."""
    dips = np.zeros(len(take))
    for flight in runs(~feet_down(take).any(1)):
        if flight.stop < len(take) and flight.stop - flight.start >= _SHORTEST_FLIGHT_SECONDS * take.fps:
            since = (np.arange(len(take)) - flight.stop + 1) / take.fps
            shape = smoothstep(since / _SINKING_SECONDS) * smoothstep(
                1 - (since - _SINKING_SECONDS) / _RISING_SECONDS
            )
            dips += _missing_dip(take, flight, shape > 0) * shape
    if not dips.any():
        return take

    facing = quaternions.yaw(take.headings)
    about_left = dips[:, None] * quaternions.rotate(facing, LEFT)
    turns = np.zeros((*take.rotations.shape[:2], 3))
    for name, degrees in _BENDS:
        turns[:, take.skeleton.index(name)] = np.radians(degrees) * about_left
    for name, degrees in _ARM_BENDS:
        turns[:, take.skeleton.pair(name)] = np.radians(degrees) * about_left[:, None]
    shift = -dips[:, None] * (UP + _HIPS_BACK_SHARE * quaternions.rotate(facing, FORWARD))
    return on_the_feet_of(take, bent(take, turns).moved(shift=shift), body.toe_length)


def _missing_dip(take: Motion, flight: slice, after: np.ndarray) -> float:
    """Metres, over the frames marked `after` the flight."""
    path = take.root[after]
    is_stopping = np.linalg.norm((path[-1] - path[0]) * HORIZONTAL) < _RUNNING_ON_METRES
    if not is_stopping or path[:, 1].min() < _LOWEST_LANDING_METRES:
        return 0.0
    falling_speed = -np.diff(take.root[flight, 1]).min() * take.fps
    own_dip = take.rest_positions[PELVIS, 1] - path[:, 1].min()
    return max(min(_DIP_SECONDS * falling_speed, _DEEPEST_DIP_METRES) - own_dip, 0.0)
