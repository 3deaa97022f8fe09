"""Sampling a block that starts abruptly: it is made alone, and then joined to a pose that it knew nothing of."""

import re
from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.motion import Motion

_SETTLING_SECONDS = 0.5
"""The time over which the difference between the two poses fades out."""
_BLOW = re.compile(
    r"\b(?:(?:get|gets|getting|is|being|takes?) (?:a )?hit|react|(?:punch|kick|slapp|push|shov|stabb)ed|struck)",
    re.IGNORECASE,
)
_EFFECT = re.compile(r"\b(?:stagger|stumbl|knock|fall|collaps|die|dead|doubl)", re.IGNORECASE)


def abrupt_prompt(prompt: str) -> str:
    """The prompt, saying what a blow does if it only names one. The models stand still for half of "get hit"."""
    only_names_a_blow = _BLOW.search(prompt) and not _EFFECT.search(prompt)
    return f"{prompt}, knocked back by the blow" if only_names_a_blow else prompt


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
