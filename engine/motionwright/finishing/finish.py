"""`finish`: a motion fitted to its body, on its pins and on the ground. Every path ends with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.motion import Motion
from ..errors import InputError
from ..pins.goals import Goals
from ..solve.actor import Actor, Planting
from ..solve.conditions.above_ground import LIMB_CLEARANCE
from ..solve.extras import MakeConditions
from ..solve.scene import LEVEL_GROUND, Scene
from ..solve.solver import solve_scene
from .fitting import Body, as_it_is, fit_to_body
from .hands_on_ground import with_hands_on_ground

_MOST_LIMIT_ROUNDS = 3
"""Holding one joint at its limit can take the next past its own."""
_CLAMPED_RADIANS = 1e-6


@dataclass(frozen=True)
class Policy:
    """How far the motion is believed where it meets the ground."""

    believes_heights: bool
    """Whether a knee, elbow or wrist may stay as low as it came."""
    toe_clearance: float = 0.0
    """How far a swinging toe is lifted, for a model whose checkpoint says that it drags them."""


GENERATED = Policy(believes_heights=False)
CAPTURED = Policy(believes_heights=True)


def _limb_clearance(source: Motion, policy: Policy, scene: Scene) -> Float[np.ndarray, "frames joints"]:
    if not policy.believes_heights:
        return np.full(source.rotations.shape[:2], LIMB_CLEARANCE)
    heights = source.positions[..., 1] - scene.height(source.positions)
    return np.minimum(heights, LIMB_CLEARANCE)


def _check_within(goals: Goals, frames: int) -> None:
    outside = goals.label[(goals.frame < 0) | (goals.frame >= frames)]
    if len(outside):
        raise InputError(
            f"{outside[0]} lies outside the clip's {frames} frames. Move it, or lengthen the clip."
        )


def _clamped(
    motion: Motion, body: Body, frozen: Bool[np.ndarray, "frames joints"]
) -> tuple[Motion, Bool[np.ndarray, "frames joints"]]:
    """The motion within the rig's own limits, and the rotations that had to change."""
    limited = body.within_limits(motion)
    if limited is motion:
        return motion, np.zeros_like(frozen)
    turns = quaternions.difference(motion.rotations, limited.rotations)
    is_clamped = (abs(turns).max(-1) > _CLAMPED_RADIANS) & ~frozen
    return motion.patched(limited, is_clamped, np.zeros(len(motion), bool)), is_clamped


def _solve_within_limits(actor: Actor, body: Body, scene: Scene) -> Motion:
    """A rig clamps its limited joints whatever the keys say, so those are held and the others meet the goals."""
    start, _is_clamped = _clamped(actor.motion, body, actor.frozen)
    (solved,) = solve_scene([replace(actor, motion=start)], scene)
    for _ in range(_MOST_LIMIT_ROUNDS):
        limited, is_clamped = _clamped(solved, body, actor.frozen)
        if not is_clamped.any():
            break
        actor = replace(actor, motion=limited, frozen=actor.frozen | is_clamped, arm_spacing=0.0)
        (solved,) = solve_scene([actor], scene)
    return solved


def finish(
    motion: Motion,
    policy: Policy,
    body: Body | None = None,
    goals: Goals | None = None,
    scene: Scene = LEVEL_GROUND,
    frozen: Bool[np.ndarray, "frames joints"] | None = None,
    plant: bool = True,
    conditions: Sequence[MakeConditions] = (),
) -> Motion:
    """The motion as it is handed over, with the goals that it could not meet in its `misses`.

    Without a `body` it keeps its proportions. `frozen` marks local rotations to leave exactly as they are, and
    with the pelvis's the root's position. Without `plant` the ground is ignored. A loop stays closed.
    `conditions` make further tasks and limits for the solve.
    """
    body = body or as_it_is(motion)
    goals = goals or Goals.none()
    _check_within(goals, len(motion))
    motion.check_no_gaps()
    if frozen is None:
        frozen = np.zeros(motion.rotations.shape[:2], bool)

    planting = None
    if plant:
        planting = Planting(_limb_clearance(motion, policy, scene), policy.toe_clearance, body.toe_length)
    actor = Actor(
        fit_to_body(motion, body.offsets),
        goals,
        frozen,
        planting,
        conditions=conditions,
        volumes=body.volumes,
        arm_spacing=body.arm_spacing,
    )
    solved = _solve_within_limits(actor, body, scene)
    if plant and not policy.believes_heights:
        solved, _is_clamped = _clamped(with_hands_on_ground(solved, scene, goals, frozen), body, frozen)
    return replace(solved, misses=goals.misses(solved))
