"""`finish`: a motion fitted to its body, on its pins and on the ground. Every path ends with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.placement import Placement
from ..errors import InputError
from ..pins.goals import Goals
from ..solve.actor import Actor, Planting
from ..solve.conditions.above_ground import LIMB_CLEARANCE
from ..solve.conditions.touching import Link
from ..solve.extras import MakeConditions
from ..solve.scene import LEVEL_GROUND, Scene
from ..solve.solver import solve_scene
from .fitting import Body, as_it_is, fit_to_body
from .hands_on_ground import with_hands_on_ground
from .self_touch import SelfTouch
from .touches import find_touches

_MOST_LIMIT_ROUNDS = 3
"""Holding one joint at its limit can take the next past its own."""
_CLAMPED_RADIANS = 1e-6
_DEEPEST_LIFT_METRES = 0.25
"""A model that rolls or falls puts a head or a back up to this far into the ground."""
_THICKEST_SHARE = 0.6
"""Of a joint's standing height. A stubby leg must still be able to bend."""


@dataclass(frozen=True)
class Policy:
    """How far the motion is believed where it meets the ground."""

    believes_heights: bool
    """Whether a knee, elbow or wrist may stay as low as it came."""
    toe_clearance: float = 0.0
    """How far a swinging toe is lifted, for a model whose checkpoint says that it drags them."""


GENERATED = Policy(believes_heights=False)
CAPTURED = Policy(believes_heights=True)


@dataclass(frozen=True, eq=False)
class Draft:
    """One character's motion before the finish, with all that is asked of it. The fields are those of `finish`."""

    motion: Motion
    policy: Policy
    body: Body
    goals: Goals = field(default_factory=Goals.none)
    frozen: Bool[np.ndarray, "frames joints"] | None = None
    plant: bool = True
    conditions: Sequence[MakeConditions] = ()
    placement: Placement = field(default_factory=Placement)


def _limb_clearance(draft: Draft, scene: Scene) -> Float[np.ndarray, "frames joints"]:
    """A limb that is thicker than usual is kept higher by the difference, but never higher than it stands."""
    source = draft.motion
    clearance = np.full(source.rotations.shape[:2], LIMB_CLEARANCE)
    if draft.policy.believes_heights:
        clearance = np.minimum(source.positions[..., 1] - scene.height(source.positions), clearance)
    if draft.body.volumes is None:
        return clearance
    standing = (source.skeleton.lineage @ draft.body.offsets.reshape(-1, len(source.skeleton), 3)[0])[:, 1]
    thickness = np.minimum(draft.body.volumes.thickness, _THICKEST_SHARE * standing)
    return clearance + (thickness - LIMB_CLEARANCE).clip(0)


def _touch_conditions(draft: Draft) -> list[MakeConditions]:
    """What keeps a hand on its hip, its face or the other hand, on a body of another build than the source's."""
    source = draft.motion
    volumes = draft.body.volumes
    if volumes is None:
        return []
    if not draft.policy.believes_heights:
        source = replace(source, offsets=source.skeleton.offsets)
    elif np.array_equal(source.offsets, draft.body.offsets):
        return []
    touches = find_touches(source, volumes)
    return [lambda outset: [SelfTouch(touches, volumes.balls, outset)]] if touches else []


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


def _actor_of(draft: Draft, scene: Scene) -> Actor:
    body = draft.body
    _check_within(draft.goals, len(draft.motion))
    draft.motion.check_no_gaps()
    frozen = np.zeros(draft.motion.rotations.shape[:2], bool) if draft.frozen is None else draft.frozen
    planting = None
    if draft.plant:
        clearance = _limb_clearance(draft, scene.seen_from(draft.placement))
        lift = 0.0 if draft.policy.believes_heights else _DEEPEST_LIFT_METRES
        planting = Planting(clearance, draft.policy.toe_clearance, body.toe_length, body.heel_length, lift)
    start, _is_clamped = _clamped(fit_to_body(draft.motion, body.offsets), body, frozen)
    conditions = [*draft.conditions, *_touch_conditions(draft)]
    return Actor(
        start, draft.goals, frozen, planting, draft.placement, conditions, body.volumes, body.arm_spacing
    )


def _solve_within_limits(
    actors: Sequence[Actor], bodies: Sequence[Body], scene: Scene, links: Sequence[Link]
) -> list[Motion]:
    """A rig clamps its limited joints whatever the keys say, so those are held and the others meet the goals."""
    solved = solve_scene(actors, scene, links)
    for _ in range(_MOST_LIMIT_ROUNDS):
        clamped = list(map(_clamped, solved, bodies, [actor.frozen for actor in actors]))
        if not any(is_clamped.any() for _limited, is_clamped in clamped):
            break
        actors = [
            replace(actor, motion=limited, frozen=actor.frozen | is_clamped, arm_spacing=0.0)
            for actor, (limited, is_clamped) in zip(actors, clamped, strict=True)
        ]
        solved = solve_scene(actors, scene, links)
    return solved


def finish_together(
    drafts: Sequence[Draft], scene: Scene = LEVEL_GROUND, links: Sequence[Link] = ()
) -> list[Motion]:
    """The motions of several characters, finished in one solve. Each stays in its own space."""
    actors = [_actor_of(draft, scene) for draft in drafts]
    solved = _solve_within_limits(actors, [draft.body for draft in drafts], scene, links)
    finished = []
    for draft, actor, motion in zip(drafts, actors, solved, strict=True):
        if draft.plant and not draft.policy.believes_heights:
            laid = with_hands_on_ground(motion, scene.seen_from(draft.placement), draft.goals, actor.frozen)
            motion, _is_clamped = _clamped(laid, draft.body, actor.frozen)
        finished.append(replace(motion, misses=draft.goals.misses(motion)))
    return finished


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
    draft = Draft(motion, policy, body or as_it_is(motion), goals or Goals.none(), frozen, plant, conditions)
    (finished,) = finish_together([draft], scene)
    return finished
