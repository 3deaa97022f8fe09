"""The plan for both feet: still while planted, rolling from heel to toe, on their pins, above the ground."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from ...body.easing import runs
from ...body.motion import Motion
from ...body.skeleton import XZ
from ...pins.goals import Goals
from ..scene import Scene
from .ankle_path import HEEL_BEHIND_METRES, AnklePath
from .foot import Foot
from .foot_rotations import plan_rotations
from .leg_geometry import Legs
from .roll import pitch, rolling_contacts

_FLAT_WITHIN = np.radians(1)
"""A foot tilted further than this touches the ground with only its heel or its toe."""
_STANDING_SHARE = 0.6
"""A leg bears the body only if the hip is this share of its reach above the ankle."""
_UNSEEN_DROP_METRES = 0.03
"""Hips that sink by more at a step are seen to dip."""
_LONGEST_RELEASE_SECONDS = 0.12
"""About as long as both feet are down in a walk, so that the other still bears the body."""
_LONGEST_STEP_SECONDS = 1.2
"""A foot that is down for longer is stood on, not walked on."""


@dataclass(frozen=True)
class FootPlan:
    ankles: Float[np.ndarray, "frames 2 3"]
    rotations: Float[np.ndarray, "frames 2 4"]
    """Of the feet, in world axes."""
    contacts: Bool[np.ndarray, "frames 2 2"]
    """By side, then heel and toe."""
    pinned: Bool[np.ndarray, "frames 2"]
    reach: Float[np.ndarray, "frames 2"]
    """How far each ankle may be from its hip without the knee snapping straight."""

    @property
    def held(self) -> Bool[np.ndarray, "frames 2"]:
        """Where a foot is planted or pinned."""
        return self.contacts.any(-1) | self.pinned

    def needed_drops(self, motion: Motion) -> Float[np.ndarray, "frames 2"]:
        """How far the hips must sink to reach each foot that is held and bears the body."""
        from_ankles = motion.positions[:, motion.skeleton.hips] - self.ankles
        heights = from_ankles[..., 1]
        highest = np.sqrt((self.reach**2 - (from_ankles[..., XZ] ** 2).sum(-1)).clip(0))
        is_standing = self.held & (heights > _STANDING_SHARE * self.reach)
        return np.where(is_standing, heights - highest, 0)


def _planned(
    motion: Motion,
    contacts: Bool[np.ndarray, "frames 4"],
    goals: Goals,
    scene: Scene,
    toe_clearance: float,
    heel_length: float,
) -> FootPlan:
    frames = len(motion)
    plan = FootPlan(
        ankles=np.empty((frames, 2, 3)),
        rotations=np.empty((frames, 2, 4)),
        contacts=rolling_contacts(motion, contacts),
        pinned=np.zeros((frames, 2), bool),
        reach=Legs(motion).easy_reach,
    )
    for side, (ankle, toe) in enumerate(zip(motion.skeleton.ankles, motion.skeleton.toes, strict=True)):
        own_goals = goals[np.isin(goals.joint, (ankle, toe))]
        # A foot whose rotation is pinned does not roll as the motion's own does.
        is_turned = own_goals.frame[(own_goals.joint == ankle) & own_goals.fixes_rotation]
        plan.contacts[is_turned, side] = contacts.reshape(-1, 2, 2)[is_turned, side]
        heel_down, toe_down = plan.contacts[:, side].T
        foot = Foot(motion, ankle, toe, heel_down, toe_down, own_goals, scene, heel_length)
        rotations = plan_rotations(foot)
        plan.rotations[:, side] = rotations
        plan.ankles[:, side] = AnklePath(foot, rotations, toe_clearance).planned()
        plan.pinned[own_goals.frame[own_goals.position_axes.any(1)], side] = True
        tilt = pitch(rotations) - foot.slope
        plan.contacts[:, side] &= np.column_stack([tilt > -_FLAT_WITHIN, tilt < _FLAT_WITHIN])
    return plan


def _overstretched(motion: Motion, plan: FootPlan) -> Bool[np.ndarray, "frames 2"]:
    """The first and last moments of a stance, where the foot is so far away that the hips would have to sink."""
    is_too_far = (plan.needed_drops(motion) > _UNSEEN_DROP_METRES) & ~plan.pinned
    overstretched = np.zeros_like(is_too_far)
    if not is_too_far.any():
        return overstretched
    longest = round(_LONGEST_RELEASE_SECONDS * motion.fps)
    for side in range(2):
        for stance in runs(plan.contacts[:, side].any(-1)):
            if stance.stop - stance.start > _LONGEST_STEP_SECONDS * motion.fps:
                continue
            most = min(longest, (stance.stop - stance.start) // 4)
            flags = is_too_far[stance, side]
            landing = np.logical_and.accumulate(flags[:most]).sum()
            leaving = np.logical_and.accumulate(flags[::-1][:most]).sum()
            overstretched[stance.start : stance.start + landing, side] = True
            overstretched[stance.stop - leaving : stance.stop, side] = True
    return overstretched


def plan_feet(
    motion: Motion,
    contacts: Bool[np.ndarray, "frames 4"],
    goals: Goals,
    scene: Scene,
    toe_clearance: float,
    heel_length: float | None = None,
) -> FootPlan:
    """The plan that meets the goals on ankles and toes, with a swinging toe kept this far up.

    Holding a foot that slid a long way makes the step longer. It then lands later or leaves sooner instead.
    """
    heel_length = heel_length or HEEL_BEHIND_METRES
    plan = _planned(motion, contacts, goals, scene, toe_clearance, heel_length)
    released = _overstretched(motion, plan)
    if not released.any():
        return plan
    return _planned(motion, contacts & ~released.repeat(2, 1), goals, scene, toe_clearance, heel_length)
