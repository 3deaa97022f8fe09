"""Few keys for many: key poses on as few controls as keep every joint within a tolerance of where it was.

watching      the points that are judged, and how each channel moves them
key_fitting   which channels get keys, and how many
key_frames    on which frames
splines       with which values and slopes
"""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ...body.contacts import contacts_of
from ...body.motion import Motion
from ...body.skeleton import CONTACT_JOINTS, ELBOWS, JOINT_COUNT, KNEES
from ...pins.goals import Goals
from ..channels import LOCATION, OBJECT, SCALE, Channel
from ..engine_space import EngineSpace
from ..matrices import Pose, linear_of, origin_of, scale_of
from ..rig_state import RigState
from .controls import ROOT, Controls
from .key_fitting import ByPoint, Curve, KeyFitter
from .key_frames import LEGS, KeyFrames, limb_of
from .posing import Poser
from .splines import Spline
from .watching import Effect, Points, WatchedRig

_MARGIN = 0.985
"""Of the tolerance, leaving room for Blender's single precision."""
_IK_MARGIN = 0.81
"""The same for an elbow or a knee that IK places, which Blender's solver leaves a little off where it is expected."""
_PLANTED_METRES = 0.0015
"""How far a planted heel or toe may stray. It is too little to see as sliding."""
_PINNED_METRES = 0.0007
"""How far a pinned joint may stray, so that it is still met within a millimetre."""
_GIANT = 2.0
"""The tolerance grows only with a character of at least this many times human size."""
_FEWER_AXES = (np.eye(3)[[1]], np.eye(3)[[1, 2]], np.eye(3)[[0, 1]])
"""The Euler angles that may do for a control which the rig aims by itself: its twist about Y, or one more."""
_SWING_SHARE = 0.4
"""Of the allowance, what leaving out such a control's other angles may use."""
_IK_DRIFT_METRES = 0.2
"""How far Blender's IK takes a knee aside, for each radian by which its limb starts off its aim."""
_AT_REST = 1e-4
"""A channel that differs from its rest value by less is at rest."""

