"""A set's idle: a loop that stands at the origin, facing the front. Other clips start and end on its first frame."""

from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.events import feet_down
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HORIZONTAL
from ..body.twisting import SIDE_ON, chest_headings, mean_heading
from ..directing.loop_seam import with_stride
from .studio import Studio

_SECONDS = 6.0
"""Two breaths, and one shift of weight from foot to foot and back."""
_TAKES = 3
"""To choose from. Some wander, or stare at the floor."""


def idle_loop(studio: Studio, prompt: str, seed: int, seconds: float | None = None) -> Motion:
    """The best of a few takes, starting on a frame with both feet down."""
    loop = min(studio.takes(prompt, seed, _TAKES, seconds or _SECONDS, loop=True), key=_faults)
    loop = _from_frame(with_stride(loop, np.zeros(3)), _most_usual_frame(loop)).centred()
    chest = mean_heading(chest_headings(loop))
    gaze = mean_heading(quaternions.heading(loop.world_rotations[:, loop.skeleton.index("head")]))
    return loop.moved(-(gaze if abs(np.angle(np.exp(1j * (chest - gaze)))) > SIDE_ON else chest))


def _faults(loop: Motion) -> float:
    """Metres that it wanders, plus the sine of the angle by which it looks down."""
    assert loop.stride is not None
    wandering = np.linalg.norm(np.ptp(loop.root * HORIZONTAL, axis=0)) + np.linalg.norm(loop.stride)
    line_of_sight = quaternions.rotate(loop.world_rotations[:, loop.skeleton.index("head")], FORWARD)
    return float(wandering + max(-line_of_sight[:, 1].mean(), 0))


def _most_usual_frame(loop: Motion) -> int:
    """The one nearest to the mean pose, among those with most feet down."""
    poses = loop.positions - loop.root[:, None] * HORIZONTAL
    unusualness = np.linalg.norm(poses - poses.mean(0), axis=-1).mean(1)
    return int((unusualness - feet_down(loop).sum(1)).argmin())


def _from_frame(loop: Motion, first: int) -> Motion:
    return replace(loop.cycled(first + np.arange(len(loop))), stride=loop.stride)
