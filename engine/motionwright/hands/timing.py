"""When, within an action, a hand has its shape: while its arm is up, or from a grasp until it lets go."""

import numpy as np
from jaxtyping import Bool, Float

from ..body.arrays import length
from ..body.easing import runs
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, PELVIS
from .arm_features import raised_metres, velocities

_HANGING_METRES = 0.16
"""A wrist this near to where it would hang is at rest."""

_RAISED_METRES = 0.35
"""An arm that never gets this far makes no gesture, and its shape is then that of the whole action."""

_LONGEST_PAUSE_SECONDS = 1.0
"""A hand keeps its shape through a shorter rest between two gestures."""

_LONGEST_WAIT_SECONDS = 0.3
"""The same for a rest at an end of the action."""

_HANGING_HEIGHT = 0.8
"""Metres from the feet up to a hand that hangs."""

_SHOULDER_HEIGHT = 1.4

_NEARLY_FURTHEST = 0.85
"""A reach that gets this share as far as the furthest is one too. The first takes, and the last puts down."""

_MARGIN_SHARE = 0.25
"""A thing is not taken in this much of the action's end, nor put down in this much of its start."""

_THROWING_SPEED = 3.0
"""Metres a second. A hand that moves this fast beside the hips lets go at its fastest."""

_SHORTEST_HOLD_SECONDS = 0.5
"""Between taking and letting go, where one reach does both."""


def gesturing(motion: Motion, side: int) -> Bool[np.ndarray, " frames"]:
    raised = raised_metres(motion)[:, side]
    is_gesturing = np.ones(len(motion), bool)
    if raised.max() < _RAISED_METRES:
        return is_gesturing
    for rest in runs(raised < _HANGING_METRES):
        is_at_an_end = rest.start == 0 or rest.stop == len(motion)
        longest_seconds = _LONGEST_WAIT_SECONDS if is_at_an_end else _LONGEST_PAUSE_SECONDS
        is_gesturing[rest] = rest.stop - rest.start <= longest_seconds * motion.fps
    return is_gesturing


def _reach(motion: Motion, side: int) -> Float[np.ndarray, " frames"]:
    """Metres that the wrist is out from the hips, down towards the floor or up past the shoulders."""
    positions = motion.positions
    wrist = positions[:, motion.skeleton.wrists[side]]
    height = wrist[:, 1] - positions[:, motion.skeleton.toes, 1].min(1)
    out = length((wrist - positions[:, PELVIS]) * HORIZONTAL)[:, 0]
    return out + abs(height - height.clip(_HANGING_HEIGHT, _SHOULDER_HEIGHT))


def _letting_go_frame(motion: Motion, side: int, last_reach: int) -> int:
    from_hips = motion.positions[:, motion.skeleton.wrists[side]] - motion.root
    speeds = length(velocities(from_hips, motion.fps))[:, 0]
    return int(speeds.argmax()) if speeds.max() > _THROWING_SPEED else last_reach


def holding(motion: Motion, side: int, takes: bool, lets_go: bool) -> Bool[np.ndarray, " frames"]:
    """The frames on which the hand has the thing."""
    frames = np.arange(len(motion))
    if not (takes or lets_go):
        return np.ones(len(motion), bool)
    reach = _reach(motion, side)
    if takes:
        reach[frames > (1 - _MARGIN_SHARE) * len(motion)] = 0
    if lets_go and not takes:
        reach[frames + 1 < _MARGIN_SHARE * len(motion)] = 0
    reaches = runs(reach >= _NEARLY_FURTHEST * reach.max())
    first = reaches[0]
    last = reaches[-1]
    if takes and lets_go:
        # As in a handshake, where the hand holds on for as long as it is out.
        start = first.start
        end = max(
            _letting_go_frame(motion, side, last.stop), start + round(_SHORTEST_HOLD_SECONDS * motion.fps)
        )
        return (frames >= start) & (frames <= end)
    if takes:
        return frames >= first.start + reach[first].argmax()
    return frames <= _letting_go_frame(motion, side, last.start + int(reach[last].argmax()))
