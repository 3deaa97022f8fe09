"""What is done to one actor before and after the Newton steps that all actors share.

Before: the root is carried towards the goals, key poses are set, and the feet are planned. After: the legs are
bent to that plan. The steps between keep the plan within reach, so pins and feet never undo each other.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ..body import quaternions
from ..body.arm_spacing import with_arm_spacing
from ..body.contacts import contacts_of
from ..body.easing import EXACT, eased_onto, freedom, smoothest
from ..body.jacobian import ROOT_SHIFT, parent_rotations
from ..body.motion import Motion
from ..body.skeleton import PELVIS
from ..pins.goals import Goals
from .actor import Actor, Planting
from .bulk import with_shins_passing, with_trunk_above_ground
from .compliance import full_compliance
from .conditions.above_ground import AboveGround, lowest_heights
from .conditions.condition import Limit, Task
from .conditions.head_above_ground import HeadAboveGround, is_large
from .conditions.joint_limits import JointLimits
from .conditions.leg_reach import LegReach
from .conditions.pins import Pins
from .conditions.self_clearance import SelfClearance
from .feet.leg_ik import bend_legs, lower_hips
from .feet.plan import plan_feet
from .iteration import satisfy
from .key_poses import EASE_SECONDS, set_key_poses
from .opening import with_buried_arms_opened
from .own_body import OwnBody, near_goals
from .root_path import stretch_strides
from .scene import Scene
from .spans import Spans

_FREEING_SECONDS = 0.3
"""The time over which a joint regains its compliance beside a frame on which it is fixed."""
_KNEELING_METRES = 0.25
"""A knee that is never this near to the ground will not be bent into it."""
_KNEELING_MARGIN_SECONDS = 0.3
"""How long before and after its knee is down an ankle is held."""


class Run(NamedTuple):
    """What the stages of an actor need to know of the solve that it is in."""

    may_travel: bool
    spans: Spans
    linked: Bool[np.ndarray, "frames joints"]
    """Where a link holds one of the actor's joints."""


class Stages:
    """The stages of an actor that ignores the ground."""

    def __init__(self, actor: Actor, run: Run) -> None:
        motion = actor.motion
        frozen_root = actor.frozen[:, PELVIS]
        if run.may_travel:
            motion = stretch_strides(motion, actor.goals, frozen_root)
        keyed = set_key_poses(motion, actor.goals)
        self.motion = keyed.motion.patched(actor.motion, actor.frozen, frozen_root)
        """Where the Newton steps start from."""
        self.goals = keyed.remaining
        self.fixed = keyed.fixed | np.column_stack([actor.frozen, frozen_root])
        self.freedom = freedom(self.fixed, _FREEING_SECONDS * motion.fps)
        self.compliance = full_compliance(motion.skeleton) * self.freedom[..., None]

        self.spans = run.spans
        self.is_placed = near_goals(self.motion, self.goals[self.goals.position_axes.any(1)], run.linked)
        self.own_body = actor.volumes and OwnBody(actor.volumes, self.motion, self.is_placed, self.freedom)
        arm_freedom = self.freedom[:, motion.skeleton.pair("shoulder")]
        if self.own_body:
            self.motion = with_buried_arms_opened(self.motion, self.own_body, run.spans, arm_freedom)
        self.motion = with_arm_spacing(self.motion, actor.arm_spacing * arm_freedom)

    def tasks(self, index: int) -> list[Task]:
        return [Pins(self.goals, index)]

    def limits(self, index: int) -> list[Limit]:
        limits: list[Limit] = [JointLimits(self.motion, self.compliance, index)]
        if self.own_body:
            limits.append(SelfClearance(self.own_body, self.spans, index))
        return limits

    def completed(self, motion: Motion) -> Motion:
        """The final motion, from the one that the Newton steps gave."""
        return motion


