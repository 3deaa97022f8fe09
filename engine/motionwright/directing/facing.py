"""Turning an action: so that it is aimed ahead, or goes round as often as was asked.

A thrower or a boxer stands side on. The model starts every clip with the hips to the front, so it aims to one side.
"""

from collections.abc import Sequence

import numpy as np

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS, FORWARD, HEAD, XZ
from .dead_air import active_frames

_STEADY_GAZE = 0.75
"""The least length of the mean line of sight along the floor. A head that spins or looks down shows no aim."""
_AHEAD_RADIANS = np.radians(12)
"""A head wanders by this much in an action that is square to the front."""
_AIRBORNE_METRES = 0.06
"""Feet that are all higher than this, and than this share of their highest, are in flight."""
_AIRBORNE_SHARE = 0.2


def aim_of(motion: Motion) -> float | None:
    """Where the head looks during the action, in radians to the left of +Z, if it keeps to one way."""
    head = motion.world_rotations[active_frames(motion), HEAD]
    x, _, z = quaternions.rotate(head, FORWARD).mean(0)
    return float(np.arctan2(x, z)) if np.hypot(x, z) >= _STEADY_GAZE else None


def _furthest_reach(motion: Motion, joints: Sequence[int]) -> float:
    """The direction in which one of these joints gets furthest from the hips, in radians to the left of +Z."""
    reaches = (motion.positions[:, joints] - motion.root[:, None])[..., XZ].reshape(-1, 2)
    x, z = reaches[np.linalg.norm(reaches, axis=1).argmax()]
    return float(np.arctan2(x, z))


def turn_to_its_aim(motion: Motion, heading: float = 0.0, striking: Sequence[int] = ()) -> float:
    """The radians that bring its gaze, or the blow of its `striking` joints, onto this heading. Zero if it is near."""
    aim = _furthest_reach(motion, striking) if striking else aim_of(motion)
    if aim is None:
        return 0.0
    turn = (heading - aim + np.pi) % (2 * np.pi) - np.pi
    return turn if abs(turn) > _AHEAD_RADIANS else 0.0


def facing_its_aim(motion: Motion, heading: float = 0.0) -> Motion:
    """The motion turned about the origin, so that it looks along this heading during the action."""
    return motion.moved(turn_to_its_aim(motion, heading))


def with_turn_in_the_air(clip: Motion, degrees: float) -> Motion:
    """The clip of a jump, which ends with the right heading, with as many whole turns as make these degrees."""
    turned = np.diff(np.unwrap(clip.headings)).sum()
    whole_turns = round((np.radians(degrees) - turned) / (2 * np.pi))
    clearance = clip.positions[:, CONTACT_JOINTS, 1].min(1)
    is_airborne = clearance > max(_AIRBORNE_SHARE * clearance.max(), _AIRBORNE_METRES)
    if not (whole_turns and is_airborne.any()):
        return clip
    return clip.turned_about_root(2 * np.pi * whole_turns * is_airborne.cumsum() / is_airborne.sum())
