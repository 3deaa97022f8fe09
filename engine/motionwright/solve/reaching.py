"""Bending the body onto its pins, within its joint limits and without pulling a held foot off its place."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.arrays import cross, dot, length
from ..body.motion import Motion
from ..body.skeleton import HIPS, LINEAGE, PARENTS
from ..pins.goals import Goals
from .feet import Footing
from .limits import LOWER, UPPER
from .newton import GIVE, Rows, goal_rows, newton_step
from .posing import ROOT_SHIFT

_EXACT = np.repeat([1e-4, 1e-3], 3)
_LEG_SLACK, _LIMIT_SLACK = 1e-3, 0.02
_STEPS, _FINISHING_STEPS, _ATTEMPTS = 30, 8, 4
_WORTH_FINISHING = np.repeat([0.07, 0.15], 3)
"""A pin this close is met even if that takes a heel off the floor or a joint a little past its limit."""


def _limit_rows(
    motion: Motion, excess: Float[np.ndarray, "frames 22 3"], active: np.ndarray, rotvecs: np.ndarray
) -> Rows:
    """`excess` is how far each component is past its nearer limit, signed like the component."""
    frame, joint, axis = np.nonzero(active)
    rotvec, along = rotvecs[frame, joint], np.eye(3)[axis]
    # Of Log, to second order.
    gradient = along + cross(rotvec, along) / 2 + cross(rotvec, cross(rotvec, along)) / 11
    torque = quaternions.rotate(motion.world_rotations[frame, np.take(PARENTS, joint)], gradient)
    none = np.zeros_like(torque)
    return Rows(
        frame, np.eye(22, dtype=bool)[joint], none, none, torque, -excess[active], np.full(len(frame), 1e-4)
    )


def _leg_rows(
    hips: np.ndarray, footing: Footing, excess: Float[np.ndarray, "frames 2"], active: np.ndarray
) -> Rows:
    """Pull each hip towards its held ankle. A planted foot holds harder than a pin, a pinned one like a pin."""
    frame, outward = np.nonzero(active)[0], (hips - footing.ankles)[active]
    softness = np.where(footing.pinned[active], 0.2, 0.002) * excess[active] ** 2 + 1e-7
    chain, force = LINEAGE[np.zeros_like(frame)], outward / length(outward)
    return Rows(frame, chain, hips[active], force, np.zeros_like(force), -excess[active], softness)


def _within_bounds(motion: Motion, goals: Goals, give: np.ndarray, footing: Footing | None) -> Motion:
    """Newton steps with an active set: a limit joins when it is broken and leaves when it no longer pushes."""
    rotvecs = quaternions.log(motion.rotations)
    lower, upper = np.minimum(LOWER, rotvecs), np.maximum(UPPER, rotvecs)
    limits: Bool[np.ndarray, "frames 22 3"] = np.zeros(rotvecs.shape, bool)
    legs: Bool[np.ndarray, "frames 2"] = np.zeros((len(motion), 2), bool)
    shiftable = give[:, ROOT_SHIFT, :1] > 0.7 * GIVE[ROOT_SHIFT, 0]  # beside a fixed frame, a pull would jolt
    history = [np.inf] * 3
    for _ in range(_STEPS):
        errors, high = goals.errors(motion), 2 * rotvecs > lower + upper
        excess = rotvecs - np.where(high, upper, lower)
        broken = (np.where(high, excess, -excess) > _LIMIT_SLACK) & (give[:, :22] > 0)
        limits |= broken
        conditions = [goal_rows(motion, goals, errors), _limit_rows(motion, excess, limits, rotvecs)]
        stretched = np.zeros_like(legs)
        if footing:
            hips = motion.positions[:, HIPS]
            overreach = length(hips - footing.ankles)[..., 0] - footing.reach
            stretched = (overreach > _LEG_SLACK) & footing.held & shiftable
            legs |= stretched
            conditions.append(_leg_rows(hips, footing, overreach, legs))
        if (abs(errors) < 10 * _EXACT).all() and not broken.any() and not stretched.any():
            break
        history.append(sum(abs(rows.residual).sum() for rows in conditions))
        nearly = (abs(errors) < _WORTH_FINISHING / 2).all() and not broken.any()
        gain = abs(history[-2] / history[-1] - 1)
        if gain < (0.25 if nearly and len(history) > 6 else 0.01) or history[-1] > max(history[-4:-1]):
            break
        motion, pushes = newton_step(motion, conditions, give)
        limits[limits] = (pushes[1] < 0) == high[limits]
        legs[legs] = pushes[2] < 0 if footing else False
        rotvecs = quaternions.log(motion.rotations)
    return motion


def _far(goals: Goals, motion: Motion) -> list[str]:
    """The pins that are not worth finishing, those furthest away first."""
    errors = abs(goals.errors(motion))
    rows = np.flatnonzero((errors > _WORTH_FINISHING).any(1))
    return list(dict.fromkeys(goals.label[rows[np.argsort(-errors[rows, :3].max(1))]]))


def _given_up(goals: Goals, motion: Motion, labels: list[str]) -> Goals:
    """These pins ask only to stay where they got to, so that meeting the rest does not undo them."""
    stay = np.isin(goals.label, labels)[:, None]
    return replace(
        goals,
        position=np.where(stay, goals.points(motion), goals.position),
        rotation=np.where(stay, motion.world_rotations[goals.frame, goals.joint], goals.rotation),
    )


def _finished(motion: Motion, goals: Goals, give: np.ndarray) -> Motion:
    worst = np.inf
    for _ in range(_FINISHING_STEPS):
        errors = goals.errors(motion)
        before, worst = worst, dot(errors, errors).sum()
        if (abs(errors) < _EXACT).all() or worst > 0.9 * before:
            break
        motion, _pushes = newton_step(motion, [goal_rows(motion, goals, errors)], give)
    return motion


def reached(
    motion: Motion, goals: Goals, give: Float[np.ndarray, "frames 23 3"], footing: Footing | None
) -> Motion:
    """The motion with every goal met that can be; the body stretches towards the others as far as it may."""
    for _ in range(_ATTEMPTS):
        motion = _within_bounds(motion, goals, give, footing)
        far = _far(goals, motion)
        if len(far) < 2:
            break
        # One pin that is out of reach stalls the steps for all, so the others get another try without it.
        goals = _given_up(goals, motion, far[:1])
    return _finished(motion, _given_up(goals, motion, far) if far else goals, give)
