"""Natural IK: a whole pose from a few pins. D-Flow finds likely poses near them, and the solve makes them exact."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.floor import sole_heights
from ..body.kinematics import local_rotations
from ..body.motion import DEFAULT_FPS, Motion
from ..body.skeleton import ANKLES, ELBOWS, HORIZONTAL, KNEES, OFFSETS, PELVIS, TOES, UP, XZ
from ..errors import InputError
from ..finishing.finish import CAPTURED, finish
from ..pins.goals import Goals
from ..pins.pin import Pin
from ..progress import Progress, silent
from ..seeds import seed_range
from .costs import met_pins
from .dflow import optimise_source
from .first_guess import rigid_turn
from .free_roots import FreeRoots
from .masks import below_pelvis, within_limits
from .prior import PosePrior, draw_source
from .schedules import REACHING, FlowSchedule

_TURNS = np.radians([0, 0, 0, 0, 70, -70, 180, 0])
"""The headings tried, from the one that fits the pins best. The last start is free to lie down."""
_STARTS_PER_FURTHER_POSE = 2
"""Some starts end in poses that miss a pin."""
_KEPT_HEADING = 0.02
"""Square metres. Pins that are closer together than about its root leave the heading as it was."""
_LIFTED_METRES = 0.015
"""A pin that holds a foot higher over its standing height than this lifts it."""
_NEAR_FLOOR_METRES = 0.1
"""A foot that the prior leaves lower than this is planted."""
_UPRIGHT_FOOT = 0.5
"""The least height of a planted foot's up axis."""
_PAST_LIMIT_RADIANS = 1e-4
"""Less is rounding."""
_FURTHEST_METRES = 1e4
"""The prior works in float32, which has no millimetres left beyond this."""
_HINGES = KNEES + ELBOWS

Feet = Bool[np.ndarray, " 2"]


def _may_stand(goals: Goals, typical: Motion) -> Feet:
    """Whether no pin lifts each foot off the floor."""
    heights = goals.position[:, 1] - goals.offset[:, 1] - typical.rest_positions[goals.joint, 1]
    lifted_joints = goals.joint[goals.fixes_height & (heights >= _LIFTED_METRES)]
    return ~(np.isin(ANKLES, lifted_joints) | np.isin(TOES, lifted_joints))


def _starting_pelvises(typical: Motion, goals: Goals) -> Float[np.ndarray, "turns 4"]:
    """The typical pelvis at each of `_TURNS`, about the heading that lays the body best on the pins."""
    pelvis = typical.rotations[0, PELVIS]
    is_whole = goals.position_axes.all(1)
    if is_whole.sum() < 2:
        return quaternions.multiply(quaternions.yaw(_TURNS), pelvis)
    on_body = goals.points(typical)[is_whole]
    on_body = on_body - on_body.mean(0)
    pinned = goals.position[is_whole] - goals.position[is_whole].mean(0)
    across = np.cross(on_body, pinned)[:, 1].sum()
    along = (on_body * pinned)[:, XZ].sum()
    turns = quaternions.yaw(_TURNS + np.arctan2(across, along + _KEPT_HEADING))
    if is_whole.sum() > 2:
        turns[-1] = rigid_turn(on_body, pinned, np.ones(len(pinned)))
    return quaternions.multiply(turns, pelvis)


def _starts(typical: Motion, goals: Goals, count: int, may_stand: Feet) -> Motion:
    """The typical pose at several headings, each moved onto the pins."""
    starts = typical[np.zeros(count, int)]
    starts.rotations[:, PELVIS] = np.resize(_starting_pelvises(typical, goals), (count, 4))
    misses = (goals.position - starts.positions[:, goals.joint]) * goals.position_axes
    shifts = misses.sum(1) / np.maximum(goals.position_axes.sum(0), 1)
    if may_stand.any():
        # A hand that is pinned high calls for a raised arm, not for a body in the air.
        shifts[:, 1] = np.minimum(shifts[:, 1], 0)
    return starts.moved(shift=shifts)


