"""What the model sees of the body: each arm's pose and speed, alike for a left arm and a mirrored right one."""

import numpy as np
from jaxtyping import Float, Float32, Int

from ..body import quaternions
from ..body.arrays import length
from ..body.motion import Motion
from ..body.skeleton import LEFT, PELVIS, UP
from .anatomy import POINT_MIRRORS

ARM_FEATURES = 28

LOOKS = 20
"""How many frames of a stretch the model looks at, spread evenly."""

_METRES = 0.3
"""The unit of places, which brings them to about the size of the directions."""

_HANGING = np.array([0.06, -0.51, 0.04])
"""Metres from the left shoulder to the wrist of an arm that hangs at ease."""


def looked_at(frames: slice) -> Int[np.ndarray, " looks"]:
    return np.linspace(frames.start, frames.stop - 1, LOOKS).round().astype(int)


def velocities(points: Float[np.ndarray, "frames *b 3"], fps: float) -> Float[np.ndarray, "frames *b 3"]:
    return np.gradient(points, axis=0) * fps if len(points) > 1 else np.zeros_like(points)


def _seen_from(turns: Float[np.ndarray, "frames 4"], vectors: Float[np.ndarray, "frames 2 3"]) -> np.ndarray:
    """A vector for each hand, on these axes, with the right hand's mirrored."""
    return quaternions.rotate(quaternions.inverse(turns)[:, None], vectors) * POINT_MIRRORS


def _from_shoulders(motion: Motion, joints: list[int]) -> Float[np.ndarray, "frames 2 3"]:
    skeleton = motion.skeleton
    chest = motion.world_rotations[:, skeleton.parents[skeleton.index("neck")]]
    return _seen_from(chest, motion.positions[:, joints] - motion.positions[:, skeleton.pair("shoulder")])


def raised_metres(motion: Motion) -> Float[np.ndarray, "frames 2"]:
    """How far each wrist is from where it would hang beside the trunk."""
    wrists = motion.skeleton.wrists
    arm_lengths = length(
        motion.rest_positions[wrists] - motion.rest_positions[motion.skeleton.pair("shoulder")]
    )
    on_usual_arms = _from_shoulders(motion, wrists) * length(_HANGING) / arm_lengths
    return length(on_usual_arms - _HANGING)[..., 0]


def arm_features(motion: Motion) -> Float32[np.ndarray, "frames 2 features"]:
    skeleton = motion.skeleton
    positions = motion.positions
    wrists = positions[:, skeleton.wrists]
    hands = motion.world_rotations[:, skeleton.wrists]
    heading = quaternions.yaw(motion.headings)
    lowest = positions[..., 1].min(1)[:, None, None]
    from_shoulders = _from_shoulders(motion, skeleton.wrists)

    places = [
        from_shoulders,
        _from_shoulders(motion, skeleton.elbows),
        length(wrists - positions[:, [skeleton.index("head")]]),
        length(wrists - positions[:, [PELVIS]]),
        length(wrists - wrists[:, ::-1]),
        wrists[..., 1:2] - lowest,
        positions[:, skeleton.hips, 1:2] - lowest,
        positions[:, skeleton.ankles, 1:2] - lowest,
    ]
    trunk = quaternions.rotate(motion.world_rotations[:, [skeleton.index("neck")] * 2], UP)
    directions = [
        _seen_from(heading, quaternions.rotate(hands, LEFT * POINT_MIRRORS)),
        _seen_from(heading, quaternions.rotate(hands, UP)),
        _seen_from(heading, trunk),
    ]
    arm_velocities = velocities(from_shoulders, motion.fps)
    speeds = [
        arm_velocities,
        length(arm_velocities),
        length(velocities(wrists, motion.fps)),
        length(velocities(positions[:, skeleton.hips], motion.fps)),
    ]
    raised = raised_metres(motion)[..., None]
    columns = [
        np.concatenate([*places, raised], -1) / _METRES,
        *directions,
        np.arcsinh(np.concatenate(speeds, -1)),  # A punch is fifty times as fast as a fidget.
    ]
    return np.concatenate(columns, -1).astype(np.float32)