_REST_VALUES = {
    LOCATION: (0.0, 0.0, 0.0),
    SCALE: (1.0, 1.0, 1.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
}


class PosedRig(Protocol):
    """What is needed of a `Character`."""

    space: EngineSpace
    state: RigState
    pose: Pose


@dataclass(frozen=True, eq=False)
class Clip:
    """What the channels play."""

    motion: Motion
    """Frame for frame, with a loop's closing frame."""
    is_cyclic: bool
    pins: Goals | None


def _allowances(rig: WatchedRig, controls: Controls, clip: Clip, tolerance: float) -> ByPoint:
    """How far each of the rig's points may stray on each frame, in metres at human scale."""
    of_heads = np.full((len(clip.motion), JOINT_COUNT + 1), _MARGIN * tolerance)
    of_others = of_heads.copy()
    of_heads[:, CONTACT_JOINTS] = np.where(contacts_of(clip.motion), _PLANTED_METRES, _MARGIN * tolerance)
    bent_by_ik = {controls.bound_part(bone) for bone in controls.ik_solved if controls.is_moved_by_ik(bone)}
    of_heads[:, list(bent_by_ik.intersection(ELBOWS + KNEES))] = _IK_MARGIN * tolerance
    if clip.pins is not None:
        turning = clip.pins[clip.pins.rotation_axes.any(1) | clip.pins.offset.any(1)]
        of_heads[clip.pins.frame, clip.pins.joint] = _PINNED_METRES
        of_others[turning.frame, turning.joint] = _PINNED_METRES
    allowed = np.where(rig.is_head, of_heads[:, rig.joints], of_others[:, rig.joints])
    return np.minimum(allowed, _MARGIN * tolerance)


def _directions(channel: Channel) -> np.ndarray:
    """The ways in which the channel's values may change, one to a row. An even scale stays even."""
    is_even_scale = channel.path == SCALE and np.ptp(channel.values, axis=1).max() < _AT_REST
    return np.ones((1, 3)) if is_even_scale else np.eye(channel.values.shape[1])


def _needed_axes(channel: Channel, effect: Effect, controls: Controls, allowed: ByPoint) -> np.ndarray | None:
    """The fewest Euler angles that will do for a control which the rig aims by itself. None for any other channel.

    What leaving out the others costs in Blender's IK alone is taken off the `allowed` distances.
    """
    starts_ik = controls.is_moved_by_ik(channel.bone)
    if channel.path != "rotation_euler" or not (starts_ik or channel.bone in controls.tweaks):
        return None
    for axes in _FEWER_AXES:
        left_out = channel.values * (1 - axes.sum(0))
        shifts = np.linalg.norm(np.einsum("fpxw,fw->fpx", effect.jacobian, left_out), axis=-1)
        drift = starts_ik * _IK_DRIFT_METRES * np.linalg.norm(left_out, axis=1, keepdims=True)
        if (np.maximum(shifts, drift) < _SWING_SHARE * allowed[:, effect.points]).all():
            allowed[:, effect.points] -= drift
            return axes
    return None


def _rest_value(channel: Channel) -> np.ndarray:
    rest = np.array(_REST_VALUES[channel.path])
    is_negated = channel.path == "rotation_quaternion" and channel.values[:, 0].mean() < 0
    return -rest if is_negated else rest


def _may_move(channel: Channel, controls: Controls) -> bool:
    """Whether other takes move a channel that keeps still in this one: the object's, or the tweak of a hinge."""
    is_hinge_tweak = channel.bone in controls.tweaks and controls.bound_part(channel.bone) in controls.hinges
    return channel.bone == OBJECT or (is_hinge_tweak and channel.path == LOCATION)


def _is_posed(channel: Channel, poser: Poser) -> bool:
    """Whether the channel is off its rest value in the pose that the `poser` knows."""
    basis = poser.basis_for(channel.bone, poser.pose(channel.bone))
    if channel.path == LOCATION:
        return bool(abs(origin_of(basis)).max() > _AT_REST)
    sizes = scale_of(basis)
    change = sizes - 1 if channel.path == SCALE else linear_of(basis) / sizes - np.eye(3)
    return bool(abs(change).max() > _AT_REST)


def _curve_of(channel: Channel, directions: np.ndarray, effect: Effect, controls: Controls) -> Curve:
    """The channel as the fit takes it: a number for each of the directions in which it may change."""
    onto_directions = directions.T / directions.sum(1)
    limb = limb_of(controls.keyed_parts.get(channel.bone, ROOT))
    return Curve(
        data=channel.values @ onto_directions,
        effect=effect,
        limb=limb,
        has_corners=limb in LEGS,
        cost=np.count_nonzero(directions),
        rest=_rest_value(channel) @ onto_directions,
    )


def _with_spline(channel: Channel, spline: Spline, directions: np.ndarray) -> Channel:
    values = spline.values @ directions
    if len(values) == 1:
        return replace(channel, values=values)
    return replace(channel, times=spline.times, values=values, slopes=spline.slopes @ directions)


def _fitted(
    channels: list[Channel], rig: WatchedRig, controls: Controls, clip: Clip, tolerance: float
) -> dict[Channel, Channel | None] | None:
    """For each channel that moves, its few keys, or None if it needs none. None if no keys could be found."""
    frames = len(clip.motion)
    exact_values = {(channel.bone, channel.path): channel.values for channel in channels}
    directions = {channel: _directions(channel) for channel in channels if len(channel.values) > 2}
    nudges = {(channel.bone, channel.path): rows for channel, rows in directions.items()}
    effects = rig.effects(exact_values, frames, nudges)
    allowed = _allowances(rig, controls, clip, tolerance)
    curves = {}
    for channel in directions:
        effect = effects[channel.bone, channel.path]
        if (axes := _needed_axes(channel, effect, controls, allowed)) is not None:
            directions[channel] = axes
            effect = Effect(effect.points, effect.jacobian @ axes.T)
        curves[channel] = _curve_of(channel, directions[channel], effect, controls)
    exact = rig.points(exact_values, frames)

    def true_errors() -> Points:
        played = {
            (channel.bone, channel.path): curve.values @ directions[channel]
            for channel, curve in curves.items()
        }
        return rig.points(exact_values | played, frames) - exact

    # The channels that move the most choose their frames first, and the others share those.
    effective = [curve for curve in curves.values() if len(curve.effect.points)]
    effective.sort(key=lambda curve: -abs(curve.shifts).max())
    limbs = np.array([limb_of(controls.bound_part(bone)) for bone in rig.bones])
    if effective and not KeyFitter(effective, allowed, limbs, KeyFrames(clip.motion), clip.is_cyclic).fit(
        true_errors
    ):
        return None
    return {
        channel: curve.spline and _with_spline(channel, curve.spline, directions[channel])
        for channel, curve in curves.items()
    }


def with_fewer_keys(
    channels: list[Channel], tolerance: float, character: PosedRig, controls: Controls, clip: Clip
) -> list[Channel] | None:
    """The channels as splines, less those that are not needed. None if they cannot be fitted that closely.

    `tolerance` is in metres: it shrinks with a small character, and grows with a giant.
    """
    if 1 < character.space.scale < _GIANT:
        tolerance /= character.space.scale
    rig = WatchedRig(
        controls, character.space, character.state.object, {channel.bone for channel in channels}
    )
    fitted = _fitted(channels, rig, controls, clip, tolerance)
    if fitted is None:
        return None

    # A channel at rest needs a key only if another take, or the pose that the rig is in, could show through.
    posed_now = Poser(controls.armature, dict(enumerate(character.pose)), controls.calibration.neutral_basis)
    reduced = []
    for channel in channels:
        rest = _rest_value(channel)
        kept = fitted.get(channel, channel if abs(channel.values - rest).max() > _AT_REST else None)
        if rig.is_switched_off(channel.bone):
            continue
        if kept:
            reduced.append(kept)
        elif channel in fitted or _may_move(channel, controls) or _is_posed(channel, posed_now):
            reduced.append(replace(channel, values=rest[None]))
    return reduced or [replace(channels[0], values=channels[0].values[:1])]
