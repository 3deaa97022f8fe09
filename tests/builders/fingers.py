"""Reading off a motion which of the library's shapes its hands are in."""

import numpy as np

from motionwright.hands.anatomy import bends_of
from motionwright.hands.hand_shape import SHAPES
from motionwright.hands.library import SHAPE_BENDS


def degrees_from(hands, shape):
    """(frames, 2): how far the furthest joint is from the shape."""
    strays = np.linalg.norm(bends_of(hands) - SHAPE_BENDS[SHAPES.index(shape)], axis=-1)
    return np.degrees(np.nan_to_num(strays).max((-1, -2)))


def nearest_shapes(hands):
    """(frames, 2), by name."""
    return np.array(SHAPES)[np.argmin([degrees_from(hands, shape) for shape in SHAPES], axis=0)]


def largest_step(hands):
    """Degrees that any joint turns from one frame to the next."""
    return np.degrees(np.nanmax(np.linalg.norm(np.diff(bends_of(hands), axis=0), axis=-1)))
