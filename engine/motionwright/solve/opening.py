"""Opening arms that are buried in the body towards the T-pose, where they are sure to be clear.

This gives the Newton steps their start. From deep inside a trunk, the nearest way out is now to the front and now
to the back, and following it would shake the arm. The way to the T-pose is always the same.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int

from ..body import quaternions
from ..body.arrays import unit
from ..body.easing import upper_envelope
from ..body.motion import Motion
from ..body.smoothing import gaussian_smoothed
from .own_body import OwnBody
from .spans import Spans

_TRIED_SHARES = np.linspace(0, 1, 6) ** 1.5
"""Of the way to the T-pose. Most arms need little, so those lie closest together."""
_BURIED_METRES = 0.02
"""An arm that is less deep is left to the Newton steps, which change it least."""
_STEADY_SECONDS = 0.5
"""An arm stays open for about a step, so that it does not flap as it passes the hip."""
_TREMBLE_SECONDS = 0.05
"""The deviation of the blur that tells a chest's trembling from its movement."""


def opened(motion: Motion, shares: Float[np.ndarray, "frames 2"]) -> Motion:
    """The motion with each arm this share of the way to the T-pose. An elbow straightens late, to keep the gesture."""
    skeleton = motion.skeleton
    rotations = motion.rotations.copy()
    for joints, share in ((skeleton.pair("shoulder"), shares), (skeleton.elbows, shares**2)):
        rotations[:, joints] = quaternions.slerp(rotations[:, joints], quaternions.IDENTITY, share[..., None])
    return replace(motion, rotations=rotations)


def _steadied(motion: Motion, shares: Float[np.ndarray, "frames 2"]) -> Motion:
    """The motion with this share of the chest's trembling taken out of each arm.

    A shoulder's own rotation makes up for that trembling, and opening the arm takes the same share of that away.
    """
    skeleton = motion.skeleton
    collars = quaternions.continuous(motion.world_rotations[:, skeleton.pair("collar")])
    smooth = unit(gaussian_smoothed(collars, _TREMBLE_SECONDS * motion.fps))
    steadying = quaternions.log(quaternions.multiply(quaternions.inverse(collars), smooth))
    shoulders = skeleton.pair("shoulder")
    rotations = motion.rotations.copy()
    rotations[:, shoulders] = quaternions.turned(rotations[:, shoulders], shares[..., None] * steadying)
    return replace(motion, rotations=rotations)


def _least_shares(motion: Motion, body: OwnBody, frames: Int[np.ndarray, " n"]) -> Float[np.ndarray, "n 2"]:
    """How far each arm must open on these frames to leave the trunk, the head and the legs."""
    tried_frames = frames.repeat(len(_TRIED_SHARES))
    tried = opened(motion[tried_frames], np.tile(_TRIED_SHARES[:, None], (len(frames), 2)))
    watched = body.volumes.balls.radii.max()
    depths = body.overlaps(tried, watched, tried_frames).depths[:, ~body.volumes.arm_masks.any(0)].max(1)
    by_arm = depths.reshape(len(frames), len(_TRIED_SHARES), 2, -1).max(-1)
    excess = by_arm.clip(-watched)
    # Each step between two tried shares counts for as much of it as is still too deep, up to the first clear one.
    before, after = excess[:, :-1], excess[:, 1:]
    still_deep = np.logical_and.accumulate(before > 0, axis=1)
    deep_part = np.where(after > 0, 1, before / np.maximum(before - after, np.finfo(float).eps))
    return (still_deep * deep_part * np.diff(_TRIED_SHARES)[:, None]).sum(1)


def _in_pairs(spans: Spans) -> Spans:
    """Spans that are twice as long. An arm opens more slowly than it is pushed."""
    even_count = np.vstack([spans, spans[-1:]]) if len(spans) % 2 else spans
    return even_count.reshape(-1, 2 * spans.shape[1])


def with_buried_arms_opened(
    motion: Motion, body: OwnBody, spans: Spans, freedom: Float[np.ndarray, "frames 2"]
) -> Motion:
    """The motion with its arms opened around the frames on which they are buried in the trunk, the head or a leg."""
    volumes = body.volumes
    depths = body.overlaps(motion).depths[:, ~volumes.arm_masks.any(0)].max(1)
    burial = depths.reshape(len(motion), 2, -1).max(-1)
    spans = _in_pairs(spans)
    is_buried = burial[spans].max(1) > _BURIED_METRES
    if not is_buried.any():
        return motion

    deepest_frames = np.take_along_axis(spans, burial[spans].argmax(1), 1)
    frames = np.unique(deepest_frames[is_buried])
    needed = np.zeros((len(motion), 2))
    needed[frames] = _least_shares(motion, body, frames) * (burial[frames] > _BURIED_METRES)
    shares = np.column_stack([upper_envelope(side, _STEADY_SECONDS * motion.fps) for side in needed.T])
    return _steadied(opened(motion, shares * freedom), shares * freedom)
