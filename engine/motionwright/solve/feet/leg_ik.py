"""Two-bone IK that puts the feet where they were planned, bending each knee in its own plane."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import length
from ...body.easing import upper_envelope
from ...body.motion import Motion
from ...body.skeleton import FORWARD, UP
from ..limits import joint_limits
from ..scene import LEVEL_GROUND, Scene
from .leg_geometry import Legs
from .plan import FootPlan
from .roll import pitch, pitched

Ankles = Float[np.ndarray, "frames 2 3"]
Rotations = Float[np.ndarray, "frames 2 4"]

_LARGEST_DROP_METRES = 0.12
"""Lowering the hips by more would turn a walk into a crouch."""
_DROP_SECONDS = 0.2
TOE_LENGTH_METRES = 0.08
"""From the ball of the foot to the tip of the shoe, for a body whose skin is not known."""
_LARGEST_HEEL_RISE = 0.7
"""Radians."""
_HEEL_RISE_STEPS = 6
"""Each takes the heel up by what the leg is still short of; six leave under a millimetre."""
_ROUNDING_METRES = 1e-5
_SLIPPED_METRES = 0.002
"""A heel or toe that ends further than this from its plan is no longer called planted."""


def lower_hips(motion: Motion, plan: FootPlan, freedom: Float[np.ndarray, " frames"]) -> Motion:
    """The motion with its hips lowered, smoothly and no more than needed, until the held feet are in reach."""
    needed = plan.needed_drops(motion).max(1).clip(0, _LARGEST_DROP_METRES)
    drop = upper_envelope(needed, _DROP_SECONDS * motion.fps) * freedom
    return replace(motion, root=motion.root - drop[:, None] * UP)


def _with_heels_raised(motion: Motion, legs: Legs, plan: FootPlan) -> tuple[Ankles, Rotations]:
    """The planned ankles and feet, on tiptoe where only that keeps a planted toe in reach."""
    ankles = plan.ankles.copy()
    feet = plan.rotations.copy()
    toe_is_down = plan.contacts[..., 1]
    is_too_far = length(ankles - legs.hips)[..., 0] > legs.longest + _ROUNDING_METRES
    rising = toe_is_down & ~plan.pinned & is_too_far
    if not rising.any():
        return ankles, feet
    to_toe = np.broadcast_to(motion.offsets[..., motion.skeleton.toes, :], ankles.shape)[rising]
    toes = ankles[rising] + quaternions.rotate(feet[rising], to_toe)
    rise = np.zeros(len(toes))
    for _ in range(_HEEL_RISE_STEPS):
        shortfall = length(ankles[rising] - legs.hips[rising])[:, 0] - legs.longest[rising]
        rise = (rise + shortfall / length(to_toe)[:, 0]).clip(0, _LARGEST_HEEL_RISE)
        feet[rising] = pitched(plan.rotations[rising], -rise)
        ankles[rising] = toes - quaternions.rotate(feet[rising], to_toe)
    return ankles, feet


def _toes_out_of_ground(
    motion: Motion, ankles: Ankles, feet: Rotations, scene: Scene, toe_length: float
) -> Rotations:
    """The toes' world rotations, bent up as far as keeps their tips out of the ground."""
    toes = motion.skeleton.toes
    world = quaternions.multiply(feet, motion.rotations[:, toes])
    joints = ankles + quaternions.rotate(feet, motion.offsets[..., toes, :])
    tips = joints + toe_length * quaternions.rotate(world, FORWARD)
    under_joints, under_tips = scene.height(np.array([joints, tips]))
    overhangs = under_tips < under_joints - toe_length
    ground = np.where(overhangs, under_joints, np.minimum(under_joints, under_tips))
    room = joints[..., 1] - motion.rest_positions[toes, 1] - ground
    steepest = np.arcsin((-room / toe_length).clip(-1, 0))
    return pitched(world, (steepest - pitch(world)).clip(0))


def bend_legs(
    motion: Motion, plan: FootPlan, scene: Scene = LEVEL_GROUND, toe_length: float | None = None
) -> Motion:
    """The motion with its legs bent to the plan. Its contacts are those that did hold."""
    skeleton = motion.skeleton
    legs = Legs(motion)
    ankles, feet = _with_heels_raised(motion, legs, plan)
    to_ankles = ankles - legs.hips

    # First each knee is bent until the leg is of the right length, then the whole leg is aimed.
    furthest = np.where(plan.held, legs.longest, np.maximum(plan.reach, legs.distance))
    _lower, upper = joint_limits(skeleton)
    deepest_bend = np.maximum(upper[skeleton.knees, 0], legs.bend)
    bend = np.minimum(legs.bend_for(np.minimum(length(to_ankles)[..., 0], furthest)), deepest_bend)
    flex = quaternions.exp(legs.hinges * (bend - legs.bend)[..., None])
    bent_leg = legs.thighs + quaternions.rotate(flex, legs.shins)
    aim = quaternions.between(bent_leg, to_ankles)
    landed = legs.hips + quaternions.rotate(aim, bent_leg)

    world = motion.world_rotations
    thighs = quaternions.multiply(aim, world[:, skeleton.hips])
    shins = quaternions.multiply(quaternions.multiply(aim, flex), world[:, skeleton.knees])
    toes = _toes_out_of_ground(motion, landed, feet, scene, toe_length or TOE_LENGTH_METRES)
    rotations = motion.rotations.copy()
    for joints, parents, children in (
        (skeleton.hips, world[:, np.take(skeleton.parents, skeleton.hips)], thighs),
        (skeleton.knees, thighs, shins),
        (skeleton.ankles, shins, feet),
        (skeleton.toes, feet, toes),
    ):
        rotations[:, joints] = quaternions.multiply(quaternions.inverse(parents), children)

    heel_slipped = length(landed - plan.ankles) > _SLIPPED_METRES
    toe_slipped = length(landed - ankles) > _SLIPPED_METRES
    held = plan.contacts & ~np.concatenate([heel_slipped, toe_slipped], -1)
    return replace(motion, rotations=rotations, contacts=held.reshape(-1, 4))
