"""Turns on the spot, by an exact angle, from the idle's first frame to the same pose.

The eyes go first, then the chest. The foot on the inside of the turn opens, and the other comes round to it.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, PELVIS, UP
from ..body.smoothing import gaussian_smoothed
from ..body.twisting import twisted
from ..finishing.fitting import Body
from .blending import between_poses, held
from .footwork import foot_rotations
from .legs import with_feet_at

TURNS = {90: "turn left 90", -90: "turn right 90", 180: "turn left 180", -180: "turn right 180"}
"""Those of a set: degrees to the left, and what each is called."""

_WIDEST_STEP_DEGREES = 90
"""By which one foot turns away from the other."""
_LOOKING_SECONDS = 0.2
"""Before the first foot moves."""
_SWING_SECONDS = 0.3
"""A brisk step, which keeps a half turn under two seconds."""
_BOTH_DOWN_SECONDS = 0.05
_SETTLING_SECONDS = 0.3
"""After the last foot lands."""
_LIFT_METRES = 0.05
"""Enough to clear the floor in a shoe."""
_TOES_DOWN = np.radians(14)
"""In the middle of a swing."""
_CHEST_LEAD_SECONDS = 0.07
"""The chest faces where the hips will after this time."""
_HEAD_LEAD_SECONDS = 0.2
"""Likewise the head."""
_HIPS_BLUR_SECONDS = 0.09
"""Takes the pause between two steps out of the turning of the hips."""
_WEIGHT_SHIFT_SHARE = 0.3
"""Of the way from between the feet to the one that stands."""
_DIP_METRES = 0.012
"""By which the hips sink onto the standing leg."""
_KNEE_FOLLOWING_SHARE = 0.75
"""Of its foot's turn against the hips, which a knee makes too."""


def turn_of(idle: Motion, degrees: float, body: Body) -> Motion:
    """A turn to the left by these degrees, about the place under the idle's pelvis."""
    pairs = int(np.ceil(abs(degrees) / _WIDEST_STEP_DEGREES))
    step_seconds = _SWING_SECONDS + _BOTH_DOWN_SECONDS
    frames = round((_LOOKING_SECONDS + 2 * pairs * step_seconds + _SETTLING_SECONDS) * idle.fps) + 1
    seconds = np.arange(frames) / idle.fps

    # For each frame, side and pair of steps: the share of that swing that is done.
    order = np.array([0, 1] if degrees > 0 else [1, 0])[:, None] + 2 * np.arange(pairs)
    swings = ((seconds[:, None, None] - _LOOKING_SECONDS - order * step_seconds) / _SWING_SECONDS).clip(0, 1)
    foot_turns = np.radians(degrees) * smoothstep(swings).mean(-1)
    airborne = (np.sin(np.pi * swings) ** 2).sum(-1)
    is_down = ((swings == 0) | (swings == 1)).all(-1)

    standing = held(idle.centred(), frames)
    ankle_joints = idle.skeleton.ankles
    ankles = quaternions.rotate(quaternions.yaw(foot_turns), standing.positions[:, ankle_joints])
    feet = quaternions.multiply(quaternions.yaw(foot_turns), standing.world_rotations[:, ankle_joints])
    feet = quaternions.multiply(feet, foot_rotations(np.zeros(2), -_TOES_DOWN * airborne))
    ankles += _LIFT_METRES * airborne[..., None] * UP

    body_turning = _turning_body(standing, foot_turns, _weight_shift(ankles, airborne, idle.fps))
    turn = with_feet_at(body_turning, ankles, feet, is_down, body.toe_length)
    return between_poses(turn, standing[:1], standing[:1].moved(np.radians(degrees)), body)


def _weight_shift(ankles: np.ndarray, airborne: np.ndarray, fps: float) -> Float[np.ndarray, "frames 3"]:
    """Of the pelvis: towards the foot that stands, and down a little."""
    onto_left = airborne[:, 1] - airborne[:, 0]
    sideways = _WEIGHT_SHIFT_SHARE * onto_left[:, None] * (ankles[:, 0] - ankles[:, 1]) / 2 * HORIZONTAL
    shift = sideways - _DIP_METRES * airborne.sum(1, keepdims=True) * UP
    return gaussian_smoothed(shift, _HIPS_BLUR_SECONDS * fps)


def _turning_body(standing: Motion, foot_turns: Float[np.ndarray, "frames 2"], shift: np.ndarray) -> Motion:
    skeleton = standing.skeleton
    hips = gaussian_smoothed(foot_turns.mean(1, keepdims=True), _HIPS_BLUR_SECONDS * standing.fps)[:, 0]
    frames = np.arange(len(standing))
    waking = smoothstep(frames / (_LOOKING_SECONDS * standing.fps) / 2)

    def lead(seconds: float) -> Float[np.ndarray, " frames"]:
        return waking * (np.interp(frames + seconds * standing.fps, frames, hips) - hips)

    turning = standing.turned_about_root(hips).moved(shift=shift)
    turning = twisted(
        turning, lead(_CHEST_LEAD_SECONDS), lead(_HEAD_LEAD_SECONDS) - lead(_CHEST_LEAD_SECONDS)
    )
    knee_turns = quaternions.yaw(_KNEE_FOLLOWING_SHARE * (foot_turns - hips[:, None]))
    thighs = quaternions.multiply(knee_turns, turning.world_rotations[:, skeleton.hips])
    rotations = turning.rotations.copy()
    rotations[:, skeleton.hips] = quaternions.multiply(quaternions.inverse(rotations[:, [PELVIS]]), thighs)
    return replace(turning, rotations=rotations)
