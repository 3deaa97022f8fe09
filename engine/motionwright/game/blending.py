"""Mixing clips as a game engine does, and ending a clip on another's pose."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL
from ..finishing.finish import GENERATED, finish
from ..finishing.fitting import Body
from ..hands.blending import blended_hands
from ..pins.goals import Goals
from ..pins.pin import KeyPose

_HANDS_SECONDS = 0.25
"""In which fingers go from one clip's shape to another's."""


def blended(one: Motion, other: Motion, share: Float[np.ndarray, " frames"] | float = 0.5) -> Motion:
    """Two clips of one length mixed joint by joint, with this share of the other. Contacts are those of both."""
    shares = np.broadcast_to(share, len(one))[:, None]
    both_down = None if one.contacts is None or other.contacts is None else one.contacts & other.contacts
    return replace(
        one,
        root=one.root + shares * (other.root - one.root),
        rotations=quaternions.slerp(one.rotations, other.rotations, shares[..., None]),
        contacts=both_down,
        hands=_blended_hands(one.hands, other.hands, shares),
        stride=None if one.stride is None or other.stride is None else (one.stride + other.stride) / 2,
    )


def _blended_hands(one: np.ndarray | None, other: np.ndarray | None, shares: np.ndarray) -> np.ndarray | None:
    if one is None or other is None:
        return one
    return blended_hands(one, other, shares)


def held(pose: Motion, frames: int) -> Motion:
    """The first frame of a motion, so many times."""
    return replace(pose[np.zeros(frames, int)], stride=None, misses=(), notes=())


def between_poses(motion: Motion, first: Motion | None, last: Motion | None, body: Body) -> Motion:
    """The finished motion, starting and ending exactly on these poses, fingers included. None leaves an end free."""
    ends = [KeyPose(frame, pose) for frame, pose in ((0, first), (len(motion) - 1, last)) if pose is not None]
    motion = finish(motion, GENERATED, body, Goals.of(ends))
    for end in ends:
        seconds_away = abs(np.arange(len(motion)) - end.frame) / motion.fps
        fade_seconds = min(_HANDS_SECONDS, (len(motion) - 1) / motion.fps)
        shares = smoothstep(1 - seconds_away / fade_seconds)
        motion = replace(motion, hands=_blended_hands(motion.hands, end.pose.hands, shares))
    return motion


def skate_speed(loop: Motion) -> float:
    """The mean speed along the floor of a loop's planted heels and toes, in metres a second."""
    cycle = loop.cycled(len(loop) + 1)
    contacts = contacts_of(cycle)
    steps = np.diff(cycle.positions[:, loop.skeleton.contact_joints], axis=0)[contacts[1:] & contacts[:-1]]
    return float(np.linalg.norm(steps * HORIZONTAL, axis=-1).mean() * loop.fps) if len(steps) else 0.0
