"""The track of a root bone: straight and even where the body goes so, with none of its sway.

A camera or a capsule follows this track in a game. It starts and ends under the pelvis, and faces the front unless
the body plainly does not, so clips that share a pose at their ends also share it as seen from the root.
"""

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import LEFT, PELVIS, UP
from ..body.smoothing import gaussian_smoothed
from .matrices import compose
from .root_motion import LUNGE_METRES, Path, ground_path, standing_frames

Headings = Float[np.ndarray, " frames"]

_HEADING_SECONDS = 0.3
"""Long enough to take the swing of the shoulders out of a heading."""
_LEAST_UPRIGHT = 0.3
"""The height of the chest's up axis. A body that lies or tumbles has no heading to follow."""
_FRONT_WITHIN = np.radians(55)
"""A chest this near to the front is in a side-on stance, as a boxer's is, and has not turned."""
_ALONG_TRAVEL_WITHIN = np.radians(20)
"""A chest this near to the direction of travel faces it."""
_LEAST_COURSE = np.radians(10)
"""A course nearer than this to the front is the front."""
_LEAST_TURN = np.radians(20)
"""A body drifts by less in a straight walk."""
_SAME_POSE_RADIANS = 1e-3
"""Allows for single precision."""
_LOOKING_AWAY = np.radians(60)
_LONGEST_LOOK_SECONDS = 1.0
"""A body that is further than `_LOOKING_AWAY` from the root's heading for longer than this has turned."""


def ground_track(motion: Motion, is_loop: bool = False) -> Float[np.ndarray, "frames 4 4"]:
    """The root's frame on the floor. A loop comes with its closing frame, and if it climbs the root does too."""
    path, is_straight = ground_path(motion, is_loop)
    headings = _headings(motion, path, is_straight)
    return compose(quaternions.to_matrix(quaternions.yaw(headings)), path)


def _wrapped(angle: float) -> float:
    return (angle + np.pi) % (2 * np.pi) - np.pi


def _chest_headings(motion: Motion) -> Headings:
    """Smooth and unwrapped, and held while the body is not upright."""
    chest = motion.world_rotations[:, motion.skeleton.index("spine3")]
    headings = np.unwrap(quaternions.heading(chest))
    is_upright = quaternions.rotate(chest, UP)[:, 1] > _LEAST_UPRIGHT
    turns = np.diff(headings) * (is_upright[1:] & is_upright[:-1])
    held = headings[0] + np.r_[0, turns.cumsum()]
    return gaussian_smoothed(held[:, None], _HEADING_SECONDS * motion.fps)[:, 0]


def _first_heading(chest: Headings, path: Path, is_straight: bool) -> float:
    x, _, z = path[-1] - path[0]
    course = float(np.arctan2(x, z))
    faces_its_travel = abs(_wrapped(course - np.median(chest))) < _ALONG_TRAVEL_WITHIN
    is_travelling = is_straight and np.hypot(x, z) > LUNGE_METRES and np.ptp(chest) < _LOOKING_AWAY
    if is_travelling and faces_its_travel and abs(course) > _LEAST_COURSE:
        return course
    return 0.0 if abs(_wrapped(chest[0])) < _FRONT_WITHIN else float(chest[0])


def _net_turn(motion: Motion, chest: Headings, first_heading: float, is_straight: bool) -> float:
    """How far the root turns in all. Between two ends with one pose, it is exactly as far as the body does."""
    turn = float(chest[-1] - chest[0])
    changes = quaternions.difference(motion.rotations[0], motion.rotations[-1])
    if abs(np.delete(changes, PELVIS, axis=0)).max() < _SAME_POSE_RADIANS:
        left = quaternions.rotate(quaternions.exp(changes[PELVIS]), LEFT)
        return turn + _wrapped(float(np.arctan2(-left[2], left[0])) - turn)
    stays_in_front = is_straight and abs(_wrapped(chest[-1] - first_heading)) < _FRONT_WITHIN
    if abs(turn) < _LEAST_TURN or (stays_in_front and not standing_frames(motion)[[0, -1]].all()):
        return 0.0
    return turn + _wrapped(chest[0] - first_heading)


def _headings(motion: Motion, path: Path, is_straight: bool) -> Headings:
    """On a straight path the root turns one way only, or not at all. Otherwise it follows the chest."""
    chest = _chest_headings(motion)
    first = _first_heading(chest, path, is_straight)
    turn = _net_turn(motion, chest, first, is_straight)
    turned = chest - chest[0]
    if is_straight:
        one_way = turn * _share_turned(turned, motion.fps)
        longest_look = max(1, round(_LONGEST_LOOK_SECONDS * motion.fps))
        looks_away = abs(turned - one_way) > _LOOKING_AWAY
        if not ndimage.grey_opening(looks_away, longest_look, mode="constant").any():
            return first + one_way
    return first + turned + np.linspace(0, turn - turned[-1], len(motion))


def _share_turned(turned: Headings, fps: float) -> Headings:
    """From 0 to 1 as the body makes its net turn, never going back."""
    if abs(turned[-1]) < _LEAST_TURN:
        return np.linspace(0, 1, len(turned))
    share = np.maximum.accumulate(turned / turned[-1]).clip(0, 1)
    return gaussian_smoothed(share[:, None], _HEADING_SECONDS / 4 * fps)[:, 0]
