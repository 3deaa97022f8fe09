"""The limit that keeps one of two characters out of the other. An arm gives way, and a trunk or a head leans back."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from ..body.motion import Motion
from ..body.placement import Placement
from ..body.skeleton import LEFT, SIDES, Skeleton
from ..body.volumes import TRUNK, Balls, Volumes
from ..solve.conditions.condition import Status
from ..solve.conditions.self_clearance import Clearance
from ..solve.extras import MakeConditions, Outset
from ..solve.own_body import ARM_ON_ARM_SHARE, arm_chains
from ..solve.rows import NO_ROWS, Rows, Term
from ..solve.spans import spans_of


def _all_balls(volumes: Volumes) -> Balls:
    """Those of the forearms and hands, one in each upper arm, and two in the head and in each part of the trunk."""
    joints = list(volumes.balls.joints)
    offsets = list(volumes.balls.offsets)
    radii = list(volumes.balls.radii)
    for side_name in SIDES:
        hull = volumes.hulls[f"{side_name}_upper_arm"]
        joints.append(hull.joint)
        offsets.append(hull.centre)
        radii.append(hull.half_size.min())
    for name in (*TRUNK, "head"):
        hull = volumes.hulls[name]
        half_width, half_height, half_depth = hull.half_size
        radius = min(half_depth, half_height, half_width)
        for side in (LEFT, -LEFT):
            joints.append(hull.joint)
            offsets.append(hull.centre + side * (half_width - radius) + [0, 0, half_depth - radius])
            radii.append(radius)
    return Balls(np.array(joints), np.array(offsets), np.array(radii))


def _yielding(skeleton: Skeleton) -> Bool[np.ndarray, "joints joints"]:
    """For each joint, those that move it out of the way: an arm's own, or else the spine and the neck."""
    is_on_arm = skeleton.mask(["arms"])[:, None]
    return np.where(
        is_on_arm, arm_chains(skeleton), skeleton.lineage & skeleton.mask(["spine", "neck_and_head"])
    )


class MutualClearance(Clearance):
    """This actor's balls against the other's hulls. Depths are in the other's metres."""

    def __init__(
        self, outset: Outset, own: Volumes, own_place: Placement, other: Volumes, other_place: Placement
    ) -> None:
        self._balls = _all_balls(own)
        super().__init__(spans_of(outset.clip_frames, outset.motion.fps), len(self._balls))
        self.actor = outset.actor
        self._own_place = own_place
        self._other = other
        self._other_place = other_place
        self._size = own_place.scale / other_place.scale
        self._radii = self._size * self._balls.radii

        # A hand that is pinned or linked is meant to be where it is, and so is the hand that it meets.
        skeleton = outset.motion.skeleton
        is_on_hand = np.isin(self._balls.joints, skeleton.wrists)
        self._is_placed = outset.is_placed[:, self._balls.joints] & is_on_hand
        is_on_arm = skeleton.mask(["arms"])[self._balls.joints]
        # The other's arms see to it that they are out of this trunk.
        against_arms = np.where(is_on_arm, ARM_ON_ARM_SHARE * self._radii, np.inf)
        self._allowed = np.where(other.arm_masks.any(0)[:, None], against_arms, 0.0)

    def _in_others_space(self, points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b 3"]:
        return self._other_place.from_scene(self._own_place.to_scene(points))

    def linearised(self, motions: Sequence[Motion]) -> tuple[Rows, Status]:
        motion = motions[self.actor]
        other_actor = 1 - self.actor
        other_motion = motions[other_actor]
        centres = self._balls.centres(motion)
        near = self._other.nearness(other_motion, self._in_others_space(centres), self._radii, self.watched)
        depths = np.where(self._is_placed[:, None], -np.inf, near.depths - self._allowed)
        frame, hull, ball, status = self._deepest(depths)
        if not len(frame):
            return NO_ROWS, status

        outward = self._other.outward(other_motion, frame, hull, near.local[frame, hull, ball])
        turn = Placement(self._own_place.heading - self._other_place.heading)
        yielding = _yielding(motion.skeleton)
        terms = (
            Term(
                self.actor,
                yielding[self._balls.joints[ball]],
                centres[frame, ball],
                along=self._size * turn.directions_from_scene(outward),
            ),
            Term(
                other_actor,
                yielding[self._other.hull_joints[hull]],
                near.centres[frame, ball],
                along=-outward,
            ),
        )
        return self._rows(frame, terms, depths[frame, hull, ball]), status


def keeping_out_of(
    own: Volumes, own_place: Placement, other: Volumes, other_place: Placement
) -> MakeConditions:
    """What keeps one of a solve's two actors out of the other."""
    return lambda outset: [MutualClearance(outset, own, own_place, other, other_place)]