def _with_feet_down(pose: Motion, may_stand: Feet) -> Motion:
    """The pose with contacts for the feet that are near the floor, and those whose heels are laid flat."""
    is_upright = quaternions.rotate(pose.world_rotations[0, ANKLES], UP)[:, 1] > _UPRIGHT_FOOT
    is_low = sole_heights(pose)[0].reshape(2, 2) < _NEAR_FLOOR_METRES
    heels, toes = (is_low & (may_stand & is_upright)[:, None]).T

    world = pose.world_rotations.copy()
    flat_ankles = np.compress(heels, ANKLES)
    level = quaternions.yaw(quaternions.heading(world[:, flat_ankles]))
    world[:, flat_ankles] = level
    world[:, np.compress(heels, TOES)] = level
    contacts = np.column_stack([heels, heels | toes]).reshape(1, -1)
    return replace(pose, rotations=local_rotations(world), contacts=contacts)


def _exact(pose: Motion, goals: Goals, may_stand: Feet) -> Motion:
    """The pose on its pins with no hinge backwards. Feet near the floor are planted, unless that costs a pin."""
    pose = _with_feet_down(pose, may_stand)
    is_planted = bool(contacts_of(pose).any())
    solved = finish(pose, CAPTURED, goals=goals, plant=is_planted)
    frozen = np.zeros(pose.rotations.shape[:2], bool)
    for _ in _HINGES:
        rotations = solved.rotations.copy()
        rotations[:, _HINGES] = below_pelvis(rotations, within_limits(rotations[:, 1:]))[:, _HINGES]
        past = (
            np.linalg.norm(quaternions.difference(rotations, solved.rotations), axis=-1) > _PAST_LIMIT_RADIANS
        )
        if not (past.any() or (solved.misses and is_planted)):
            break
        frozen |= past
        is_planted = False
        limited = replace(solved, rotations=rotations, contacts=None)
        solved = finish(limited, CAPTURED, goals=goals, frozen=frozen, plant=False)
    return solved


def _goals_of(pins: Sequence[Pin]) -> Goals:
    """The pins, all on frame 0."""
    pins = [replace(pin, frame=0, until=None, name=pin.name or f"The pin on {pin.joint}") for pin in pins]
    if not pins or any(len(Goals.of([pin])) > 1 for pin in pins):
        raise InputError("Natural IK needs at least one pin, each with one position or rotation.")
    goals = Goals.of(pins)
    if abs(goals.position).max() > _FURTHEST_METRES:
        raise InputError(
            f"A pin is more than {_FURTHEST_METRES:.0f} m from the origin. Give positions in metres."
        )
    return goals


def _badness(pose: Motion) -> tuple[float, bool]:
    """Sorts by the whole centimetres missed, so that the prior's order holds among poses that miss alike."""
    return round(sum(miss.metres for miss in pose.misses), 2), bool(pose.misses)


def reach(
    prior: PosePrior,
    pins: Sequence[Pin],
    count: int = 1,
    seed: int = 0,
    *,
    body: Float[np.ndarray, "joints 3"] = OFFSETS,
    near: Motion | None = None,
    schedule: FlowSchedule = REACHING,
    progress: Progress = silent,
) -> list[Motion]:
    """`count` poses that meet the pins, best first; the pins' frames are ignored. Unmet pins are in `misses`.

    What the pins leave open of the place and heading is taken from the pose `near`, as is its body.
    """
    seed_range(seed, count)
    goals = _goals_of(pins)
    if near is None:
        typical = prior.moments.typical(body, DEFAULT_FPS)
    else:
        typical = prior.moments.typical(near.offsets.reshape(-1, *OFFSETS.shape)[0], DEFAULT_FPS)
        typical = typical.moved(float(near.headings[0]), near.root[0] * HORIZONTAL)
    may_stand = _may_stand(goals, typical)

    tries = len(_TURNS) + _STARTS_PER_FURTHER_POSE * (count - 1)
    roots = FreeRoots(_starts(typical, goals, tries, may_stand))
    cost = met_pins(roots, goals, typical, may_stand)
    drawn = draw_source(tries, seed, schedule.deviation)
    found = optimise_source(
        prior, cost, drawn, schedule, pelvis=roots.pelvis_states, others=roots.unknowns, progress=progress
    )

    candidates = roots.motion(within_limits(found.poses))
    poses = []
    for row in np.argsort(found.losses):
        poses.append(_exact(candidates[row : row + 1], goals, may_stand))
        if sum(not pose.misses for pose in poses) == count:
            break
    return sorted(poses, key=_badness)[:count]
