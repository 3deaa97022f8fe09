"""Choosing the stance of each direction, all together.

Three wishes pull against each other. Legs must not cross, which asks for hips that turn towards the travel or feet
set wide. Wide feet pull the hips down into a lunge. And a game blends neighbours joint by joint, which skates if
their hips and knees point too differently. So the blends are made here as a game makes them, and measured.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from jaxtyping import Bool, Float
from scipy.optimize import least_squares

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, LEFT, PELVIS
from .blending import blended
from .legs import planned_contacts, with_legs
from .redirecting import Course, Pose, Stance

_ROUNDS = 14
"""Of the search. Later ones change no stance by more than a centimetre or a degree."""
_SETTLED_SHARE = 0.005
"""The search ends when a round takes less than this off the cost."""
_NUDGE = 1e-4
"""Metres or radians, for the finite differences."""
_FIRST_STEPS = Stance(0.1, 0.1, 0.1, 0.03, 0.03, 0.02, 0.02)
"""Changes to a stance over which its costs are about linear."""

_SKATE_SPEED = 0.08
"""Metres a second of a blend's planted feet that cost 1."""
_ALLOWED_SKATE_SPEED = 0.075
"""Of their mean along the floor."""
_ALLOWED_WITH_SINKING_SPEED = 0.088
"""Of their mean in all directions. A blend's foot also dips, and at a run that cannot be helped."""
_OVER_SKATE_SPEED = 0.004
"""Each so much by which a mean is over its allowed speed costs 1 more."""
_APART_METRES = 0.045
"""The least by which the left ankle stays left of the right, as the hips see them."""
_LEG_THICKNESS_SHARE = 0.68
"""Of the width of the hips: the least distance between the knees, the shins or the feet."""
_CROSSING_METRES = 0.004
"""Each so much by which legs are nearer than those costs 1."""
_CROSSOVER_METRES = 0.12
"""Each so much by which one foot steps across the other, as seen from the front, costs 1."""
_DROP_METRES = 0.05
"""Of the hips, which costs 1."""
_EASY_SPREAD_METRES = 0.7
"""The length of an ordinary step."""
_SPREAD_METRES = 0.15
"""Each so much by which the feet are further apart than is easy costs 1."""
_KNEES_FROM_HIPS = np.radians(25)
"""An angle between them that costs 1."""
_SCALES = Stance(np.radians(60), np.radians(25), np.radians(90), 0.3, 0.3, 0.06, 0.06)
"""The value of each part of a stance that costs 1."""


def choose_stances(courses: Sequence[Course]) -> list[Stance]:
    """A stance for each course. The courses go evenly round the circle from the front, and are of one gait."""
    free = [number for number, course in enumerate(courses) if course.stride[0] != 0]
    first_guesses = np.array([_first_guess(course) for course in courses])
    pose_of = cache(lambda number, stance: courses[number].pose(stance))

    def stances_of(unknowns: np.ndarray) -> np.ndarray:
        stances = first_guesses.copy()
        stances[free] = unknowns.reshape(len(free), -1)
        return stances

    def costs_of(stances: np.ndarray) -> Float[np.ndarray, "courses costs"]:
        poses = [pose_of(number, Stance(*row)) for number, row in enumerate(stances.tolist())]
        return _costs(courses, stances, poses)

    best = least_squares(
        lambda unknowns: costs_of(stances_of(unknowns)).ravel(),
        first_guesses[free].ravel(),
        lambda unknowns: _jacobian(costs_of, stances_of(unknowns), free),
        x_scale=np.tile(_FIRST_STEPS, len(free)),
        ftol=_SETTLED_SHARE,
        max_nfev=_ROUNDS,
    )
    return [Stance(*row) for row in stances_of(best.x).tolist()]


def _jacobian(
    costs_of: Callable[[np.ndarray], np.ndarray], stances: Float[np.ndarray, "courses parts"], free: list[int]
) -> Float[np.ndarray, "costs unknowns"]:
    """By finite differences. A stance bears only on its own costs and on the blend before, so half move at once."""
    costs = costs_of(stances)
    slopes = np.zeros((*costs.shape, *stances.shape))
    for first, part in np.ndindex(2, stances.shape[1]):
        every_other = np.array([number for number in free if number % 2 == first])
        nudged = stances.copy()
        nudged[every_other, part] += _NUDGE
        changes = (costs_of(nudged) - costs) / _NUDGE
        for affected in (every_other, every_other - 1):
            slopes[affected, :, every_other, part] = changes[affected]
    return slopes[:, :, free].reshape(costs.size, -1)


def _first_guess(course: Course) -> Stance:
    """Hips turned part of the way to the line of travel, and feet just wide enough for that."""
    left, _, ahead = course.stride / course.gait.stride_metres
    hips = np.radians(25) * left * (1 if ahead >= 0 else -0.3)
    hips_left = quaternions.rotate(quaternions.yaw(np.float64(hips)), LEFT)
    ankles = course.pose(Stance()).ankles
    overlap = max(_APART_METRES - ((ankles[:, 0] - ankles[:, 1]) * hips_left).sum(-1).min(), 0) if left else 0
    return Stance(hips, 0, hips / 2, overlap / 2 * hips_left[0], overlap / 2 * hips_left[2])


