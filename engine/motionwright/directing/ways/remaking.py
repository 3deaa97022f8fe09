"""The way of a part of a motion that is made again: it sets off from what is kept, and joins it again."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ...body.easing import EXACT, runs, smoothest
from ...body.motion import Motion
from ...body.skeleton import BODY_PARTS, HIPS, KNEES, PELVIS, UP
from ...finishing.fitting import Body, Proportions, as_body
from ...pins.goals import Goals
from ...sampling.model import TextModel
from ...sets.seat import Seat
from ...solve.key_poses import EASE_SECONDS
from ...solve.scene import LEVEL_GROUND, Scene
from ..acting.script import Script
from ..blocks import Block
from ..paths import Route, ground_of
from ..terrain import floors_underfoot, lifts_for, scene_under
from .places import has_heights, scene_of, soles_of
from .surroundings import Surroundings
from .way import CONTEXT, PlannedWay, Traveller

Mask = Bool[np.ndarray, "frames joints"]
Fill = Callable[[Motion, list[Block], Scene, Goals], Motion]
"""Gives the model's take for a motion, the blocks to sample, the ground under it and the pins."""

_STEP_METRES = 0.1
"""Feet whose floors differ by more are on different steps."""
_AROUND_A_STEP_SECONDS = 0.7
_ON_THE_FLOOR_METRES = 0.12
"""Soles that are mostly further than this from the floor were not made for it."""


def _steady(body: Body) -> Body:
    """The body with one set of proportions. Those of a motion that was read from a rig may vary by frame."""
    return Proportions(
        as_body(body.offsets).offsets, body.toe_length, heel_length=body.heel_length, volumes=body.volumes
    )


def _ground_of(script: Script, motion: Motion, body: Body) -> Scene | None:
    """The set, or else the heights of the routes, if there are either."""
    in_set = scene_of(script.directions, body, soles_of(motion))
    return in_set or (ground_of(script.of_kind(Route)) if has_heights(script.directions) else None)


def _on_steps(motion: Motion, ground: Scene) -> Bool[np.ndarray, " frames"]:
    """The frames on which the motion walks up or down the ground's steps."""
    scene, floor = scene_under(motion, ground)
    floors = floors_underfoot(motion, scene, floor)
    ankles = motion.skeleton.ankles
    soles = motion.positions[:, ankles, 1] - motion.rest_positions[ankles, 1]
    is_stepping = np.ptp(floors, axis=1) > _STEP_METRES
    if not is_stepping.any() or np.median(abs(soles - floors).min(1)[is_stepping]) > _ON_THE_FLOOR_METRES:
        return np.zeros(len(motion), bool)
    return ndimage.maximum_filter1d(is_stepping, 2 * round(_AROUND_A_STEP_SECONDS * motion.fps) + 1)


def in_surroundings(
    script: Script, motion: Motion, hidden: Mask, body: Body, model: TextModel
) -> tuple[Script, Mask]:
    """The script with its set and seat, and what is to be made again.

    A flight of stairs or a stay on a seat that reaches outside the range keeps its legs, so that the two join.
    """
    body = _steady(body)
    surroundings = Surroundings(
        script.directions, body, motion[: max(script.frames.start, 1)], motion.fps, model
    )
    ground = _ground_of(script, motion, body)
    if ground is None and not script.of_kind(Seat):
        return script, hidden
    is_seated = surroundings.is_seated(motion)
    is_committed = is_seated | (_on_steps(motion, ground) if ground else False)
    hidden = hidden.copy()
    has_new_root = hidden[:, PELVIS].copy()
    for run in runs(is_committed):
        if not has_new_root[run].all():
            hidden[run, list(BODY_PARTS["lower_body"])] = False

    script = replace(script, blocks=surroundings.on_the_level(script.blocks), directions=surroundings.others)
    takes_the_seat = has_new_root.any() and not (is_seated & ~hidden[:, PELVIS])[script.frames].any()
    return surroundings.furnished(script, bool(takes_the_seat)), hidden


class Filled(NamedTuple):
    take: Motion
    goals: Goals
    """For the solve."""
    scene: Scene
    asked: Goals
    """Those that are misses if they are not met."""


def _context(motion: Motion, is_kept: Bool[np.ndarray, " frames"]) -> Goals:
    """Goals that tell the way where the body and its legs are, wherever its root is kept."""
    joints = np.zeros(motion.rotations.shape[:2], bool)
    joints[:, [PELVIS, *HIPS, *KNEES]] = is_kept[:, None]
    return Goals.of_motion(motion, joints, is_kept[:, None].repeat(3, 1), CONTEXT)


def _onto_kept_root(take: Motion, original: Motion, is_kept: Bool[np.ndarray, " frames"]) -> Motion:
    misses = np.where(is_kept[:, None], original.root - take.root, 0)
    eased = take.root + smoothest(EASE_SECONDS * take.fps, misses, EXACT * is_kept)
    return replace(take, root=np.where(is_kept[:, None], original.root, eased))


def filled_on_its_way(
    motion: Motion, hidden: Mask, script: Script, unplanned: Filled, fill: Fill, body: Body, model: TextModel
) -> Filled:
    """A take on the ground. `unplanned` has the goals, and the scene for a motion with no set and no heights."""
    body = _steady(body)
    ground = _ground_of(script, motion, body)
    is_kept = ~hidden[:, PELVIS]
    scene, floor = scene_under(motion, ground) if ground else (unplanned.scene, np.zeros(len(motion)))
    if ground is None or is_kept.all() or motion.stride is not None:
        return unplanned._replace(take=fill(motion, list(script.blocks), scene, unplanned.goals), scene=scene)

    lifts = lifts_for(floors_underfoot(motion, scene, floor), motion.fps)
    level = motion.moved(shift=-lifts[:, None] * UP)
    is_known = is_kept | (np.arange(len(motion)) == 0) & ~unplanned.goals.during(0, 1).fixes_xz.any()
    goals = Goals.joined([_context(motion, is_known), unplanned.goals])
    traveller = Traveller(body, soles_of(motion) * (1 - UP) + floor[0] * UP, motion.fps, model)
    way = PlannedWay(script, goals, ground, traveller, len(motion), is_new=False)
    take = fill(level, way.blocks, LEVEL_GROUND, way.level_goals)
    if better := way.corrected(take):
        way = better
        take = fill(level, way.blocks, LEVEL_GROUND, way.level_goals)
    lifted, scene = way.on_ground(take)
    return Filled(
        _onto_kept_root(lifted, motion, is_kept), way.goals, scene, way.still_asked(unplanned.asked, 0)
    )
