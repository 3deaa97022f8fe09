"""`Volumes`: the room that a body takes up, as convex hulls round its parts and balls along its arms.

Each is fixed to one joint, and given in that joint's frame in the T-pose, in metres at human scale. A ball against
a hull is the only test that is ever made.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from . import quaternions
from .arrays import unit
from .motion import Motion
from .skeleton import SIDES

TRUNK = ("hips", "belly", "chest")
"""The hulls of the trunk, from the bottom. They overlap, so that a bent spine opens no gap."""

_ROUNDING_METRES = 0.008
"""Faces that a point is this nearly as far from share in its normal, which so turns smoothly round an edge."""


@dataclass(frozen=True, eq=False)
class Hull:
    """The points p with `normals @ p <= levels`."""

    joint: int
    normals: Float[np.ndarray, "faces 3"]
    levels: Float[np.ndarray, " faces"]
    box: Float[np.ndarray, "2 3"]
    """The lowest and the highest corner of a box round it."""

    @cached_property
    def centre(self) -> Float[np.ndarray, " 3"]:
        return self.box.mean(0)

    @cached_property
    def half_size(self) -> Float[np.ndarray, " 3"]:
        return (self.box[1] - self.box[0]) / 2

    def distances(self, points: Float[np.ndarray, "n 3"]) -> Float[np.ndarray, " n"]:
        """How far outside it each point is; negative inside."""
        heights = self.normals @ points.T
        heights -= self.levels[:, None]
        return heights.max(0)

    def outward(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b 3"]:
        """The direction in which each point's distance grows."""
        heights = points @ self.normals.T - self.levels
        shares = np.exp((heights - heights.max(-1, keepdims=True)) / _ROUNDING_METRES)
        return unit(shares @ self.normals)

    def surface_towards(self, directions: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b 3"]:
        """Where a ray from its centre leaves it."""
        closing = directions @ self.normals.T / (self.levels - self.normals @ self.centre)
        return self.centre + directions / closing.max(-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Balls:
    """From the elbow to the fingers, the left arm's and then as many of the right's."""

    joints: Int[np.ndarray, " balls"]
    offsets: Float[np.ndarray, "balls 3"]
    radii: Float[np.ndarray, " balls"]

    def __len__(self) -> int:
        return len(self.joints)

    @property
    def sides(self) -> Int[np.ndarray, " balls"]:
        return np.arange(len(SIDES)).repeat(len(self) // len(SIDES))

    @property
    def is_elbow(self) -> Bool[np.ndarray, " balls"]:
        return np.diff(self.sides, prepend=-1) > 0

    def centres(self, motion: Motion) -> Float[np.ndarray, "frames balls 3"]:
        turned = quaternions.rotate(motion.world_rotations[:, self.joints], self.offsets)
        return motion.positions[:, self.joints] + turned


class Nearness(NamedTuple):
    """Balls against the hulls of a body."""

    depths: Float[np.ndarray, "frames hulls balls"]
    """How far each ball reaches into each hull. Minus infinity where it is nowhere near."""
    centres: Float[np.ndarray, "frames balls 3"]
    local: Float[np.ndarray, "frames hulls balls 3"]
    """The centres in the frame of each hull's joint."""


@dataclass(frozen=True, eq=False)
class Volumes:
    hulls: dict[str, Hull]
    """Those of `TRUNK`, "head", and for each side such as "left_" its upper_arm, forearm, hand, thigh and shin."""
    balls: Balls
    thickness: Float[np.ndarray, " joints"]
    """From each knee, elbow and wrist to the skin that it would rest on. Zero for the other joints."""

    @cached_property
    def hull_joints(self) -> Int[np.ndarray, " hulls"]:
        return np.array([hull.joint for hull in self.hulls.values()])

    @cached_property
    def _boxes(self) -> Float[np.ndarray, "2 hulls 3"]:
        """The hulls' centres, and their half sizes."""
        return np.array([(hull.centre, hull.half_size) for hull in self.hulls.values()]).swapaxes(0, 1)

    @property
    def half_width(self) -> float:
        """From the centre line to the outside of a hanging arm, or of the head if that is wider."""
        trunk = max(self.hulls[name].half_size[0] for name in TRUNK)
        return float(max(trunk + 2 * self.balls.radii.max(), self.hulls["head"].half_size[0]))

    def height(self, rest_positions: Float[np.ndarray, "joints 3"]) -> float:
        """From the floor to the top of the head, or of what is on it."""
        head = self.hulls["head"]
        return float(rest_positions[head.joint, 1] + head.box[1, 1])

    def hull_mask(self, *names: str) -> Bool[np.ndarray, " hulls"]:
        return np.array([name in names for name in self.hulls])

    @cached_property
    def arm_masks(self) -> Bool[np.ndarray, "2 hulls"]:
        return np.array(
            [self.hull_mask(f"{side}_upper_arm", f"{side}_forearm", f"{side}_hand") for side in SIDES]
        )

    def nearness(
        self,
        motion: Motion,
        centres: Float[np.ndarray, "frames balls 3"],
        radii: Float[np.ndarray, " balls"],
        within: float = 0.0,
        pairs: Bool[np.ndarray, "hulls balls"] | bool = True,
    ) -> Nearness:
        """Balls against this body as `motion` poses it. Only `pairs` that may be `within` this gap are measured."""
        joints = self.hull_joints
        R_joint_world = quaternions.to_matrix(quaternions.inverse(motion.world_rotations[:, joints]))
        origins = np.einsum("fhij,fhj->fhi", R_joint_world, motion.positions[:, joints])
        # One product for each frame, with the balls on the last axis, is several times faster than one for each hull.
        turned = R_joint_world.reshape(len(motion), -1, 3) @ centres.swapaxes(1, 2)
        local = turned.reshape(*origins.shape, -1) - origins[..., None]

        box_centres, half_sizes = self._boxes
        outside_box = (abs(local - box_centres[..., None]) - half_sizes[..., None]).max(2)
        is_near = (outside_box < radii + within) & pairs
        depths = np.full(is_near.shape, -np.inf)
        hulls = list(self.hulls.values())
        for hull in np.flatnonzero(is_near.any((0, 2))):
            frame, ball = np.nonzero(is_near[:, hull])
            depths[frame, hull, ball] = radii[ball] - hulls[hull].distances(local[frame, hull, :, ball])
        return Nearness(depths, centres, local.swapaxes(2, 3))

    def outward(
        self,
        motion: Motion,
        frames: Int[np.ndarray, " n"],
        hulls: Int[np.ndarray, " n"],
        local_points: Float[np.ndarray, "n 3"],
    ) -> Float[np.ndarray, "n 3"]:
        """The direction in the motion's space that takes each point out of its hull."""
        normals = np.empty_like(local_points)
        for index, hull in enumerate(self.hulls.values()):
            if (on_it := hulls == index).any():
                normals[on_it] = hull.outward(local_points[on_it])
        return quaternions.rotate(motion.world_rotations[frames, self.hull_joints[hulls]], normals)

    def distances(
        self, motion: Motion, points: Float[np.ndarray, "frames n 3"], *names: str
    ) -> Float[np.ndarray, "frames n"]:
        """How far each point is outside the nearest of the hulls of these names; negative inside."""
        pairs = self.hull_mask(*names)[:, None]
        return -self.nearness(motion, points, np.zeros(points.shape[1]), np.inf, pairs).depths.max(1)