def _costs(
    courses: Sequence[Course], stances: Float[np.ndarray, "courses parts"], poses: Sequence[Pose]
) -> Float[np.ndarray, "courses costs"]:
    joined = Pose(*map(np.concatenate, zip(*poses, strict=True)))
    gait = courses[0].gait
    frames = len(gait.loop)
    rotations = np.tile(quaternions.IDENTITY, (len(joined.root), len(gait.loop.skeleton), 1))
    rotations[:, PELVIS] = joined.pelvis
    pelvises = Motion(joined.root, rotations, gait.loop.fps, offsets=gait.loop.offsets)
    is_down = np.tile(gait.footwork.is_down, (len(courses), 1))
    loops = with_legs(pelvises, joined.ankles, joined.feet, joined.knees_turn, is_down)

    def by_course(values: np.ndarray) -> np.ndarray:
        return values.reshape(len(courses), -1)

    left_of_right = by_course((joined.ankles[:, 0] - joined.ankles[:, 1])[:, 0])
    apart, gaps = map(by_course, leg_distances(loops))
    spread = by_course(np.linalg.norm((joined.ankles[:, 0] - joined.ankles[:, 1]) * HORIZONTAL, axis=-1))
    knees_from_hips = by_course(joined.hips_turn - joined.knees_turn.mean(1))
    left_hip, right_hip = gait.loop.offsets[gait.loop.skeleton.hips]
    thickness = _LEG_THICKNESS_SHARE * np.linalg.norm(left_hip - right_hip)
    as_a_mean = 1 / np.sqrt(frames)
    # What the forward loop does, such as a catwalk's crossing, is the gait's style.
    return np.hstack(
        [
            _skating_costs(loops, courses),
            (min(_APART_METRES, apart[0].min()) - apart).clip(0) / _CROSSING_METRES * as_a_mean,
            (min(thickness, gaps[0].min()) - gaps).clip(0) / _CROSSING_METRES * as_a_mean,
            (spread.max(1, keepdims=True) - _EASY_SPREAD_METRES).clip(0) / _SPREAD_METRES,
            (-left_of_right.min(1, keepdims=True)).clip(0) / _CROSSOVER_METRES,
            by_course(joined.drop) / _DROP_METRES * as_a_mean,
            knees_from_hips / _KNEES_FROM_HIPS * as_a_mean,
            stances / _SCALES,
        ]
    )


def leg_distances(motion: Motion) -> tuple[Float[np.ndarray, " frames"], Float[np.ndarray, " frames"]]:
    """How far the left ankle is to the hips' left of the right, and how near the lower legs come."""
    skeleton = motion.skeleton
    knees, ankles, toes = (
        motion.positions[:, joints] for joints in (skeleton.knees, skeleton.ankles, skeleton.toes)
    )
    hips_left = quaternions.rotate(quaternions.yaw(motion.headings), LEFT)
    apart = ((ankles[:, 0] - ankles[:, 1]) * hips_left).sum(-1)
    points = np.stack([knees, (2 * knees + ankles) / 3, (knees + 2 * ankles) / 3, ankles, toes], 2)
    gaps = np.linalg.norm(points[:, 0, :, None] - points[:, 1, None], axis=-1).min((1, 2))
    return apart, gaps


def _skating_costs(loops: Motion, courses: Sequence[Course]) -> Float[np.ndarray, "courses costs"]:
    """Of each loop's blend with the next. `loops` holds them one after another."""
    gait = courses[0].gait
    frames = len(gait.loop)
    blends = blended(loops, loops[np.roll(np.arange(len(loops)), -frames)])
    strides = np.array([course.stride for course in courses])
    strides = (strides + np.roll(strides, -1, axis=0)) / 2

    points = blends.positions[:, loops.skeleton.contact_joints].reshape(len(courses), frames, -1, 3)
    steps = np.diff(points, axis=1, append=points[:, :1] + strides[:, None, None])
    is_held = np.array([_held_steps(course) for course in courses])
    is_held &= np.roll(is_held, -1, axis=0)
    counts = is_held.sum((1, 2))[:, None].clip(1)
    velocities = (steps * is_held[..., None] * loops.fps).reshape(len(courses), -1, 3)
    mean_speeds = np.linalg.norm(velocities * HORIZONTAL, axis=-1).sum(1, keepdims=True) / counts
    with_sinking = np.linalg.norm(velocities, axis=-1).sum(1, keepdims=True) / counts
    return np.hstack(
        [
            (with_sinking - _ALLOWED_WITH_SINKING_SPEED).clip(0, _ALLOWED_WITH_SINKING_SPEED / 2)
            / _OVER_SKATE_SPEED,
            velocities.reshape(len(courses), -1) / _SKATE_SPEED / np.sqrt(counts),
            (mean_speeds - _ALLOWED_SKATE_SPEED).clip(0) / _OVER_SKATE_SPEED,
        ]
    )


def _held_steps(course: Course) -> Bool[np.ndarray, "frames 4"]:
    """Which heels and toes are planted from each frame to the next."""
    contacts = planned_contacts(course.gait.footwork.is_down, course.pitch).reshape(len(course.pitch), -1)
    return contacts & np.roll(contacts, -1, axis=0)
