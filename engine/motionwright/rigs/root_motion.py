"""Splitting a motion's travel from the body's own movement, whose bounce and sway stay on the hips."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body.easing import FIRM, smoothest
from ..body.events import feet_down
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HORIZONTAL, UP

Path = Float[np.ndarray, "frames 3"]

_SMOOTHING_SECONDS = 0.24
"""Long enough to take the sway of single steps out of a path."""
_STANDING_SECONDS = 0.35
"""Between two steps both feet are down for less than this."""
_LOOP_SWAY_METRES = 0.3
"""A loop whose hips keep this near to a straight, even line is meant to follow it. A limp lurches nearly so far."""
_EVEN_METRES = 0.1
"""The same for any other clip, which may be setting off or slowing down."""
_STRAIGHT_METRES = 0.15
"""A steady path that keeps this near to the line between its ends is straight."""
LUNGE_METRES = 0.6
"""A body that goes no further than this, and comes back to its place, has not travelled."""
_SAME_PLACE_METRES = 0.01
"""Ends that are nearer each other give no direction."""
_CURVE_SMOOTHING_SECONDS = 0.4
"""Leaves a thirtieth of a walk's sway in a path that cannot be made straight."""


def in_place(motion: Motion) -> Motion:
    """The motion on a treadmill that runs as its root would, so it stops while the body stands. It still turns."""
    if motion.stride is None:
        path, _is_straight = ground_path(motion, is_loop=False)
        return motion.moved(shift=path[0] - path)
    path, _is_straight = ground_path(motion.cycled(len(motion) + 1), is_loop=True)
    return replace(motion, root=motion.root - (path[:-1] - path[0]), stride=np.zeros(3))


def ground_path(motion: Motion, is_loop: bool) -> tuple[Path, bool]:
    """The way that the body travels, from under its pelvis to under its pelvis, and whether that is straight.

    A loop comes with its closing frame, and if it climbs the path does too.
    """
    return _loop_path(motion) if is_loop else _clip_path(motion)


def standing_frames(motion: Motion) -> Bool[np.ndarray, " frames"]:
    """The frames on which both feet are down, and stay so for longer than between two steps."""
    both_down = feet_down(motion).all(-1)
    shortest = max(2, round(_STANDING_SECONDS * motion.fps))
    return ndimage.grey_opening(both_down, shortest, mode="constant")


def _steady_path(
    motion: Motion, standing: Bool[np.ndarray, " frames"], smoothing_seconds: float = _SMOOTHING_SECONDS
) -> Float[np.ndarray, "frames 3"]:
    """The root's path without the sway of single steps. While the body stands it keeps still, between the feet."""
    between_feet = motion.positions[:, ANKLES].mean(1)
    places = np.where(standing[:, None], between_feet, motion.root)
    weights = np.where(standing, 1, (smoothing_seconds * motion.fps) ** -4)
    stays = standing[1:] & standing[:-1]
    return smoothest(np.inf, places, weights, np.zeros_like(places[1:]), FIRM * stays)


def _even_line(points: Path) -> Path:
    return np.linspace(points[0], points[-1], len(points))


def _furthest(offsets: Path) -> float:
    return float(np.linalg.norm(offsets * HORIZONTAL, axis=-1).max())


def _loop_path(motion: Motion) -> tuple[Path, bool]:
    """The path, and whether it is straight. One that is not is smoothed across the seam too."""
    line = _even_line(motion.root)
    climb = (line - line[0]) * UP
    if _furthest(motion.root - line) < _LOOP_SWAY_METRES:
        return line * HORIZONTAL + climb, True
    frames = len(motion) - 1
    cycles = replace(motion[:-1], stride=line[-1] - line[0]).cycled(3 * frames + 1)
    path = _steady_path(cycles, standing_frames(cycles), _CURVE_SMOOTHING_SECONDS)[frames : 2 * frames + 1]
    return (path - _even_line(path) + line) * HORIZONTAL + climb, False


def _clip_path(motion: Motion) -> tuple[Path, bool]:
    """The path, and whether it is straight. It keeps still while the body stands."""
    hips = motion.root * HORIZONTAL
    standing = standing_frames(motion)
    line = _even_line(hips)
    chord = hips[-1] - hips[0]
    distance = float(np.linalg.norm(chord))
    comes_back = distance < _SAME_PLACE_METRES and _furthest(hips - line) < LUNGE_METRES
    if standing.all() or comes_back:
        return np.broadcast_to(hips[0], hips.shape), True
    if not standing.any() and _furthest(hips - line) < _EVEN_METRES:
        return line, True

    path = _ending_under(_steady_path(motion, standing) * HORIZONTAL, hips)
    direction = chord / max(distance, _SAME_PLACE_METRES)
    along = ((path - hips[0]) * direction).sum(-1).clip(0, distance)
    straight = hips[0] + along[:, None] * direction
    if _furthest(path - straight) < _STRAIGHT_METRES:
        return straight, True
    return _ending_under(_steady_path(motion, standing, _CURVE_SMOOTHING_SECONDS) * HORIZONTAL, hips), False


def _ending_under(path: Path, hips: Path) -> Path:
    """The path shifted to start and end under the hips. The shift changes only while it moves."""
    travelled = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=-1).cumsum()]
    share = travelled[:, None] / max(travelled[-1], _SAME_PLACE_METRES)
    return path + (1 - share) * (hips[0] - path[0]) + share * (hips[-1] - path[-1])
