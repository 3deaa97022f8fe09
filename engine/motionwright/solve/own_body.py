"""`OwnBody`: which of a body's balls must stay out of which of its hulls, on which frames."""

from functools import cache, lru_cache

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import FORWARD, Skeleton
from ..body.volumes import Nearness, Volumes
from ..pins.goals import Goals

_PIN_MARGIN_SECONDS = 0.3
"""A hand is left alone this near to its own pins, which may be as deep in the body as the user likes."""
_FREE_ENOUGH = 0.5
"""The share of its compliance below which an arm is beside a fixed frame, where a push would jolt."""
ARM_ON_ARM_SHARE = 0.7
"""Of a ball's radius may be in the other arm. Hands are flatter than their balls, and folded arms press in."""
_A_POSE_RADIANS = np.radians(28)
"""Any character can lower its arms this far from the T-pose. What overlaps on the way is only the hulls' error."""
_BODIES_KEPT = 16


@lru_cache(_BODIES_KEPT)
def _allowed_depths(volumes: Volumes, skeleton: Skeleton, offsets: bytes) -> Float[np.ndarray, "hulls balls"]:
    """How deep each ball may be in each hull; infinity for the hulls of its own arm."""
    balls = volumes.balls
    t_and_a_pose = np.tile(quaternions.IDENTITY, (2, len(skeleton), 1))
    t_and_a_pose[1, skeleton.pair("shoulder")] = quaternions.exp(
        _A_POSE_RADIANS * np.array([-FORWARD, FORWARD])
    )
    proportions = np.frombuffer(offsets).reshape(-1, 3)
    poses = Motion(np.zeros((2, 3)), t_and_a_pose, offsets=proportions, skeleton=skeleton)
    allowed = volumes.nearness(poses, balls.centres(poses), balls.radii).depths.max(0).clip(0)
    for side, arm in enumerate(volumes.arm_masks):
        allowed[arm] = np.where(balls.sides == side, np.inf, ARM_ON_ARM_SHARE * balls.radii)
    return allowed


def near_goals(
    motion: Motion, goals: Goals, linked: np.ndarray | bool = False
) -> Bool[np.ndarray, "frames joints"]:
    """Where each joint is near in time to one of its goals, or to a frame on which it is `linked`."""
    is_pinned = np.zeros(motion.rotations.shape[:2], bool) | linked
    is_pinned[goals.frame, goals.joint] = True
    margin = round(_PIN_MARGIN_SECONDS * motion.fps)
    return ndimage.maximum_filter1d(is_pinned, 2 * margin + 1, 0) if is_pinned.any() else is_pinned


@cache
def arm_chains(skeleton: Skeleton) -> Bool[np.ndarray, "joints joints"]:
    """For each joint, the shoulder and the elbow that carry it. Only these give way to the body."""
    return skeleton.lineage & np.isin(range(len(skeleton)), skeleton.pair("shoulder") + skeleton.elbows)


class OwnBody:
    def __init__(
        self,
        volumes: Volumes,
        motion: Motion,
        is_placed: Bool[np.ndarray, "frames joints"],
        freedom: Float[np.ndarray, "frames joints+1"],
    ) -> None:
        skeleton = motion.skeleton
        balls = volumes.balls
        self.volumes = volumes
        offsets = motion.offsets if motion.offsets.ndim == 2 else motion.offsets[0]
        self._allowed = _allowed_depths(volumes, skeleton, offsets.tobytes())

        elbows = np.take(skeleton.elbows, balls.sides)
        wrists = np.take(skeleton.wrists, balls.sides)
        shoulders = np.take(skeleton.pair("shoulder"), balls.sides)
        is_held = is_placed[:, elbows] | (is_placed[:, wrists] & ~balls.is_elbow)
        self.applies = ~is_held & (freedom[:, shoulders] > _FREE_ENOUGH)
        """For each frame and ball, whether it is to be kept clear."""

    def overlaps(
        self, motion: Motion, within: float = 0.0, frames: np.ndarray | slice = slice(None)
    ) -> Nearness:
        """How much deeper than it may be each ball is in each hull. `motion` shows these of the clip's frames."""
        balls = self.volumes.balls
        pairs = np.isfinite(self._allowed)
        near = self.volumes.nearness(motion, balls.centres(motion), balls.radii, within, pairs)
        return near._replace(
            depths=np.where(self.applies[frames, None], near.depths - self._allowed, -np.inf)
        )