class PlantedStages(Stages):
    """The stages of an actor that stands on the ground of a scene, which is in its own space."""

    def __init__(self, actor: Actor, run: Run, planting: Planting, scene: Scene) -> None:
        super().__init__(actor, run)
        skeleton = actor.motion.skeleton
        self._scene = scene
        self._planting = planting
        self.motion = replace(self.motion, contacts=contacts_of(actor.motion))
        if actor.volumes:
            self.motion = with_trunk_above_ground(
                self.motion, actor.volumes, scene, planting.deepest_lift, self.freedom[:, ROOT_SHIFT]
            )
        self._keyed_motion = self.motion
        self._lowest = lowest_heights(self.motion, planting.limb_clearance, actor.goals, self.fixed)
        is_on_feet = np.isin(self.goals.joint, skeleton.ankles + skeleton.toes)
        self._foot_goals = self.goals[is_on_feet]

        self._has_leg_goal = self._place_knees()
        held_feet = self._feet_that_follow_their_legs()
        self._plan = plan_feet(
            self.motion,
            contacts_of(self.motion),
            Goals.joined([held_feet, self._foot_goals]),
            scene,
            planting.toe_clearance,
            planting.heel_length,
        )
        if actor.volumes:
            self._plan = with_shins_passing(self._plan, self.motion, actor.volumes)
        self.motion = lower_hips(self.motion, self._plan, self.freedom[:, ROOT_SHIFT])
        side = (held_feet.joint == skeleton.ankles[1]).astype(int)
        feet_of_pinned_legs = held_feet[self._has_leg_goal[held_feet.frame, side]]
        self.goals = Goals.joined([self.goals[~is_on_feet], feet_of_pinned_legs, self._kneel()])

    def _kneel(self) -> Goals:
        """Bend the legs now if that puts a knee in the ground, so that the steps see it and lift the body.

        Returns the goals that keep those legs' ankles on the plan meanwhile.
        """
        skeleton = self.motion.skeleton
        if self._above_ground().depths(self.motion)[:, skeleton.knees].max() < -_KNEELING_METRES:
            return Goals.none()
        bent = bend_legs(self.motion, self._plan, self._scene, self._planting.toe_length)
        is_sunk = self._above_ground().depths(bent)[:, skeleton.knees] > 0
        if not is_sunk.any():
            return Goals.none()
        self.motion = bent.patched(self.motion, self.fixed[:, :ROOT_SHIFT], self.fixed[:, ROOT_SHIFT])
        margin = round(_KNEELING_MARGIN_SECONDS * bent.fps)
        is_held = np.zeros((len(bent), len(skeleton)), bool)
        is_held[:, skeleton.ankles] = (
            ndimage.maximum_filter1d(is_sunk, 2 * margin + 1, 0) & ~self._has_leg_goal
        )
        return Goals.of_positions(self.motion, is_held)

    def _place_knees(self) -> Bool[np.ndarray, "frames 2"]:
        """Meet the goals of knees and thighs, which decide where the feet can go. Returns where each is pinned."""
        skeleton = self.motion.skeleton
        leg_goals = self.goals[np.isin(self.goals.joint, skeleton.hips + skeleton.knees)]
        if len(leg_goals):
            tasks = [Pins(Goals.joined([leg_goals, self._foot_goals]))]
            limits = [JointLimits(self.motion, self.compliance), self._above_ground()]
            (self.motion,) = satisfy([self.motion], [self.compliance], tasks, limits)
        is_pinned = np.zeros((len(self.motion), 2), bool)
        side = np.isin(leg_goals.joint, skeleton.parts["right_leg"]).astype(int)
        is_pinned[leg_goals.frame, side] = True
        return is_pinned

    def _feet_that_follow_their_legs(self) -> Goals:
        """Goals that keep a foot as it is wherever its leg is fixed or pinned."""
        skeleton = self.motion.skeleton
        leg_is_fixed = self.fixed[:, skeleton.hips] & self.fixed[:, skeleton.knees]
        is_held = np.zeros((len(self.motion), len(skeleton)), bool)
        is_held[:, skeleton.ankles] = leg_is_fixed | self._has_leg_goal
        keeps_rotation = np.zeros_like(is_held)
        keeps_rotation[:, skeleton.ankles] = leg_is_fixed & self.fixed[:, skeleton.ankles]
        goals = Goals.of_positions(self.motion, is_held)
        return replace(goals, rotation_axes=keeps_rotation[is_held, None].repeat(3, 1))

    def _above_ground(self, index: int = 0) -> AboveGround:
        return AboveGround(self._scene, self._lowest, index)

    def limits(self, index: int) -> list[Limit]:
        leg_reach = LegReach(self.motion, self.compliance, self._plan, index)
        limits = [*super().limits(index), leg_reach, self._above_ground(index)]
        if self.own_body and is_large(head := self.own_body.volumes.hulls["head"]):
            limits.append(HeadAboveGround(head, self._scene, self.motion, self.spans, index))
        return limits

    def completed(self, motion: Motion) -> Motion:
        plan = self._plan
        if self._has_leg_goal.any():
            # Bending a pinned leg again would take its knee off the pin, so there the plan follows the leg.
            strays = (motion.positions[:, motion.skeleton.ankles] - plan.ankles).swapaxes(0, 1)
            eased = smoothest(EASE_SECONDS * motion.fps, strays, EXACT * self._has_leg_goal.T)
            plan = replace(plan, ankles=plan.ankles + eased.swapaxes(0, 1))
        motion = bend_legs(motion, plan, self._scene, self._planting.toe_length)
        motion = _with_toe_rotations(motion, self._foot_goals)
        return motion.patched(self._keyed_motion, self.fixed[:, :ROOT_SHIFT], self.fixed[:, ROOT_SHIFT])


def _with_toe_rotations(motion: Motion, goals: Goals) -> Motion:
    """The motion with its toes' pinned rotations, which move no other joint and so are set last."""
    goals = goals[np.isin(goals.joint, motion.skeleton.toes) & goals.rotation_axes.any(1)]
    if not len(goals):
        return motion
    feet = parent_rotations(motion, goals.frame, goals.joint)
    wanted = motion.rotations.copy()
    wanted[goals.frame, goals.joint] = quaternions.multiply(
        quaternions.inverse(feet), goals.nearest_rotations(motion)
    )
    is_pinned = np.zeros(wanted.shape[:2], bool)
    is_pinned[goals.frame, goals.joint] = True
    return replace(
        motion, rotations=eased_onto(motion.rotations, wanted, is_pinned, EASE_SECONDS * motion.fps)
    )
