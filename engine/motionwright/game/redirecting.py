"""A gait sent in another direction: footfalls on the same frames at new places, under a chest that faces front."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HORIZONTAL, LEFT, PELVIS, UP
from ..body.twisting import chest_headings, mean_heading, twisted
from .footwork import SIDE_SIGNS, ByFoot, Footwork, foot_rotations, roll_of_ankles
from .gait import Gait

_EXACT_DECIMALS = 12
"""Rounding to these makes the sine of half a turn exactly zero."""
_LEAST_LIFT_SHARE = 0.55
"""Of a forward swing's height. Nobody kicks up their heels going sideways or backwards."""
_TOE_OFF_SHARES = (0.2, 0.45, 1.0)
"""How much of the heel's rise at the end of a stance is left going backwards, sideways and forwards."""
_TOE_FIRST_PITCHES = np.radians([24.0, 12.0, 0.0])
"""With which a foot reaches for the floor going backwards, sideways and forwards."""
_TOE_FIRST_SHARE = 0.45
"""Of the swing before a landing and of the stance after it, over which that lasts."""
_ARM_SWING_SHARES = (-0.65, 0.5, 1.0)
"""Of the forward swing of arms and shoulders. Backwards, each foot lands behind, so they swing the other way."""
_BACK_SIDE_FRONT = (-1.0, 0.0, 1.0)
"""The cosines of the directions that those three values belong to."""
_JOINED_WITHIN_METRES = 0.02
"""Hands whose distance changes by less over a cycle hold one thing."""

_STRAIGHTEST_LEG_SHARE = 0.988
"""Of its full length. A straighter knee snaps from frame to frame."""
_EASY_LEG_SHARE = 0.93
"""A leg in the air is left as it is up to this share of its length."""
_AIRBORNE_SINE = 0.45
"""A foot is fully in the air while the sine of its swing, as half a turn, is over this."""
_DROP_SHARE_OF_CYCLE = 0.12
"""How long before and after a long step the hips come down for it."""
_NATURAL_BOB_METRES = 0.02
"""By which hips come down for any step."""
_STEADY_DROP_SHARE = 0.75
"""Of what the hips must drop beyond that for the longest step, which they keep throughout so as not to bob."""


class Stance(NamedTuple):
    """How the lower body is set for one direction. Angles are radians to the left, and distances metres."""

    hips: float = 0.0
    swivel: float = 0.0
    """How much further the hips turn as the trailing foot closes up, and less as the feet spread."""
    knees: float = 0.0
    wider: float = 0.0
    """By which each foot is set further out."""
    stagger: float = 0.0
    """By which the left foot is set ahead and the right behind."""
    shift_left: float = 0.0
    shift_ahead: float = 0.0


class Pose(NamedTuple):
    """What the legs hang from, and what they must reach, on each frame of a cycle."""

    root: Float[np.ndarray, "frames 3"]
    pelvis: Float[np.ndarray, "frames 4"]
    hips_turn: Float[np.ndarray, " frames"]
    ankles: Float[np.ndarray, "frames 2 3"]
    feet: Float[np.ndarray, "frames 2 4"]
    knees_turn: Float[np.ndarray, "frames 2"]
    drop: Float[np.ndarray, " frames"]
    """By which the hips were lowered to reach the feet."""


