"""Joining a clip to a pose that it knew nothing of, with no change to its own timing."""

from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.motion import Motion

_SETTLING_SECONDS = 0.5
"""The time over which the difference between the two poses fades out."""


def starting_in(clip: Motion, pose: Motion) -> Motion:
    """The clip, with its first frame moved onto the pose and its last as it was."""
    settling_frames = np.clip(_SETTLING_SECONDS * clip.fps, 1, max(len(clip) - 1, 1))
    fade = 1 - smoothstep(np.arange(len(clip)) / settling_frames)[:, None]
    turns = quaternions.difference(clip.rotations[0], pose.rotations[0])
    return replace(
        clip,
        root=clip.root + fade * (pose.root[0] - clip.root[0]),
        rotations=quaternions.turned(clip.rotations, fade[..., None] * turns),
    )
