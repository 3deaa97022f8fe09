"""Fingers for a finished shot, for the part of a motion that was made again, and for any other motion."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool

from ..body.motion import Motion
from ..body.skeleton import SIDES
from ..errors import InputError
from ..finishing.fitting import Body
from ..hands.fingers import HandPlan, with_fingers, with_fingers_after, with_fingers_again
from ..hands.hand_shape import HandShape
from ..hands.tracks import Activity
from ..pins.pin import KeyPose
from ..solve.scene import Scene
from .blocks import Block, Prompt, frames_of, plan_blocks
from .directions import Direction
from .terrain import ground_under

_HELD_SECONDS = 0.5
"""Fingers that kept still for this long at the end of a motion are held in a pose."""


def _actions_laid_over(block: Block) -> tuple[str, ...]:
    """Those that the user asked for. A layer with parts of its own only poses an arm that carries something."""
    return tuple(layer.prompt for layer in block.layers if not layer.parts)


def _activities(blocks: Sequence[Block], start: int, stop: int) -> list[Activity]:
    """The blocks, sharing these frames by their lengths."""
    return [
        Activity(block.prompt, frames, block.held, _actions_laid_over(block))
        for block, frames in zip(blocks, frames_of(blocks, start, stop), strict=True)
        if frames.start < frames.stop
    ]


def body_directions(directions: Sequence[Direction]) -> list[Direction]:
    """Those that bear on the body, and not only on its fingers."""
    return [direction for direction in directions if not isinstance(direction, HandShape)]


def _plan(
    activities: list[Activity], directions: Sequence[Direction], scene: Scene, seed: int, body: Body | None
) -> HandPlan:
    shapes = [each for each in directions if isinstance(each, HandShape)]
    key_poses = [each for each in directions if isinstance(each, KeyPose) and each.pose.hands is not None]
    return HandPlan(activities, shapes, scene, seed, key_poses, body.resting_hands if body else None)


def shot_with_fingers(
    motion: Motion,
    blocks: Sequence[Block],
    directions: Sequence[Direction],
    scene: Scene,
    seed: int,
    after: Motion | None,
    body: Body,
) -> Motion:
    """A new clip with its fingers, which go on from those of the motion that it comes `after`."""
    plan = _plan(_activities(blocks, 0, len(motion)), directions, scene, seed, body)
    if after is None or after.hands is None:
        return with_fingers(motion, plan)
    before = after.hands[-max(1, round(_HELD_SECONDS * after.fps)) :]
    return with_fingers_after(motion, plan, before)


def regenerated_with_fingers(
    motion: Motion,
    hidden: Bool[np.ndarray, "frames joints"],
    blocks: Sequence[Block],
    directions: Sequence[Direction],
    scene: Scene,
    seed: int,
    body: Body | None,
) -> Motion:
    """The motion with new fingers wherever a wrist was made again.

    One that had no fingers gets them only if all its frames are new, or if a shape is asked for.
    """
    is_new = hidden[:, motion.skeleton.wrists]
    if not is_new.any():
        return motion
    first, last = np.flatnonzero(is_new.any(1))[[0, -1]]
    plan = _plan(_activities(blocks, first, last + 1), directions, scene, seed, body)
    if motion.hands is not None:
        return with_fingers_again(motion, plan, is_new)
    return with_fingers(motion, plan) if plan.shapes or is_new.any(1).all() else motion


def add_hands(
    motion: Motion, prompt: Prompt, pins: Sequence[Direction], seed: int, body: Body | None, overwrite: bool
) -> Motion:
    """The motion with fingers for the actions of the prompt, or for what the body does if there is none."""
    if body_directions(pins):
        raise InputError("Only a HandShape can direct the fingers of a motion that is already made.")
    motion.check_no_gaps()
    activities = _activities(plan_blocks(prompt, None), 0, len(motion))
    plan = _plan(activities, pins, ground_under(motion), seed, body)
    if motion.hands is None or overwrite:
        return with_fingers(motion, plan)
    everywhere = np.ones((len(motion), len(SIDES)), bool)
    return with_fingers_again(motion, plan, everywhere)
