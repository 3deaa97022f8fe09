"""Keeping the hands, elbows and knees of a generated body that is down on the floor out of it."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..body.motion import Motion
from ..body.skeleton import ELBOWS, KNEES, WRISTS
from ..pins.goals import Goals
from ..solve.feet import Floor
from ..solve.newton import GIVE, goal_rows, newton_step

_JOINTS, _LOWEST_METRES, _PIN_MARGIN_SECONDS, _STEPS = KNEES + ELBOWS + WRISTS, 0.03, 0.3, 2


def out_of_the_floor(motion: Motion, pins: Goals, floor: Floor) -> Motion:
    """A joint is left alone near its own pins, which may be as low as the user likes."""
    free = np.ones((len(motion), 22), bool)
    free[pins.frame, pins.joint] = False
    free = ndimage.minimum_filter1d(free, 2 * round(_PIN_MARGIN_SECONDS * motion.fps) + 1, 0)
    free[:, np.setdiff1d(range(22), _JOINTS)] = False
    for _ in range(_STEPS):
        depth = (floor(motion.positions) + _LOWEST_METRES - motion.positions[..., 1]) * free
        if depth.max() < _LOWEST_METRES / 2:
            break
        sunk = Goals.of_positions(motion, depth > 0, "y")
        sunk = replace(sunk, position=sunk.position + depth[depth > 0, None] * (0, 1, 0))
        rows = goal_rows(motion, sunk, sunk.errors(motion))
        motion, _pushes = newton_step(motion, [rows._replace(softness=rows.softness + 2e-3)], GIVE[None])
    return motion
