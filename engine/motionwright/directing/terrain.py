"""Ramps and steps. The models move on level ground; the scene's heights are added before the finish."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..body.floor import footholds
from ..body.motion import Motion
from ..body.skeleton import UP
from ..pins.goals import Goals
from ..solve.scene import LEVEL_GROUND, Scene

_CLIMB_SECONDS = 0.15
"""The time over which the hips take a step's height."""
_LOWEST_STEP_METRES = 0.08
"""Feet that rest closer to zero than this are on a level floor."""
_HIGHEST_STEP_METRES = 0.3
"""How far above the other a foot may be and still stand on something."""


def ground_under(motion: Motion) -> Scene:
    """The ground that a motion's own feet show, so that what is added to it stays on its ramp or platform."""
    if (abs(footholds(motion)[:, 1]) <= _LOWEST_STEP_METRES).all():
        return LEVEL_GROUND
    return Scene(footholds(motion, _HIGHEST_STEP_METRES))


def on_level_ground(goals: Goals, scene: Scene) -> Goals:
    """The goals with their heights taken from the ground under them."""
    heights = np.where(goals.fixes_xz, scene.height(goals.position), 0)
    return replace(goals, position=goals.position - heights[:, None] * UP)


def raise_onto_ground(motion: Motion, scene: Scene) -> Motion:
    """A motion that was made on level ground, with its root lifted by the ground under it."""
    if scene.is_level:
        return motion
    heights = ndimage.gaussian_filter1d(
        scene.height(motion.root), _CLIMB_SECONDS * motion.fps, mode="nearest"
    )
    lifted = motion.moved(shift=heights[:, None] * UP)
    if motion.stride is None:
        return lifted
    climb = scene.height(motion.root[0] + motion.stride) - scene.height(motion.root[0])
    return replace(lifted, stride=motion.stride + climb * UP)
