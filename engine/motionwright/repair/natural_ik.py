"""Natural IK: a whole pose from a few pins. D-Flow finds likely poses near them, and the solve makes them exact."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from ..body import quaternions
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import ANKLES, CONTACT_JOINTS, ELBOWS, FPS, KNEES, OFFSETS, TOES, UP
from ..errors import InputError
from ..pins.goals import Goals
from ..pins.pin import Pin
from ..progress import Progress, silent
from ..seeds import seed_range
from ..solve.solver import solve
from .costs import Placement, tensor
from .dflow import Cost, optimise_source
from .first_guess import rigid_turn
from .masks import within_limits
from .prior import PosePrior, draw_source
from .schedules import REACHING, FlowSchedule

_TURNS = np.radians([0, 0, 0, 0, 70, -70, 180, 0])
"""The headings tried, from the one that fits the pins best. The last start is free to lie down."""
_SOFT_METRES, _RADIAN_IN_METRES = 0.02, 0.15
_UPRIGHT, _STANDING, _BALANCE, _FACING = 0.03, 0.22, 0.6, 0.002
_ON_FLOOR, _FLAT, _FURTHEST = 0.1, 0.015, 1e4
_HINGES = KNEES + ELBOWS


def _may_stand(goals: Goals, foot: tuple[int, int], typical: Motion) -> bool:
    """Whether no pin lifts this foot off the floor."""
    own = goals[np.isin(goals.joint, foot) & goals.position_axes[:, 1]]
    return bool((own.position[:, 1] - own.offset[:, 1] - typical.rest_positions[own.joint, 1] < _FLAT).all())


def _starts(typical: Motion, goals: Goals, count: int, standing: bool) -> Motion:
    """The typical pose at several headings, each moved onto the pins."""
    model, whole = goals.points(typical), goals.position_axes.all(1)
    best = free = typical.rotations[0, 0]
    if whole.sum() > 1:
        here, there = (points[whole] - points[whole].mean(0) for points in (model, goals.position))
        across, along = np.cross(here, there)[:, 1].sum(), (here * there)[:, ::2].sum()
        best = quaternions.multiply(quaternions.yaw(np.arctan2(across, along + 0.02)), best)
        free = quaternions.multiply(rigid_turn(here, there, np.ones(len(here))), free)
    pelvises = quaternions.multiply(quaternions.yaw(_TURNS), best)
    pelvises[-1] = free if whole.sum() > 2 else best
    starts = typical[np.zeros(count, int)]
    starts.rotations[:, 0] = np.resize(pelvises, (count, 4))
    misses = (goals.position - starts.positions[:, goals.joint]) * goals.position_axes
    shifts = misses.sum(1) / np.maximum(goals.position_axes.sum(0), 1)
    # A hand that is pinned high calls for a raised arm, not for a body in the air.
    shifts[:, 1] = np.minimum(shifts[:, 1], 0) if standing else shifts[:, 1]
    return starts.moved(shift=shifts)


def _cost(placement: Placement, goals: Goals, typical: Motion, standing: Bool[np.ndarray, " 2"]) -> Cost:
    """The pins, and what the prior cannot know: where up is, and that people stand on their feet."""
    position, rotation, offset, basis = map(
        tensor, (goals.position, goals.rotation, goals.offset, goals.basis)
    )
    axes = tensor(np.hstack([goals.position_axes, _RADIAN_IN_METRES * goals.rotation_axes]))
    soles, grounded = tensor(typical.rest_positions[CONTACT_JOINTS, 1]), tensor(standing.repeat(2))
    facing, joints = tensor(typical.rotations[0, 0]), goals.joint.tolist()

    def cost(x_1: Tensor) -> Tensor:
        points, world = placement.posed(x_1)
        shifts = points[:, joints] - position
        if goals.offset.any():
            shifts = shifts + quaternions.rotate(world[:, joints], offset)
        turns = (
            quaternions.difference(world[:, joints], rotation) if goals.rotation_axes.any() else 0 * shifts
        )
        errors = (torch.stack([shifts, turns], 2) @ basis.mT).flatten(2) * axes
        missing = (errors.square().sum(-1) + _SOFT_METRES**2).sqrt().sum(-1)
        heights = points[:, CONTACT_JOINTS, 1] - soles
        floating = ((heights.square() + _SOFT_METRES**2).sqrt() * grounded).sum(-1)
        sunk = (_SOFT_METRES - points[..., 1]).clamp(min=0).sum(-1)
        leaning = (points.mean(1) - points[:, CONTACT_JOINTS].mean(1))[:, ::2].square().sum(-1)
        turned = 1 - (placement.pelvis[:, 0] @ facing).square()
        posture = _STANDING * floating + _BALANCE * leaning + _UPRIGHT * placement.tilt() + _FACING * turned
        return 0.3 * (missing + sunk + posture)

    return cost


def _exact(pose: Motion, pins: Sequence[Pin], standing: Bool[np.ndarray, " 2"]) -> Motion:
    """Feet that are near the floor are planted on it, unless that costs a pin."""
    heights = (pose.positions[0] - pose.rest_positions)[CONTACT_JOINTS, 1]
    upright = quaternions.rotate(pose.world_rotations[0, ANKLES], UP)[:, 1] > 0.5
    contacts = (heights < _ON_FLOOR) & (standing & upright).repeat(2)
    world, flat = pose.world_rotations.copy(), np.compress(contacts[::2], ANKLES)
    level = quaternions.yaw(quaternions.heading(world[:, flat]))
    world[:, flat] = world[:, np.compress(contacts[::2], TOES)] = level
    contacts[1::2] |= contacts[::2]
    solved = solve(
        replace(pose, rotations=local_rotations(world), contacts=contacts[None]),
        pins,
        plant=bool(contacts.any()),
    )
    frozen = np.zeros((1, 22), bool)
    for _ in _HINGES:
        rotations = solved.rotations.copy()
        rotations[:, _HINGES] = within_limits(solved.rotations[:, 1:])[:, np.subtract(_HINGES, 1)]
        past = np.linalg.norm(quaternions.difference(rotations, solved.rotations), axis=-1) > 1e-4
        if not (past.any() or (solved.misses and solved.contacts is not None)):
            break
        frozen |= past
        solved = solve(replace(solved, rotations=rotations, contacts=None), pins, plant=False, frozen=frozen)
    return solved


def reach(
    prior: PosePrior,
    pins: Sequence[Pin],
    count: int = 1,
    seed: int = 0,
    *,
    body: Float[np.ndarray, "22 3"] = OFFSETS,
    near: Motion | None = None,
    schedule: FlowSchedule = REACHING,
    progress: Progress = silent,
) -> list[Motion]:
    """`count` poses that meet the pins, best first; the pins' frames are ignored. Unmet pins are in `misses`.

    What the pins leave open of the place and heading is taken from the pose `near`, as is its body.
    """
    seed_range(seed, count)
    if not pins or any(len(Goals.of([replace(pin, until=None)])) > 1 for pin in pins):
        raise InputError("Natural IK needs at least one pin, each with one position or rotation.")
    pins = [replace(pin, frame=0, until=None, name=pin.name or f"The pin on {pin.joint}") for pin in pins]
    goals = Goals.of(pins)
    if abs(goals.position).max() > _FURTHEST:
        raise InputError(f"A pin is more than {_FURTHEST:.0f} m from the origin. Give positions in metres.")
    typical = prior.moments.typical(body if near is None else near.offsets.reshape(-1, 22, 3)[0], FPS)
    if near is not None:
        typical = typical.moved(float(quaternions.heading(near.rotations[0, 0])), near.root[0] * (1, 0, 1))
    standing = np.array([_may_stand(goals, foot, typical) for foot in zip(ANKLES, TOES, strict=True)])

    tries = len(_TURNS) + 2 * (count - 1)
    placement = Placement(_starts(typical, goals, tries, bool(standing.any())))
    drawn = draw_source(tries, seed, schedule.deviation)
    cost = _cost(placement, goals, typical, standing)
    poses, costs, _sources = optimise_source(prior, cost, drawn, schedule, placement.unknowns, progress)
    found, results = placement.motion(within_limits(poses)), []
    for row in np.argsort(costs):
        results.append(_exact(found[row : row + 1], pins, standing))
        if sum(not result.misses for result in results) == count:
            break
    return sorted(
        results,
        key=lambda pose: round(sum(miss.metres for miss in pose.misses), 2) + 1e-3 * bool(pose.misses),
    )[:count]
