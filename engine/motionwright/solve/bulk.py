"""Room for a thick trunk on the ground, and for thick legs to pass each other."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import unit
from ..body.contacts import contacts_of
from ..body.easing import freedom, upper_envelope
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, LEFT, PELVIS, UP
from ..body.volumes import TRUNK, Volumes
from .conditions.head_above_ground import is_large
from .feet.plan import FootPlan
from .scene import Scene

_USUAL_HALF_SIZE = np.array([0.18, 0.14, 0.14])
"""In metres, of the thickest part that a motion made for a person has room for."""
_GIVE_METRES = 0.01
"""Flesh and clothes are pressed in by this much."""
_MOST_LIFT = 2
"""Times the extra thickness. A body that is sunk further, as in water, is meant to be."""
_UNPLANTING_METRES = 0.1
"""A body that is lifted further takes its feet along, since they would pull it down again."""
_SETTLING_SECONDS = 0.2
"""The lift comes and goes over this long."""
_SHIN_SHARES = np.linspace(0, 1, 5)
"""Of the way from the knee to the ankle, where one shin is tried against the other."""
_SHIN_FULLNESS = 0.85
"""A shin's usual radius, as a share of its widest."""
_WIDEST_SWING_METRES = 0.07
"""A foot that swung out further would be seen to waddle."""
_UPRIGHT = 0.6
"""The height of a part's up axis, above which it neither lies on the ground nor has its legs lying on each other."""
_SWING_SECONDS = 0.2
"""A foot swings out over this long, and back."""


def with_trunk_above_ground(
    motion: Motion,
    volumes: Volumes,
    scene: Scene,
    deepest_lift: float,
    root_freedom: Float[np.ndarray, " frames"],
) -> Motion:
    """The motion lifted where it lies or rolls with its trunk or its head in the ground.

    Each part is taken for an ellipsoid. Those of the trunk have no height, since a skirt may well touch the ground.
    """
    hulls = [volumes.hulls[name] for name in TRUNK]
    half_sizes = [hull.half_size * HORIZONTAL for hull in hulls]
    head = volumes.hulls["head"]
    if not is_large(head):  # A large one would hold the whole body in the air, so the neck bends for it.
        hulls.append(head)
        half_sizes.append(head.half_size)
    joints = [hull.joint for hull in hulls]
    rotations = motion.world_rotations[:, joints]
    ups = quaternions.rotate(quaternions.inverse(rotations), UP)
    if (ups[..., 1] > _UPRIGHT).all():
        return motion

    centres = motion.positions[:, joints] + quaternions.rotate(
        rotations, np.array([hull.centre for hull in hulls])
    )
    below = np.linalg.norm(ups * half_sizes, axis=-1)
    extra = (below - np.linalg.norm(ups * _USUAL_HALF_SIZE, axis=-1)).clip(0)
    sunk = below - _GIVE_METRES - (centres[..., 1] - scene.height(centres))
    needed = np.minimum(sunk, _MOST_LIFT * extra + deepest_lift).max(1).clip(0)
    if not needed.any():
        return motion
    lift = upper_envelope(needed, _SETTLING_SECONDS * motion.fps) * root_freedom
    contacts = contacts_of(motion) & (lift < _UNPLANTING_METRES)[:, None]
    return replace(motion.moved(shift=lift[:, None] * UP), contacts=contacts)


def with_shins_passing(plan: FootPlan, motion: Motion, volumes: Volumes) -> FootPlan:
    """The plan with each foot that is in the air swung out round the other leg. No footprint moves."""
    skeleton = motion.skeleton
    knees = motion.positions[:, skeleton.knees] + (plan.ankles - motion.positions[:, skeleton.ankles]) / 2
    points = knees[:, :, None] + _SHIN_SHARES[:, None] * (plan.ankles - knees)[:, :, None]
    apart = points[:, 0, :, None] - points[:, 1, None]
    to_left = unit(quaternions.rotate(motion.rotations[:, PELVIS], LEFT) * HORIZONTAL)
    sideways = np.einsum("flri,fi->flr", apart, to_left)
    otherwise_squared = (apart**2).sum(-1) - sideways**2
    width = _SHIN_FULLNESS * (
        volumes.hulls["left_shin"].half_size[0] + volumes.hulls["right_shin"].half_size[0]
    )
    # Legs that are crossed are meant to be.
    lacking = (np.sqrt((width**2 - otherwise_squared).clip(0)) - sideways) * (sideways > 0)
    is_upright = quaternions.rotate(motion.rotations[:, PELVIS], UP)[:, 1] > _UPRIGHT
    # A knee moves half as far as its foot.
    levers = (1 + _SHIN_SHARES) / 2
    needed = np.column_stack([(lacking.max(2) / levers).max(1), (lacking.max(1) / levers).max(1)])
    needed = needed.clip(0, _WIDEST_SWING_METRES) * (is_upright[:, None] & ~plan.held)
    if not needed.any():
        return plan
    frames = _SWING_SECONDS * motion.fps
    swings = np.column_stack([upper_envelope(side, frames) for side in needed.T]) * freedom(plan.held, frames)
    return replace(plan, ankles=plan.ankles + (swings * [1, -1])[..., None] * to_left[:, None])
