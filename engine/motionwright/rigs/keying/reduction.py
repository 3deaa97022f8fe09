"""Few keys for many: smooth Bézier curves that keep hands, feet and head within a tolerance.

Each channel gets a spline that stays within an allowance of its own. The body is then posed from the splines,
and the allowances are cut at the frames where one of its ends is still too far out.
"""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.skeleton import ANKLES
from ..channels import LOCATION, OBJECT, SCALE, Channel, turns_of
from ..engine_space import EngineSpace
from ..matrices import Matrix, compose, distance, origin_of, transform_point
from ..rig_state import ObjectState
from .controls import Controls
from .keyer import TIPS
from .posing import Poser
from .splines import Spline, fit_within

ChannelValues = dict[tuple[int, str], np.ndarray]
"""By bone and path."""

_WATCHED_PARTS = TIPS.union(ANKLES)
_FIRST_ALLOWANCE = 2.0
"""In tolerances. Errors in different channels seldom add up, so it starts loose."""
_TIGHTENING = 0.75
"""What is left of an allowance after a round in which it was too loose."""
_MOST_ROUNDS = 40
"""By then an allowance is a hundred-thousandth of what it was."""
_MARGIN = 0.95
"""Of the tolerance, leaving room for Blender's single precision."""
_SHORTEST_RADIUS_METRES = 0.2
"""Even a bone that moves no watched one turns something about the size of a hand."""
_OBJECT_RADIUS_METRES = 1.0
"""About as far as a hand or a foot gets from the object's upright axis."""
_RADIANS_PER_QUATERNION = 2
"""A quaternion moves by half of the angle that it turns."""
_GIANT = 2.0
"""The tolerance grows only with a character of at least this many times human size."""


@dataclass(frozen=True, eq=False)
class _Rig:
    controls: Controls
    space: EngineSpace
    own: ObjectState | None

    def watched_points(self, values: ChannelValues) -> dict[int, Float[np.ndarray, "frames 3"]]:
        """Where these values put the controls of the hands, feet and head, in Blender's world."""
        armature = self.controls.armature
        rotations = {bone: rows for (bone, path), rows in values.items() if path not in (LOCATION, SCALE)}

        def basis(bone: int) -> Matrix:
            if bone not in rotations:
                return self.controls.calibration.neutral_basis(bone)
            mode = self.own.rotation_mode if self.own and bone == OBJECT else armature.rotation_mode(bone)
            turns = quaternions.to_matrix(turns_of(rotations[bone], mode))
            scale = values.get((bone, SCALE), np.ones(3))
            return compose(turns * scale[..., None, :], values.get((bone, LOCATION), np.zeros(3)))

        T_world_armature = self.space.T_world_armature
        if self.own and OBJECT in rotations:
            T_world_armature = T_world_armature @ np.linalg.inv(self.own.basis) @ basis(OBJECT)
        poser = Poser(armature, {}, basis)
        return {
            bone: transform_point(T_world_armature, origin_of(poser.pose(bone)))
            for bone, binding in self.controls.bindings.items()
            if binding.part in _WATCHED_PARTS and bone in rotations
        }

    def sensitivity(self, channel: Channel, watched: list[int]) -> float:
        """How far, at human scale, an error of one in the channel can move any of the `watched` bones."""
        calibration = self.controls.calibration
        if channel.path == LOCATION:
            return 1 / (self.space.scale if channel.bone == OBJECT else calibration.size)
        if channel.bone == OBJECT:
            radius = _OBJECT_RADIUS_METRES
        else:
            heads = origin_of(calibration.neutral)
            radius = distance(heads[watched], heads[channel.bone]).max(initial=0) / calibration.size
        radians = _RADIANS_PER_QUATERNION if channel.path == "rotation_quaternion" else 1
        return max(radius, _SHORTEST_RADIUS_METRES) * radians


def with_fewer_keys(
    channels: list[Channel], tolerance: float, controls: Controls, space: EngineSpace, own: ObjectState | None
) -> list[Channel]:
    """The channels as splines. `tolerance` is in metres: it shrinks with a small character, and grows with a giant."""
    rig = _Rig(controls, space, own)
    if 1 < space.scale < _GIANT:
        tolerance /= space.scale
    furthest = _MARGIN * tolerance * space.scale

    values = {(channel.bone, channel.path): channel.values for channel in channels}
    exact = rig.watched_points(values)
    moved_by = {bone: controls.armature.upstream([bone]) | {OBJECT} for bone in exact}
    moving = [channel for channel in channels if len(channel.values) > 2]
    watched = {channel: [bone for bone in exact if channel.bone in moved_by[bone]] for channel in moving}
    allowed = {
        channel: np.full(
            len(channel.values), _FIRST_ALLOWANCE * tolerance / rig.sensitivity(channel, watched[channel])
        )
        for channel in moving
    }

    splines: dict[Channel, Spline] = {}
    unsettled = moving
    for _ in range(_MOST_ROUNDS):
        for channel in unsettled:
            times = splines[channel].times if channel in splines else np.array([0, len(channel.values) - 1])
            splines[channel] = fit_within(channel.values, times, allowed[channel])
            values[channel.bone, channel.path] = splines[channel].curve
        is_out = {
            bone: distance(point, exact[bone]) > furthest
            for bone, point in rig.watched_points(values).items()
        }
        unsettled = [channel for channel in moving if any(is_out[bone].any() for bone in watched[channel])]
        if not unsettled:
            break
        for channel in unsettled:
            allowed[channel][np.any([is_out[bone] for bone in watched[channel]], axis=0)] *= _TIGHTENING

    # A channel that never settled keeps a key on every frame.
    reduced = {
        channel: replace(channel, times=spline.times, values=spline.values, slopes=spline.slopes)
        for channel, spline in splines.items()
        if channel not in unsettled
    }
    return [reduced.get(channel, channel) for channel in channels]
