"""The plan for both feet: still while planted, rolling from heel to toe, on their pins, above the ground."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from ...body.motion import Motion
from ...pins.goals import Goals
from ..scene import Scene
from .ankle_path import AnklePath
from .foot import Foot
from .foot_rotations import plan_rotations
from .leg_geometry import Legs
from .roll import pitch, rolling_contacts

_FLAT_WITHIN = np.radians(1)
"""A foot tilted further than this touches the ground with only its heel or its toe."""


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


def plan_feet(
    motion: Motion, contacts: Bool[np.ndarray, "frames 4"], goals: Goals, scene: Scene, toe_clearance: float
) -> FootPlan:
    """The plan that meets the goals on ankles and toes, with a swinging toe kept this far up."""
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
        heel_down, toe_down = plan.contacts[:, side].T
        foot = Foot(motion, ankle, toe, heel_down, toe_down, own_goals, scene)
        rotations = plan_rotations(foot)
        plan.rotations[:, side] = rotations
        plan.ankles[:, side] = AnklePath(foot, rotations, toe_clearance).planned()
        plan.pinned[own_goals.frame[own_goals.position_axes.any(1)], side] = True
        tilt = pitch(rotations) - foot.slope
        plan.contacts[:, side] &= np.column_stack([tilt > -_FLAT_WITHIN, tilt < _FLAT_WITHIN])
    return plan