@dataclass(frozen=True)
class Course:
    """All of a gait in one direction that does not depend on its stance."""

    gait: Gait
    stride: Float[np.ndarray, " 3"]
    root: Float[np.ndarray, "frames 3"]
    steps: Float[np.ndarray, "frames 2 3"]
    """Each flat ankle's travel and lift, from its foothold."""
    pitch: ByFoot
    closing: Float[np.ndarray, " frames"]
    """From -1 where the feet are spread furthest along the course to 1 where the trailing foot has come furthest."""
    arm_swing: float

    def pose(self, stance: Stance) -> Pose:
        loop = self.gait.loop
        footwork = self.gait.footwork
        hips_turn = (
            stance.hips + stance.swivel * self.closing - (1 - self.arm_swing) * _about_mean(loop.headings)
        )
        pelvis = quaternions.multiply(quaternions.yaw(hips_turn), loop.rotations[:, PELVIS])

        apart = SIDE_SIGNS[:, None] * (stance.wider * LEFT + stance.stagger * FORWARD)
        footholds = footwork.footholds + apart + stance.shift_left * LEFT + stance.shift_ahead * FORWARD
        toe_out = footwork.toe_out + (stance.knees + stance.hips) / 2
        standing_height = loop.rest_positions[loop.skeleton.ankles] * UP
        ankles = self.steps + footholds + standing_height + roll_of_ankles(loop, toe_out, self.pitch)

        hips = self.root[:, None] + quaternions.rotate(pelvis[:, None], loop.offsets[loop.skeleton.hips])
        drop = self._drop(hips - ankles)
        ankles = self._within_reach(ankles, hips - drop[:, None, None] * UP)
        knees_turn = np.broadcast_to(footwork.toe_out / 2 + stance.knees, self.pitch.shape)
        root = self.root - drop[:, None] * UP
        return Pose(root, pelvis, hips_turn, ankles, foot_rotations(toe_out, self.pitch), knees_turn, drop)

    @cached_property
    def _leg_lengths(self) -> Float[np.ndarray, " 2"]:
        skeleton = self.gait.loop.skeleton
        bones = np.linalg.norm(self.gait.loop.offsets, axis=-1)
        return bones[skeleton.knees] + bones[skeleton.ankles]

    def _within_reach(self, ankles: np.ndarray, hips: np.ndarray) -> Float[np.ndarray, "frames 2 3"]:
        """The ankles, with those in the air drawn in as their legs come near to straight, so that no knee snaps."""
        distances = np.linalg.norm(ankles - hips, axis=-1)
        room = (_STRAIGHTEST_LEG_SHARE - _EASY_LEG_SHARE) * self._leg_lengths
        over = (distances - _EASY_LEG_SHARE * self._leg_lengths).clip(0)
        airborne = smoothstep(np.sin(np.pi * self.gait.footwork.swing) / _AIRBORNE_SINE)
        drawn_in = airborne * (over - room * np.tanh(over / room))
        return ankles + (hips - ankles) * (drawn_in / distances)[..., None]

    def _drop(self, from_ankles: Float[np.ndarray, "frames 2 3"]) -> Float[np.ndarray, " frames"]:
        """How far the hips must come down on each frame to keep the planted feet in reach."""
        loop = self.gait.loop
        reach = _STRAIGHTEST_LEG_SHARE * self._leg_lengths
        highest = np.sqrt((reach**2 - ((from_ankles * HORIZONTAL) ** 2).sum(-1)).clip(0))
        needed = np.where(self.gait.footwork.is_down, from_ankles[..., 1] - highest, 0).max(1).clip(0)
        radius = max(1, round(_DROP_SHARE_OF_CYCLE * len(loop)))
        window = np.hanning(2 * radius + 3)[1:-1]
        peaks = ndimage.maximum_filter1d(needed, 2 * radius + 1, mode="wrap")
        envelope = ndimage.convolve1d(peaks, window / window.sum(), mode="wrap")
        steady = (envelope.max() - _NATURAL_BOB_METRES - envelope).clip(0)
        return envelope + _STEADY_DROP_SHARE * steady

    def upper_body(self, pose: Pose) -> Motion:
        """The loop with its hips as in the pose and its chest turned back to the front. Its legs are not yet bent."""
        loop = self.gait.loop
        arms = list(loop.skeleton.parts["arms"])
        half_a_cycle_on = np.roll(loop.rotations[:, arms], len(loop) // 2, axis=0)
        rotations = loop.rotations.copy()
        if not _hands_are_joined(loop):
            rotations[:, arms] = quaternions.slerp(
                half_a_cycle_on, rotations[:, arms], (1 + self.arm_swing) / 2
            )
        rotations[:, PELVIS] = pose.pelvis
        unswung = -(1 - self.arm_swing) * _about_mean(chest_headings(loop))
        turned = replace(loop, root=pose.root, rotations=rotations, stride=self.stride)
        return twisted(turned, unswung - pose.hips_turn, -unswung)


def _hands_are_joined(loop: Motion) -> bool:
    """Whether the hands keep their distance, as on a rifle. A change to their swing would part them."""
    left, right = loop.positions[:, loop.skeleton.wrists].swapaxes(0, 1)
    return bool(np.ptp(np.linalg.norm(left - right, axis=-1)) < _JOINED_WITHIN_METRES)


def _about_mean(headings: Float[np.ndarray, " frames"]) -> Float[np.ndarray, " frames"]:
    return np.angle(np.exp(1j * (headings - mean_heading(headings))))


def course_of(gait: Gait, degrees: float) -> Course:
    """The gait travelling this many degrees to the left of the front."""
    loop = gait.loop
    direction = quaternions.rotate(quaternions.yaw(np.radians(degrees)), FORWARD).round(_EXACT_DECIMALS)
    forwardness = float(direction[2])
    footwork = gait.footwork.evened(1 - max(forwardness, 0) ** 2, abs(direction[0]))
    phases = np.arange(len(loop)) / len(loop)

    sway, height, along = loop.root.T
    root = along[:, None] * direction + abs(forwardness) * sway[:, None] * LEFT + height[:, None] * UP
    from_pelvis = footwork.stance_share / 2 - footwork.since_landing + footwork.progress
    travel = gait.stride_metres * (phases[:, None] + from_pelvis)
    pitch = _pitch(footwork, forwardness)
    lift = _lift(gait, pitch, forwardness)
    steps = travel[..., None] * direction + lift[..., None] * UP + footwork.swerve[..., None] * LEFT

    right_ahead_of_left = (from_pelvis * -SIDE_SIGNS).sum(1) * np.sign(direction[0])
    closing = right_ahead_of_left / max(abs(right_ahead_of_left).max(), 1e-9)
    arm_swing = float(np.interp(forwardness, _BACK_SIDE_FRONT, _ARM_SWING_SHARES))
    return Course(gait, gait.stride_metres * direction, root, steps, pitch, closing, arm_swing)


def _pitch(footwork: Footwork, forwardness: float) -> ByFoot:
    """Going forwards a foot lands on its heel. Any other way it lands on its ball, and leaves flatter."""
    heel_strike = max(forwardness, 0) * np.maximum(footwork.pitch, 0)
    toe_off = np.interp(forwardness, _BACK_SIDE_FRONT, _TOE_OFF_SHARES) * np.minimum(footwork.pitch, 0)
    from_landing = np.where(
        footwork.is_down, footwork.since_landing / footwork.stance_share, 1 - footwork.swing
    )
    near_landing = smoothstep(1 - from_landing / _TOE_FIRST_SHARE)
    return heel_strike + toe_off - np.interp(forwardness, _BACK_SIDE_FRONT, _TOE_FIRST_PITCHES) * near_landing


def _lift(gait: Gait, pitch: ByFoot, forwardness: float) -> ByFoot:
    """The lift that keeps the shape of the ankle's forward rise and fall, on a foot of another pitch."""
    footwork = gait.footwork
    share = _LEAST_LIFT_SHARE + (1 - _LEAST_LIFT_SHARE) * max(forwardness, 0)
    own_rise = roll_of_ankles(gait.loop, footwork.toe_out, footwork.pitch)[..., 1]
    rise = roll_of_ankles(gait.loop, footwork.toe_out, pitch)[..., 1]
    airborne = np.sin(np.pi * footwork.swing) ** 0.5
    return share * footwork.lift + airborne * (share * own_rise - rise).clip(0)
