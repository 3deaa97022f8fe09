"""Loops as Blender keys them, with a closing frame that repeats the first, and as the engine holds them."""

from dataclasses import replace

import numpy as np

from ..body.motion import Motion


def as_loop(motion: Motion) -> Motion:
    """The motion without its closing frame, and with the travel up to that as its stride."""
    return replace(motion[:-1], stride=motion.root[-1] - motion.root[0])


def with_closing_frame(loop: Motion) -> Motion:
    """One frame longer, and with no stride. The last frame is the first, moved on by one cycle's travel."""
    return replace(loop.cycled(np.arange(len(loop) + 1)), stride=None)
